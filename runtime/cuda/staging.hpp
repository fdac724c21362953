// Copies between pageable host memory and the device, through a ring of pinned segments. The driver's own copy
// of pageable memory may wait for the stream, and uses one core.
#pragma once

#include <array>

#include "runtime/cuda/context.hpp"

namespace fumo::cuda {

class Staging {
 public:
  /// Large enough for the bus's full speed, and small enough to pin in about a millisecond.
  static constexpr std::size_t kSegmentBytes = std::size_t{4} << 20;
  static constexpr std::size_t kSegments = 4;

  explicit Staging(const Context& context) : context_(context) {}
  ~Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  /// Waits only when the whole ring holds uploads that the device has not reached.
  void upload(CUdeviceptr device, const char* host, std::size_t bytes);
  void download(char* host, CUdeviceptr device, std::size_t bytes);

 private:
  struct Segment {
    char* data = nullptr;
    CUevent done = nullptr;  ///< Follows the last copy that uses `data`.
  };

  /// Pins the segment at its first use.
  const Segment& segment(std::size_t index);
  void advance();

  const Context& context_;
  std::array<Segment, kSegments> segments_{};
  std::size_t current_ = 0;  ///< The segment that the next upload goes to.
  std::size_t used_ = 0;     ///< How much of it is taken.
};

}  // namespace fumo::cuda
