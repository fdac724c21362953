#include "runtime/cuda/user/compiler.hpp"

#include <format>
#include <future>

#include "engine/operations.hpp"
#include "runtime/cuda/context.hpp"
#include "runtime/cuda/gpus.hpp"

namespace fumo::cuda {
namespace {

void count_in(std::int64_t& counter) {
  const Lock lock;
  ++counter;
}

jit::NvrtcOutput run_compiler(jit::NvrtcProgram program, bool native) {
  const auto& nvrtc = users_nvrtc();
  // NVRTC's own cache would start the driver, and keep a second copy of each kernel.
  if (nvrtc.version() >= jit::Nvrtc::Version{12, 9}) program.options.emplace_back("--no-cache");
  jit::NvrtcOutput output;
  // On a thread of its own, because the caller may be a fiber.
  blocking([&] { output = std::async(std::launch::async, [&] { return nvrtc.compile(program, native); }).get(); });
  count_in(counters.compiles);
  return output;
}

/// Each part follows its length, so that no two programs have one key.
std::string key_of(const jit::NvrtcProgram& program, std::string_view extra_key) {
  const auto [major, minor] = users_nvrtc().version();
  std::string key = std::format("a user's program, NVRTC {}.{}", major, minor);
  const auto add = [&key](std::string_view part) { key += std::format("\n{} {}", part.size(), part); };
  for (const auto* list : {&program.options, &program.name_expressions, &program.header_names, &program.headers}) {
    add(std::to_string(list->size()));
    for (const auto& text : *list) add(text);
  }
  add(extra_key);
  add(program.source);
  return key;
}

}  // namespace

const jit::Nvrtc& users_nvrtc() {
  const Lock lock;
  static const jit::Nvrtc* loaded = nullptr;
  if (loaded == nullptr) {
    loaded = new jit::Nvrtc(runs_on_gpu() ? gpus().current().context().properties().driver_major : CUDA_VERSION / 1000);
  }
  return *loaded;
}

jit::NvrtcOutput compile_to_ptx(const jit::NvrtcProgram& program) { return run_compiler(program, false); }

// An entry is a line for each lowered name, and then the image.
jit::NvrtcOutput compile_with_cache(const jit::NvrtcProgram& program, const DiskCache& cache,
                                    std::string_view extra_key) {
  const std::string key = key_of(program, extra_key);
  jit::NvrtcOutput output;
  if (const auto entry = cache.load(key)) {
    std::string_view rest = *entry;
    for (std::size_t i = 0; i < program.name_expressions.size(); ++i) {
      rest.remove_prefix(output.lowered_names.emplace_back(rest.substr(0, rest.find('\n'))).size() + 1);
    }
    output.image = rest;
    count_in(counters.disk_hits);
    return output;
  }
  output = run_compiler(program, true);
  if (output.result != NVRTC_SUCCESS) return output;
  std::string entry;
  for (const auto& name : output.lowered_names) entry += name + '\n';
  cache.store(key, entry + output.image, "a program's own kernel");
  return output;
}

}  // namespace fumo::cuda
