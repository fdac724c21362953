// The driver's streams and events.
#include <chrono>

#include "tests/cuda_stand_in/driver_support.hpp"

struct CUevent_st {
  using Time = std::chrono::steady_clock::time_point;

  int device;
  bool timed;
  std::shared_ptr<Queue> queue{};  ///< Null until it is recorded.
  std::uint64_t position = 0;
  std::shared_ptr<Time> time{};
};

// These share the main queue, to which the stand-ins for other libraries add.
CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) {
  return in_context([&] { *stream = new CUstream_st{context_device, stand_in::main_queue()}; });
}

// These are users' streams, and run apart.
CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int /*priority*/) {
  if (flags > CU_STREAM_NON_BLOCKING) return CUDA_ERROR_INVALID_VALUE;
  return in_context([&] { *stream = new CUstream_st{context_device, stand_in::new_queue()}; });
}

CUresult cuStreamDestroy(CUstream stream) {
  return in_stream(stream, [&](Queue&) { delete stream; });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return in_stream(stream, [](Queue& queue) { queue.run_until(queue.position()); });
}

CUresult cuStreamQuery(CUstream stream) {
  return stream->queue->poll(stream->queue->position()) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned /*flags*/) {
  return in_stream(stream, [&](Queue& queue) {
    if (event->queue && event->queue.get() != &queue) {
      queue.add({}, [other = event->queue, position = event->position] { other->run_until(position); });
    }
  });
}

CUresult cuCtxSynchronize() { return in_context(stand_in::finish); }

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return in_context([&] { *event = new CUevent_st{context_device, (flags & CU_EVENT_DISABLE_TIMING) == 0}; });
}

CUresult cuEventDestroy(CUevent event) {
  return in_context([&] { delete event; });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  if (event->device != stream->device) return CUDA_ERROR_INVALID_HANDLE;
  return in_stream(stream, [&](Queue& queue) {
    if (event->timed) {
      event->time = std::make_shared<CUevent_st::Time>();
      queue.add({}, [time = event->time] { *time = std::chrono::steady_clock::now(); });
    }
    event->queue = stream->queue;
    event->position = queue.position();
  });
}

CUresult cuEventQuery(CUevent event) {
  return !event->queue || event->queue->poll(event->position) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuEventSynchronize(CUevent event) {
  return in_context([&] {
    if (event->queue) event->queue->run_until(event->position);
  });
}

// Fumo asks for the first version.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  if (!start->time || !end->time || start->device != end->device) return CUDA_ERROR_INVALID_HANDLE;
  if (cuEventQuery(start) != CUDA_SUCCESS || cuEventQuery(end) != CUDA_SUCCESS) return CUDA_ERROR_NOT_READY;
  return answer(milliseconds, std::chrono::duration<float, std::milli>(*end->time - *start->time).count());
}
