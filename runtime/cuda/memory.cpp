#include "runtime/cuda/memory.hpp"

#include <algorithm>
#include <bit>

namespace fumo::cuda {

void* Memory::allocate(std::size_t bytes) {
  if (bytes > capacity()) return nullptr;
  if (void* address = try_to_allocate(bytes)) return address;
  free_released();
  // What was released in stream order returns to the driver at the next wait.
  context_.synchronize();
  return try_to_allocate(bytes);
}

void* Memory::try_to_allocate(std::size_t bytes) {
  const auto& driver = context_.enter();
  bytes = std::max<std::size_t>(bytes, 1);
  CUdeviceptr address = 0;
  const auto result = context_.properties().allocates_in_stream
                          ? driver.cuMemAllocAsync(&address, bytes, context_.stream())
                          : driver.cuMemAlloc(&address, bytes);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
  driver.require(result, "allocate GPU memory (cuMemAlloc)");
  return std::bit_cast<void*>(address);
}

void Memory::release(void* address) noexcept {
  if (context_.try_enter() == nullptr) return;
  released_.push_back(address);
  free_released();
}

// A failure here is one that the next launch or wait reports too. If that is a queued launch's, it may be for want of
// this very memory, so what the queue does not use goes back to the driver at once.
void Memory::free_released() noexcept {
  const bool stuck = context_.try_enter_stream() == nullptr;
  const auto* driver = context_.try_enter();
  if (driver == nullptr) return;
  const bool in_stream = context_.properties().allocates_in_stream && !stuck;
  auto* const stream = context_.stream_ahead_of_queue();
  if (!in_stream) driver->cuStreamSynchronize(stream);
  std::erase_if(released_, [&](void* block) {
    if (context_.queue().uses(block)) return false;
    in_stream ? driver->cuMemFreeAsync(device_pointer(block), stream) : driver->cuMemFree(device_pointer(block));
    return true;
  });
}

void Memory::upload(void* device, const void* host, std::size_t bytes) {
  staging_.upload(device_pointer(device), static_cast<const char*>(host), bytes);
}

void Memory::download(void* host, const void* device, std::size_t bytes) {
  staging_.download(static_cast<char*>(host), device_pointer(device), bytes);
}

void Memory::copy(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  const auto& driver = context_.enter();
  driver.require(driver.cuMemcpyDtoDAsync(device_pointer(to), device_pointer(from), bytes, context_.stream()),
                 "copy on the GPU (cuMemcpyDtoDAsync)");
}

}  // namespace fumo::cuda
