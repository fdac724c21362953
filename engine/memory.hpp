// Pooled host and device memory. Use it under the engine's lock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "engine/devices.hpp"

namespace fumo {

enum class Place : std::uint8_t { Host, Device };

/// Where the back end's kernels read and write.
Place kernel_place();

/// Uninitialised memory, padded to a multiple of 64 bytes and aligned to as many. On the host another 64 bytes after
/// that may be read, which spares strided vector loads a mask. Device memory is reused in
/// stream order, so a buffer may be dropped while queued work still uses it.
class Buffer {
 public:
  Buffer() = default;
  /// Throws a memory error if emptying the pool and collecting do not make room.
  Buffer(Place place, std::size_t bytes);
  /// Memory from elsewhere (foreign.hpp), which `owner` keeps alive.
  Buffer(Place place, char* data, std::shared_ptr<void> owner);
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    swap(other);
    return *this;
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() {
    if (data_ != nullptr) release();
  }

  [[nodiscard]] char* data() const { return data_; }
  explicit operator bool() const { return data_ != nullptr; }
  /// Of device memory: the device that was current when it was made.
  [[nodiscard]] DeviceId device() const { return device_; }

  /// Notes that work outside the engine's queue uses this device memory, up to `fence`.
  void lend(Fence fence) { fence_ = fence; }
  /// The data, for work that is about to be queued. That work follows whatever the buffer was lent to.
  char* reclaim() noexcept;

 private:
  void release() noexcept;
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_class_, other.size_class_);
    std::swap(place_, other.place_);
    std::swap(lease_, other.lease_);
    std::swap(device_, other.device_);
    std::swap(fence_, other.fence_);
  }

  char* data_ = nullptr;
  std::uint16_t size_class_ = 0;
  Place place_ = Place::Host;
  DeviceId device_ = 0;
  std::uint32_t lease_ = 0;  ///< Names the owner of foreign memory. It is 0 for the pool's.
  Fence fence_ = Fence::None;
};

struct PoolUsage {
  std::size_t used_bytes, free_bytes, free_blocks;
};
/// Of the host's pool, or the current device's.
PoolUsage pool_usage(Place place);

/// Gives unused pooled memory back to the system.
void empty_pools();

/// For fresh host memory that is about to be filled: most of that time would go to page faults.
void prefer_huge_pages(char* data, std::size_t bytes);

}  // namespace fumo
