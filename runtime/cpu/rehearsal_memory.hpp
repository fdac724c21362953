// Host memory that the engine takes for a device's, so that a run on the CPU keeps, mirrors and collects arrays
// just as a run on a GPU would. See engine/plan/rehearsal.hpp.
#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "engine/backend.hpp"

namespace fumo::cpu {

class RehearsalMemory final : public DeviceMemory {
 public:
  void* allocate(std::size_t bytes) override {
    // CPU kernels may read a little past the end.
    const std::size_t unit = bytes < kHugePage ? kAlignment : kHugePage;
    const std::size_t padded = (bytes + kAlignment + unit - 1) / unit * unit;
    void* address = std::aligned_alloc(unit, padded);
    if (address != nullptr && unit == kHugePage) madvise(address, padded, MADV_HUGEPAGE);
    return address;
  }
  void release(void* address) noexcept override { std::free(address); }
  /// Every card from this size up has the same collection budget.
  std::size_t capacity() override { return std::size_t{16} << 30; }
  void upload(void* device, const void* host, std::size_t bytes) override { std::memcpy(device, host, bytes); }
  void download(void* host, const void* device, std::size_t bytes) override { std::memcpy(host, device, bytes); }
  void copy(void* to, const void* from, std::size_t bytes) override { std::memcpy(to, from, bytes); }

 private:
  static constexpr std::size_t kAlignment = 256;
  static constexpr std::size_t kHugePage = std::size_t{2} << 20;
};

}  // namespace fumo::cpu
