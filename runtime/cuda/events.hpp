// Points in a stream's work, for waiting, timing and ordering one stream after another.
#pragma once

#include <map>

#include "engine/backend.hpp"
#include "runtime/cuda/context.hpp"

namespace fumo::cuda {

/// One that was never recorded counts as complete.
class Event final : public Mark {
 public:
  Event(const Context& context, unsigned flags);
  ~Event() override;
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  void record(CUstream stream) const;
  /// Holds back what `stream` is given from now on. The stream is one of `context`, on any device.
  void delay(const Context& context, CUstream stream) const;
  [[nodiscard]] bool done() const;
  void synchronize() const;
  [[nodiscard]] double seconds_since(const Mark& earlier) const override;

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] CUevent handle() const { return handle_; }

 private:
  const Context& context_;
  CUevent handle_ = nullptr;
};

/// The work on users' streams that the engine's own stream has not yet waited for.
class Fences {
 public:
  explicit Fences(const Context& context) : context_(context) {}

  /// Follows all that `stream` has been given.
  Fence after(CUstream stream);
  void wait_for(Fence fence) noexcept;

 private:
  const Context& context_;
  std::map<Fence, Event> open_;
  std::uint32_t made_ = 0;
};

}  // namespace fumo::cuda
