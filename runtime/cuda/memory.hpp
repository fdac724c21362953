// Plain device memory, allocated and freed in stream order.
#pragma once

#include <vector>

#include "engine/backend.hpp"
#include "runtime/cuda/events.hpp"
#include "runtime/cuda/staging.hpp"

namespace fumo::cuda {

class Memory final : public DeviceMemory {
 public:
  explicit Memory(const Context& context) : context_(context), staging_(context), fences_(context) {}

  void* allocate(std::size_t bytes) override;
  void release(void* address) noexcept override;
  std::size_t capacity() override { return context_.properties().memory_bytes; }
  void upload(void* device, const void* host, std::size_t bytes) override;
  void download(void* host, const void* device, std::size_t bytes) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void wait_for(Fence fence) noexcept override { fences_.wait_for(fence); }

  Fences& fences() { return fences_; }

 private:
  void* try_to_allocate(std::size_t bytes);
  void free_released() noexcept;

  const Context& context_;
  std::vector<void*> released_;  ///< Those that a launch which has failed, and is still queued, will use.
  Staging staging_;
  Fences fences_;
};

}  // namespace fumo::cuda
