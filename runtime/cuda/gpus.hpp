// The GPUs of the CUDA back end. Use them under the engine's lock.
#pragma once

#include <memory>
#include <vector>

#include "runtime/cuda/device.hpp"

namespace fumo::cuda {

class Gpus {
 public:
  /// Starts the current device, so that it throws where no GPU is usable.
  Gpus();

  [[nodiscard]] int count() const { return static_cast<int>(devices_.size()); }
  /// A device starts at its first use.
  Device& at(int ordinal);
  Device& current() { return at(current_device); }
  /// Waits for the engine's queue on each that has started.
  void synchronize();

 private:
  std::vector<std::unique_ptr<Device>> devices_;
};

/// Those of the back end in use. Throws an error that says so if that is the CPU.
Gpus& gpus();

}  // namespace fumo::cuda
