#include "runtime/cuda/gpus.hpp"

#include <format>

#include "engine/lock.hpp"
#include "runtime/cuda/driver.hpp"

namespace fumo::cuda {

Gpus::Gpus() {
  int found = 0;
  blocking([&] {
    const auto& driver = started_driver();
    driver.require(driver.cuDeviceGetCount(&found), "count the GPUs (cuDeviceGetCount)");
  });
  devices_.resize(static_cast<std::size_t>(found));
  // A choice of device that is out of range is no reason to fall back to the CPU.
  at(current_device < found ? current_device : 0);
}

Device& Gpus::at(int ordinal) {
  if (ordinal < 0 || ordinal >= count()) [[unlikely]] {
    fail(ErrorKind::Backend, Library::Runtime,
         std::format("invalid device ordinal {}: this process sees {} GPU(s), numbered from 0", ordinal, count()));
  }
  auto& device = devices_[static_cast<std::size_t>(ordinal)];
  if (!device) [[unlikely]]
    device = std::make_unique<Device>(ordinal);
  return *device;
}

void Gpus::synchronize() {
  for (const auto& device : devices_) {
    if (device) device->synchronize();
  }
}

}  // namespace fumo::cuda
