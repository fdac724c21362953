// Users' streams. Use them under the engine's lock.
//
// Work on arrays always goes to the engine's own stream. A user's stream takes that user's launches and copies, each
// after all that the engine has queued; the engine's later work runs beside it, and waits only for the buffers that
// it has borrowed. So no choice of stream changes a result.
#pragma once

#include <functional>
#include <optional>

#include "engine/loans.hpp"
#include "runtime/cuda/device.hpp"
#include "runtime/cuda/events.hpp"

namespace fumo::cuda {

class Stream {
 public:
  /// The engine's own, which users know as the null stream.
  explicit Stream(Device& device);
  Stream(Device& device, unsigned flags);
  ~Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  [[nodiscard]] Device& device() const { return device_; }
  /// An argument error unless this is a stream of `context`, to which the user's `thing` belongs.
  void require_same_device(const Context& context, const char* thing) const;

  using Work = std::function<void(const Driver& driver, CUstream stream, std::span<char* const> addresses)>;
  /// Has `work` queue something that uses the arrays, which move to this stream's device if need be.
  void submit(std::span<const Loan> loans, const Work& work) const;

  // For these three, the engine's queue counts as part of every stream.
  void record(const Event& event) const;
  void synchronize() const;
  [[nodiscard]] bool done() const;

  void wait_for(const Event& event) const { event.delay(device_.context(), handle_); }

 private:
  void follow_engine() const;

  Device& device_;
  CUstream handle_ = nullptr;
  std::optional<Event> engine_position_;  ///< Empty for the engine's own stream.
};

/// Waits for every stream of the context, while the front end's other threads run.
void synchronize_all_streams(const Context& context);

}  // namespace fumo::cuda
