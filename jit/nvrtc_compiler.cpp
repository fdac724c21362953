#include "jit/nvrtc_compiler.hpp"

#include <algorithm>
#include <atomic>
#include <future>

#include "engine/error.hpp"
#include "engine/log.hpp"
#include "jit/nvrtc_api.hpp"

namespace fumo::jit {
namespace {

constexpr int kOldestMajor = 12;

using Version = Nvrtc::Version;

std::vector<std::string> options_for(Version version, bool native, int architecture) {
  std::vector<std::string> options{std::format("--gpu-architecture={}_{}", native ? "sm" : "compute", architecture),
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
    fail(ErrorKind::Backend, std::format("the NVIDIA driver supports CUDA {}; update it to one for CUDA {} or newer",
                                         newest_major, kOldestMajor));
  }
  std::vector<std::string> candidates;
  for (int major = newest_major; major >= kOldestMajor; --major) {
    for (const char* folder : {"", FUMO_CUDA_LIBRARY_DIR "/", "/usr/local/cuda/lib64/"}) {
      candidates.push_back(std::format("{}lib{}.so.{}", folder, stem, major));
    }
  }
  return {candidates, std::format("install the CUDA {} Toolkit, or add it to LD_LIBRARY_PATH", newest_major)};
}

NvrtcCompiler::NvrtcCompiler(int architecture, int driver_major, DiskCache cache)
    : api_(std::make_shared<Nvrtc>(driver_major)), cache_(std::move(cache)) {
  const auto version = api_->version();
  const auto name = std::format("NVRTC {}.{}", version.first, version.second);
  const int known = api_->best_architecture(architecture);
  native_ = known == architecture;
  architecture_ = architecture;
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
    dump_source(sources[i], "cu");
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
      cache_.store(cache_key(sources[i]), codes[i].image, std::format("sm_{} {}", architecture_, title_of(sources[i])));
    }
  };
  // Even one kernel gets a thread, because the caller may be a fiber whose stack is too small for NVRTC.
  std::vector<std::future<void>> workers(std::min(misses.size(), static_cast<std::size_t>(threads)));
  for (auto& worker : workers) worker = std::async(std::launch::async, compile_misses);
  for (auto& worker : workers) worker.get();
  return codes;
}

std::string NvrtcCompiler::run_nvrtc(std::string_view source) const {
  NvrtcOutput output = api_->compile({std::string(source), "kernel.cu", options_}, native_);
  if (output.result != NVRTC_SUCCESS) {
    log(LogLevel::Debug, "NVRTC refused this source:\n{}", source);
    fail(ErrorKind::Backend, Library::Nvrtc,
         std::format("NVRTC cannot compile a kernel ({}):\n{}", api_->describe(output.result), output.log));
  }
  return std::move(output.image);
}

}  // namespace fumo::jit
