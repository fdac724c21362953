#include "runtime/cuda/events.hpp"

#include <algorithm>

#include "engine/lock.hpp"

namespace fumo::cuda {

Event::Event(const Context& context, unsigned flags) : context_(context) {
  const auto& driver = context.enter();
  driver.require(driver.cuEventCreate(&handle_, flags), "make an event (cuEventCreate)");
}

Event::~Event() {
  if (const auto* driver = context_.try_enter()) driver->cuEventDestroy(handle_);
}

void Event::record(CUstream stream) const {
  const auto& driver = context_.enter();
  driver.require(driver.cuEventRecord(handle_, stream), "record an event (cuEventRecord)");
}

void Event::delay(const Context& context, CUstream stream) const {
  const auto& driver = context.enter();
  driver.require(driver.cuStreamWaitEvent(stream, handle_, 0), "order a stream after an event (cuStreamWaitEvent)");
}

bool Event::done() const {
  const auto& driver = context_.enter();
  return driver.is_ready(driver.cuEventQuery(handle_), "query an event (cuEventQuery)");
}

void Event::synchronize() const {
  if (done()) return;
  const auto& driver = context_.enter();
  blocking([&] { driver.require(driver.cuEventSynchronize(handle_), "wait for an event (cuEventSynchronize)"); });
}

double Event::seconds_since(const Mark& earlier) const {
  const auto& start = static_cast<const Event&>(earlier);
  start.synchronize();
  synchronize();
  const auto& driver = context_.enter();
  float milliseconds = 0;
  driver.require(driver.event_elapsed_time(&milliseconds, start.handle_, handle_),
                 "time two events (cuEventElapsedTime)");
  return milliseconds / 1000.0;
}

Fence Fences::after(CUstream stream) {
  while (!open_.empty() && open_.begin()->second.done()) open_.erase(open_.begin());
  made_ = std::max(made_ + 1, 1U);
  const auto fence = static_cast<Fence>(made_);
  open_.try_emplace(fence, context_, CU_EVENT_DISABLE_TIMING).first->second.record(stream);
  return fence;
}

// A failure here is one that the next launch or wait reports too.
void Fences::wait_for(Fence fence) noexcept {
  const auto found = open_.find(fence);
  if (found == open_.end()) return;
  if (const auto* driver = context_.try_enter())
    driver->cuStreamWaitEvent(context_.stream_ahead_of_queue(), found->second.handle(), 0);
  open_.erase(found);
}

}  // namespace fumo::cuda
