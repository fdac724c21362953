// A device's primary context, which other libraries in the process share, and Fumo's stream in it.
#pragma once

#include <memory>

#include "engine/devices.hpp"
#include "runtime/cuda/launch_queue.hpp"

namespace fumo::cuda {

/// What a device is. Finding out creates no context.
struct Properties {
  explicit Properties(int ordinal);

  DeviceId id = 0;
  CUdevice device = 0;
  int architecture = 0;  ///< 90 for compute capability 9.0.
  int driver_major = 0;  ///< The newest CUDA release that the driver runs.
  std::size_t memory_bytes = 0;
  bool allocates_in_stream = false;
};

class Context {
 public:
  explicit Context(const Properties& properties);
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  /// Makes the context current on this thread. It is done for each use, as other code may have changed it.
  const Driver& enter() const;
  /// For giving things back. Null after a fork, and once the exit has shut the driver down.
  [[nodiscard]] const Driver* try_enter() const noexcept;
  /// Waits for the stream, while the front end's other threads run.
  void synchronize() const;

  /// Submits the queue first, so that work on the stream follows every launch so far.
  CUstream stream() const {
    if (!queue_->empty()) submit();
    return stream_;
  }
  /// For work that may overtake the queue.
  [[nodiscard]] CUstream stream_ahead_of_queue() const { return stream_; }
  /// As `try_enter`, and null too if the queue cannot be submitted. After it, `stream` does not throw.
  [[nodiscard]] const Driver* try_enter_stream() const noexcept;
  [[nodiscard]] LaunchQueue& queue() const { return *queue_; }
  void submit() const;
  [[nodiscard]] const Properties& properties() const { return properties_; }

 private:
  const Driver& driver_ = started_driver();
  Properties properties_;
  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
  std::unique_ptr<LaunchQueue> queue_;
};

}  // namespace fumo::cuda
