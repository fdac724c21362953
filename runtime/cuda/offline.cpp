// The CUDA half of runtime/offline.hpp. It creates no context.
#include "runtime/offline.hpp"

#include <library_types.h>

#include <algorithm>
#include <array>
#include <format>

#include "jit/nvrtc_compiler.hpp"
#include "runtime/cuda/context.hpp"
#include "runtime/cuda/cudnn_api.hpp"
#include "runtime/cuda/routines/routines.hpp"

namespace fumo::cuda {
namespace {

/// With no driver to ask, the release that Fumo was built with.
constexpr int kBuiltMajor = CUDA_VERSION / 1000;

std::vector<Properties> list_gpus() {
  const Driver& driver = started_driver();
  int count = 0;
  driver.require(driver.cuDeviceGetCount(&count), "count the GPUs (cuDeviceGetCount)");
  std::vector<Properties> gpus;
  gpus.reserve(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) gpus.emplace_back(ordinal);
  if (gpus.empty()) fail(ErrorKind::Backend, "the driver sees no GPU");
  return gpus;
}

std::string describe_gpus() {
  std::string text;
  for (const Properties& gpu : list_gpus()) {
    std::array<char, 256> name{};
    started_driver().require(started_driver().cuDeviceGetName(name.data(), name.size(), gpu.device), "query the GPU");
    text += std::format("{}{} (sm_{}, {} MiB)", text.empty() ? "" : ", ", name.data(), gpu.architecture,
                        gpu.memory_bytes >> 20);
  }
  return text;
}

/// cuBLAS and cuDNN both answer through a function of this form, whose result is 0 for success.
std::string version_of_library(const SharedLibrary& library, const char* function) {
  const auto get = library.function<int (*)(libraryPropertyType, int*)>(function);
  std::string text;
  for (const auto part : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL}) {
    int value = 0;
    if (get(part, &value) != 0) return "unknown version";
    text += std::format("{}{}", text.empty() ? "" : ".", value);
  }
  return text;
}

bool is_installed(int architecture) {
  try {
    return std::ranges::count(architectures(), architecture) != 0;
  } catch (const Error&) {
    return false;
  }
}

/// The release whose NVRTC a run on this machine would take.
int usable_major() {
  try {
    return list_gpus().front().driver_major;
  } catch (const Error&) {
    return kBuiltMajor;
  }
}

}  // namespace

std::vector<std::string> sources_of(const Call& call) { return routine_sources(call); }

bool precompile(const std::string& source, int architecture) {
  static const int major = usable_major();
  const jit::NvrtcCompiler compiler(architecture, major, DiskCache::configured());
  if (!compiler.native() && !is_installed(architecture)) {
    fail(ErrorKind::Argument, std::format("this NVRTC does not know sm_{}", architecture));
  }
  return !compiler.compile(std::array{std::string_view(source)}, 1).front().from_disk;
}

std::vector<int> architectures() {
  std::vector<int> found;
  for (const Properties& gpu : list_gpus()) found.push_back(gpu.architecture);
  return found;
}

void survey(std::vector<Finding>& findings) {
  const bool has_driver = try_finding(findings, "NVIDIA driver", [] {
    const Driver driver;
    int version = 0;
    driver.require(driver.cuDriverGetVersion(&version), "query the driver");
    return std::format("for CUDA {}.{}", version / 1000, version % 1000 / 10);
  });
  if (has_driver && !try_finding(findings, "GPU", describe_gpus)) {
    findings.back().detail += "; check nvidia-smi and CUDA_VISIBLE_DEVICES, and give a container --gpus all";
  }
  const int major = usable_major();
  try_finding(findings, "NVRTC", [&] {
    std::array<int, 2> version{};
    jit::load_toolkit_library("nvrtc", major)
        .function<int (*)(int*, int*)>("nvrtcVersion")(version.data(), &version[1]);
    return std::format("{}.{}", version[0], version[1]);
  });
  try_finding(findings, "cuBLAS",
              [&] { return version_of_library(jit::load_toolkit_library("cublas", major), "cublasGetProperty"); });
  try_finding(findings, "cuDNN", [] { return version_of_library(cudnn::api().library, "cudnnGetProperty"); });
}

}  // namespace fumo::cuda
