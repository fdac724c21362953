// Pooled host and device memory. Use it under the engine's lock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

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
  /// Throws a memory error if emptying the pool does not make room.
  Buffer(Place place, std::size_t bytes);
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

 private:
  void release() noexcept;
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_class_, other.size_class_);
    std::swap(place_, other.place_);
  }

  char* data_ = nullptr;
  std::uint16_t size_class_ = 0;
  Place place_ = Place::Host;
};

/// Gives unused pooled memory back to the system.
void empty_pools();

}  // namespace fumo
