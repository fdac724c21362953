#include "jit/nvrtc_compiler.hpp"

#include <nvrtc.h>

#include <algorithm>
#include <atomic>
#include <future>

#include "engine/error.hpp"
#include "engine/log.hpp"

namespace fumo::jit {
namespace {

constexpr int kOldestMajor = 12;

using Version = std::pair<int, int>;

std::vector<std::string> options_for(Version version, bool native, int architecture) {
  std::vector<std::string> options{fmt::format("--gpu-architecture={}_{}", native ? "sm" : "compute", architecture),
                                   "--std=c++17",
                                   "--fmad=false",
                                   "--ftz=false",
                                   "--prec-div=true",
                                   "--prec-sqrt=true"};
  // Textures and the runtime API are a sixth of the time that a small kernel takes.
  if (version >= Version{12, 4}) options.emplace_back("--minimal");
  // NVRTC's own cache would start the driver, and keep a second copy of each kernel.
  if (version >= Version{12, 9}) options.emplace_back("--no-cache");
  return options;
}

}  // namespace

SharedLibrary load_toolkit_library(std::string_view stem, int newest_major) {
  if (newest_major < kOldestMajor) {
    fail(ErrorKind::Backend, fmt::format("the NVIDIA driver supports CUDA {}; update it to one for CUDA {} or newer",
                                         newest_major, kOldestMajor));
  }
  std::vector<std::string> candidates;
  for (int major = newest_major; major >= kOldestMajor; --major) {
    for (const char* folder : {"", FUMO_CUDA_LIBRARY_DIR "/", "/usr/local/cuda/lib64/"}) {
      candidates.push_back(fmt::format("{}lib{}.so.{}", folder, stem, major));
    }
  }
  return {candidates, fmt::format("install the CUDA {} Toolkit, or add it to LD_LIBRARY_PATH", newest_major)};
}

struct NvrtcCompiler::Api {
  SharedLibrary library;
  FUMO_IMPORT(nvrtcCompileProgram);
  FUMO_IMPORT(nvrtcCreateProgram);
  FUMO_IMPORT(nvrtcDestroyProgram);
  FUMO_IMPORT(nvrtcGetCUBIN);
  FUMO_IMPORT(nvrtcGetCUBINSize);
  FUMO_IMPORT(nvrtcGetErrorString);
  FUMO_IMPORT(nvrtcGetNumSupportedArchs);
  FUMO_IMPORT(nvrtcGetPTX);
  FUMO_IMPORT(nvrtcGetPTXSize);
  FUMO_IMPORT(nvrtcGetProgramLog);
  FUMO_IMPORT(nvrtcGetProgramLogSize);
  FUMO_IMPORT(nvrtcGetSupportedArchs);
  FUMO_IMPORT(nvrtcVersion);

  void require(nvrtcResult result) const {
    if (result != NVRTC_SUCCESS) fail(ErrorKind::Backend, fmt::format("NVRTC failed: {}", nvrtcGetErrorString(result)));
  }

  [[nodiscard]] Version version() const {
    Version version;
    require(nvrtcVersion(&version.first, &version.second));
    return version;
  }

  /// Zero if every architecture that NVRTC knows is newer.
  [[nodiscard]] int newest_architecture_up_to(int limit) const {
    int count = 0;
    require(nvrtcGetNumSupportedArchs(&count));
    std::vector<int> ascending(static_cast<std::size_t>(count));
    require(nvrtcGetSupportedArchs(ascending.data()));
    const auto newer = std::ranges::upper_bound(ascending, limit);
    return newer == ascending.begin() ? 0 : newer[-1];
  }

  std::string fetch(nvrtcProgram program, decltype(nvrtcGetPTXSize) get_size, decltype(nvrtcGetPTX) get) const {
    std::size_t size = 0;
    require(get_size(program, &size));
    std::string bytes(size, '\0');
    require(get(program, bytes.data()));
    return bytes;
  }

