// What the files of the stand-in for libcuda.so.1 share.
#pragma once

#include <cuda.h>

#include <bit>

#include "tests/cuda_stand_in/gpu.hpp"
#include "tests/cuda_stand_in/kernel_interface.hpp"

struct CUstream_st {
  int device;
  std::shared_ptr<stand_in::Queue> queue;
};

namespace stand_in {

inline char* pointer(CUdeviceptr address) { return std::bit_cast<char*>(address); }

void queue_launch(Queue& queue, CUfunction function, Dim3 grid, Dim3 block, void** addresses);

/// What `stand_in_fail_after` has asked this call to return.
CUresult injected_failure();
/// False while `stand_in_starve_launches` has its way.
bool has_room_to_launch();

template <class Action>
CUresult in_context(const Action& action) {
  if (!has_context()) return CUDA_ERROR_INVALID_CONTEXT;
  if (const CUresult failure = injected_failure(); failure != CUDA_SUCCESS) return failure;
  action();
  return CUDA_SUCCESS;
}

/// The stream must be one of the current context.
template <class Action>
CUresult in_stream(CUstream stream, const Action& action) {
  if (has_context() && stream->device != context_device) return CUDA_ERROR_INVALID_HANDLE;
  return in_context([&] { action(*stream->queue); });
}

template <class Value>
CUresult answer(Value* place, Value value) {
  *place = value;
  return CUDA_SUCCESS;
}

}  // namespace stand_in

using stand_in::answer;
using stand_in::context_device;
using stand_in::in_context;
using stand_in::in_stream;
using stand_in::is_allocated;
using stand_in::pointer;
using stand_in::Queue;
