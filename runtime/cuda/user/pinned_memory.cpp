#include "runtime/cuda/user/pinned_memory.hpp"

#include <cstring>

namespace fumo::cuda {

PinnedMemory::PinnedMemory(const Context& context, std::size_t size, unsigned flags) : context_(context), size_(size) {
  const auto& driver = context.enter();
  blocking([&] {
    driver.require(driver.cuMemHostAlloc(&data_, size, flags | CU_MEMHOSTALLOC_PORTABLE),
                   "pin host memory (cuMemHostAlloc)");
    std::memset(data_, 0, size);
  });
}

PinnedMemory::~PinnedMemory() {
  const auto* driver = context_.try_enter();
  if (driver == nullptr) return;
  blocking([&] {
    if (last_copy_) driver->cuEventSynchronize(last_copy_->handle());
    driver->cuMemFreeHost(data_);
  });
}

std::span<char> PinnedMemory::bytes() {
  if (last_copy_) last_copy_->synchronize();
  last_copy_.reset();
  return {static_cast<char*>(data_), size_};
}

void PinnedMemory::queue_copy(const Loan& loan, const Stream& stream) {
  check(static_cast<std::size_t>(loan.array.size() * size_of(loan.array.dtype)) == size_, "a copy fills its buffer");
  auto finished = std::make_unique<Event>(stream.device().context(), CU_EVENT_DISABLE_TIMING);
  if (last_copy_) stream.wait_for(*last_copy_);
  stream.submit({&loan, 1}, [&](const Driver& driver, CUstream handle, std::span<char* const> addresses) {
    const CUdeviceptr elements = device_pointer(addresses[0]);
    if (loan.access == Borrowing::Read) {
      driver.require(driver.cuMemcpyDtoHAsync(data_, elements, size_, handle), "copy from the GPU (cuMemcpyDtoHAsync)");
    } else {
      driver.require(driver.cuMemcpyHtoDAsync(elements, data_, size_, handle), "copy to the GPU (cuMemcpyHtoDAsync)");
    }
    finished->record(handle);
    last_copy_ = std::move(finished);
  });
}

}  // namespace fumo::cuda
