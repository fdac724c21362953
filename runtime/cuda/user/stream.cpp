#include "runtime/cuda/user/stream.hpp"

#include <format>

#include "engine/observer.hpp"

namespace fumo::cuda {

Stream::Stream(Device& device) : device_(device), handle_(device.stream()) {}

Stream::Stream(Device& device, unsigned flags)
    : device_(device), engine_position_(std::in_place, device.context(), CU_EVENT_DISABLE_TIMING) {
  const auto& driver = device.context().enter();
  driver.require(driver.cuStreamCreateWithPriority(&handle_, flags, 0), "create a stream (cuStreamCreateWithPriority)");
}

// The driver lets what is queued finish.
Stream::~Stream() {
  if (!engine_position_) return;
  if (const auto* driver = device_.context().try_enter()) driver->cuStreamDestroy(handle_);
}

void Stream::require_same_device(const Context& context, const char* thing) const {
  if (&context == &device_.context()) return;
  fail(ErrorKind::Argument, std::format("the {} belongs to device {}, and the stream to device {}", thing,
                                        context.properties().id, device_.context().properties().id));
}

void Stream::follow_engine() const {
  device_.context().submit();
  if (!engine_position_) return;
  engine_position_->record(device_.context().stream());
  wait_for(*engine_position_);
}

void Stream::submit(std::span<const Loan> loans, const Work& work) const {
  const OnDevice own(device_.context().properties().id);
  lend(loans, [&](std::span<char* const> addresses) {
    follow_engine();
    work(device_.context().enter(), handle_, addresses);
    return engine_position_ ? device_.fences().after(handle_) : Fence::None;
  });
}

void Stream::record(const Event& event) const {
  require_same_device(event.context(), "event");
  follow_engine();
  event.record(handle_);
}

void Stream::synchronize() const {
  follow_engine();
  const auto& driver = device_.context().enter();
  const Wait wait;
  blocking([&] { driver.require(driver.cuStreamSynchronize(handle_), "wait for a stream (cuStreamSynchronize)"); });
}

bool Stream::done() const {
  const auto& driver = device_.context().enter();
  const auto is_idle = [&](CUstream stream) {
    return driver.is_ready(driver.cuStreamQuery(stream), "query a stream (cuStreamQuery)");
  };
  return is_idle(device_.context().stream()) && is_idle(handle_);
}

void synchronize_all_streams(const Context& context) {
  context.submit();
  const auto& driver = context.enter();
  const Wait wait;
  blocking([&] { driver.require(driver.cuCtxSynchronize(), "finish the GPU's work (cuCtxSynchronize)"); });
}

}  // namespace fumo::cuda
