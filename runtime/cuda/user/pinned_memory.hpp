// Page-locked host memory, which a device copies to and from while the host carries on.
#pragma once

#include "runtime/cuda/user/stream.hpp"

namespace fumo::cuda {

class PinnedMemory {
 public:
  /// Any device may use it.
  PinnedMemory(const Context& context, std::size_t size, unsigned flags);
  ~PinnedMemory();
  PinnedMemory(const PinnedMemory&) = delete;
  PinnedMemory& operator=(const PinnedMemory&) = delete;

  /// Waits for the copy that is under way, if there is one.
  std::span<char> bytes();

  /// The array is contiguous, and of this size.
  void copy_to(const Array& array, const Stream& stream) { queue_copy({array, Borrowing::Overwrite}, stream); }
  void copy_from(const Array& array, const Stream& stream) { queue_copy({array, Borrowing::Read}, stream); }

 private:
  void queue_copy(const Loan& loan, const Stream& stream);

  const Context& context_;
  void* data_ = nullptr;
  std::size_t size_;
  std::unique_ptr<Event> last_copy_;
};

}  // namespace fumo::cuda
