// CUDA source to code for one architecture, through NVRTC and the disk cache. It needs no GPU or driver.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jit/shared_library.hpp"
#include "kernel_cache/disk_cache.hpp"

namespace fumo::jit {

/// Loads the toolkit's library `stem`, such as "nvrtc", from the newest major release up to `newest_major`.
SharedLibrary load_toolkit_library(std::string_view stem, int newest_major);

class Nvrtc;

struct DeviceCode {
  std::string image;  ///< A cubin, or PTX if the toolkit is older than the card.
  bool from_disk = false;
};

class NvrtcCompiler {
 public:
  /// `architecture` is 90 for compute capability 9.0. `driver_major` is the newest CUDA release that will run the
  /// code. Throws a back-end error if no NVRTC suits them.
  NvrtcCompiler(int architecture, int driver_major, DiskCache cache);

  /// Compiles those that the cache lacks on up to `threads` threads. An error quotes NVRTC's log.
  [[nodiscard]] std::vector<DeviceCode> compile(std::span<const std::string_view> sources, int threads) const;
  /// Whether NVRTC knows the architecture, and so gives cubins.
  [[nodiscard]] bool native() const { return native_; }

 private:
  [[nodiscard]] std::string run_nvrtc(std::string_view source) const;
  [[nodiscard]] std::string cache_key(std::string_view source) const { return key_prefix_ + std::string(source); }

  std::shared_ptr<const Nvrtc> api_;
  DiskCache cache_;
  bool native_ = false;
  std::vector<std::string> options_;
  std::string key_prefix_;
  int architecture_ = 0;
};

}  // namespace fumo::jit
