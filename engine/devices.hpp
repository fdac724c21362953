// Which GPU a thread works on.
//
// A recipe is computed on the GPU that was current when it was recorded, and data that lies on another is copied
// over. `backend()` and `Buffer` always mean the current one. The CPU back end has only device 0.
#pragma once

#include <cstdint>
#include <utility>

namespace fumo {

using DeviceId = std::uint8_t;

// The default model calls a function on each use from a shared library.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local DeviceId current_device = 0;

/// Makes a device current for a scope.
class OnDevice {
 public:
  explicit OnDevice(DeviceId device) : before_(std::exchange(current_device, device)) {}
  ~OnDevice() { current_device = before_; }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;

 private:
  DeviceId before_;
};

/// The end of some work that a device does outside the engine's queue, on a user's stream.
enum class Fence : std::uint32_t { None };

}  // namespace fumo
