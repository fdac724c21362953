#include "jit/nvrtc_compiler.hpp"

#include <cuda.h>

#include <array>

#include "tests/cpp/cuda/fixture.hpp"

namespace fumo::test {
namespace {

constexpr int kMajor = CUDA_VERSION / 1000;
constexpr std::array<std::string_view, 2> kSources{
    R"(extern "C" __global__ void first(float* x) { x[0] = x[1] * x[2] + x[3]; })",
    R"(extern "C" __global__ void second(float* x) { x[0] = sqrtf(x[1]) / x[2]; })",
};

struct CompilerFixture {
  TemporaryFolder folder;

  [[nodiscard]] std::vector<jit::DeviceCode> compile(int architecture,
                                                     std::span<const std::string_view> sources = kSources) const {
    return jit::NvrtcCompiler(architecture, kMajor, DiskCache(folder.path())).compile(sources, 2);
  }
};

bool contains(const jit::DeviceCode& code, std::string_view text) { return code.image.find(text) != std::string::npos; }

// These need the real NVRTC, and no GPU.
TEST_SUITE_BEGIN("NVRTC" * doctest::skip(on_stand_in()));

TEST_CASE_FIXTURE(CompilerFixture, "cubins are compiled once for each architecture") {
  const auto cold = compile(90);
  CHECK(cold[0].image.starts_with("\177ELF"));
  CHECK(contains(cold[0], "first"));
  CHECK(contains(cold[1], "second"));
  const auto warm = compile(90);
  const auto other = compile(80);
  for (std::size_t i = 0; i < kSources.size(); ++i) {
    CHECK_FALSE(cold[i].from_disk);
    CHECK(warm[i].from_disk);
    CHECK((warm[i].image == cold[i].image));
    CHECK_FALSE(other[i].from_disk);
  }
}

TEST_CASE_FIXTURE(CompilerFixture, "a card that is newer than the toolkit gets PTX with IEEE arithmetic") {
  const auto codes = compile(990);
  CHECK(contains(codes[0], "mul.rn.f32"));
  CHECK(contains(codes[0], "add.rn.f32"));
  CHECK(contains(codes[1], "sqrt.rn.f32"));
  CHECK(contains(codes[1], "div.rn.f32"));
}

TEST_CASE_FIXTURE(CompilerFixture, "an error quotes the compiler, and what compiled before it is kept") {
  const std::array<std::string_view, 2> sources{kSources[0], "__global__ void broken() { no_such_function(); }"};
  check_fails(ErrorKind::Backend, "no_such_function", [&] { return compile(90, sources); });
  CHECK(compile(90)[0].from_disk);
}

TEST_CASE_FIXTURE(CompilerFixture, "an old card, an old driver and a missing library are named") {
  check_fails(ErrorKind::Backend, "compute capability 3.0", [&] { return compile(30); });
  check_fails(ErrorKind::Backend, "supports CUDA 11", [] { return jit::NvrtcCompiler(90, 11, DiskCache("")); });
  check_fails(ErrorKind::Backend, "libfumo_absent.so", [] { return jit::load_toolkit_library("fumo_absent", kMajor); });
}

TEST_SUITE_END();

}  // namespace
}  // namespace fumo::test
