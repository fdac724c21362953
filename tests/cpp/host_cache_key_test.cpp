#include <doctest/doctest.h>

#include "jit/llvm_compiler.hpp"
#include "jit/llvm_compiler/api.hpp"
#include "jit/llvm_compiler/object_code.hpp"
#include "tests/cpp/processes.hpp"

namespace fumo::test {

TEST_CASE("code from another compiler or for another CPU is a miss") {
  const std::string source = "define void @kernel(ptr %arguments, i64 %begin, i64 %end) {\nret void\n}";
  const auto compiles_despite_entry = [&](const std::string& from, const std::string& to) {
    const TemporaryFolder folder;
    const DiskCache cache(folder.path());
    std::string machine = jit::object_code_settings();
    REQUIRE(machine.find(from) != std::string::npos);
    machine.replace(machine.find(from), from.size(), to);
    cache.store(machine + '\n' + source, "that machine's code");
    return jit::build_for_host(source, cache).compiled;
  };
  CHECK_FALSE(compiles_despite_entry("", ""));
  CHECK(compiles_despite_entry(jit::llvm().version, "99.0.0"));
  CHECK(compiles_despite_entry(jit::llvm().take(jit::llvm().GetHostCPUFeatures()), "+sse2"));
}

}  // namespace fumo::test