  /// NVRTC loads this library by its bare name, which fails for a toolkit that is off the loader's path.
  void load_builtins_beside() const {
    const auto slash = library.name().rfind('/');
    if (slash == std::string::npos) return;
    const auto [major, minor] = version();
    const auto path = fmt::format("{}/libnvrtc-builtins.so.{}.{}", library.name().substr(0, slash), major, minor);
    const SharedLibrary builtins({path}, "reinstall the CUDA Toolkit");
  }
};

NvrtcCompiler::NvrtcCompiler(int architecture, int driver_major, DiskCache cache)
    : api_(std::make_shared<Api>(Api{load_toolkit_library("nvrtc", driver_major)})), cache_(std::move(cache)) {
  api_->load_builtins_beside();
  const auto version = api_->version();
  const auto name = fmt::format("NVRTC {}.{}", version.first, version.second);
  const int known = api_->newest_architecture_up_to(architecture);
  if (known == 0) {
    fail(ErrorKind::Backend, fmt::format("{} no longer compiles for compute capability {}.{}; use an older toolkit",
                                         name, architecture / 10, architecture % 10));
  }
  native_ = known == architecture;
  options_ = options_for(version, native_, known);
  key_prefix_ = name;
  for (const auto& option : options_) key_prefix_ += ' ' + option;
  log(LogLevel::Debug, "compiling with {}", key_prefix_);
  key_prefix_ += '\n';
}

std::vector<DeviceCode> NvrtcCompiler::compile(std::span<const std::string_view> sources, int threads) const {
  std::vector<DeviceCode> codes(sources.size());
  std::vector<std::size_t> misses;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (auto image = cache_.load(cache_key(sources[i]))) {
      codes[i] = {std::move(*image), true};
    } else {
      misses.push_back(i);
    }
  }

  std::atomic<std::size_t> next = 0;
  const auto compile_misses = [&] {
    for (auto turn = next++; turn < misses.size(); turn = next++) {
      const auto i = misses[turn];
      codes[i].image = run_nvrtc(sources[i]);
      cache_.store(cache_key(sources[i]), codes[i].image);
    }
  };
  // Even one kernel gets a thread, because the caller may be a fiber whose stack is too small for NVRTC.
  std::vector<std::future<void>> workers(std::min(misses.size(), static_cast<std::size_t>(threads)));
  for (auto& worker : workers) worker = std::async(std::launch::async, compile_misses);
  for (auto& worker : workers) worker.get();
  return codes;
}

std::string NvrtcCompiler::run_nvrtc(std::string_view source) const {
  nvrtcProgram program = nullptr;
  api_->require(api_->nvrtcCreateProgram(&program, std::string(source).c_str(), "kernel.cu", 0, nullptr, nullptr));
  const auto destroy = [this](nvrtcProgram* created) { api_->nvrtcDestroyProgram(created); };
  const std::unique_ptr<nvrtcProgram, decltype(destroy)> owner(&program, destroy);

  std::vector<const char*> options(options_.size());
  std::ranges::transform(options_, options.begin(), [](const std::string& option) { return option.c_str(); });
  const auto result = api_->nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  if (result != NVRTC_SUCCESS) {
    const auto messages = api_->fetch(program, api_->nvrtcGetProgramLogSize, api_->nvrtcGetProgramLog);
    log(LogLevel::Debug, "NVRTC refused this source:\n{}", source);
    fail(ErrorKind::Backend,
         fmt::format("NVRTC cannot compile a kernel ({}):\n{}", api_->nvrtcGetErrorString(result), messages.c_str()));
  }
  return native_ ? api_->fetch(program, api_->nvrtcGetCUBINSize, api_->nvrtcGetCUBIN)
                 : api_->fetch(program, api_->nvrtcGetPTXSize, api_->nvrtcGetPTX);
}

}  // namespace fumo::jit
