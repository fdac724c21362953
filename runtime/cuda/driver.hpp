// The CUDA driver API, loaded at first use.
#pragma once

#include <cuda.h>

#include "engine/error.hpp"
#include "jit/shared_library.hpp"

namespace fumo::cuda {

struct Driver {
  SharedLibrary library{{"libcuda.so.1"}, "install NVIDIA's driver"};
  FUMO_IMPORT(cuCtxGetCurrent);
  FUMO_IMPORT(cuCtxSetCurrent);
  FUMO_IMPORT(cuCtxSynchronize);
  FUMO_IMPORT(cuDeviceCanAccessPeer);
  FUMO_IMPORT(cuDeviceGet);
  FUMO_IMPORT(cuDeviceGetAttribute);
  FUMO_IMPORT(cuDeviceGetCount);
  FUMO_IMPORT(cuDeviceGetName);
  FUMO_IMPORT(cuDevicePrimaryCtxRetain);
  FUMO_IMPORT(cuDeviceTotalMem);
  FUMO_IMPORT(cuDriverGetVersion);
  FUMO_IMPORT(cuEventCreate);
  FUMO_IMPORT(cuEventDestroy);
  FUMO_IMPORT(cuEventQuery);
  FUMO_IMPORT(cuEventRecord);
  FUMO_IMPORT(cuEventSynchronize);
  FUMO_IMPORT(cuFuncSetAttribute);
  FUMO_IMPORT(cuGetErrorName);
  FUMO_IMPORT(cuGetErrorString);
  FUMO_IMPORT(cuGraphAddKernelNode);
  FUMO_IMPORT(cuGraphCreate);
  FUMO_IMPORT(cuGraphDestroy);
  FUMO_IMPORT(cuGraphExecDestroy);
  FUMO_IMPORT(cuGraphExecKernelNodeSetParams);
  FUMO_IMPORT(cuGraphInstantiate);
  FUMO_IMPORT(cuGraphLaunch);
  FUMO_IMPORT(cuInit);
  FUMO_IMPORT(cuLaunchKernel);
  FUMO_IMPORT(cuLinkAddData);
  FUMO_IMPORT(cuLinkAddFile);
  FUMO_IMPORT(cuLinkComplete);
  FUMO_IMPORT(cuLinkCreate);
  FUMO_IMPORT(cuLinkDestroy);
  FUMO_IMPORT(cuMemAlloc);
  FUMO_IMPORT(cuMemAllocAsync);
  FUMO_IMPORT(cuMemFree);
  FUMO_IMPORT(cuMemFreeAsync);
  FUMO_IMPORT(cuMemFreeHost);
  FUMO_IMPORT(cuMemHostAlloc);
  FUMO_IMPORT(cuMemcpyDtoDAsync);
  FUMO_IMPORT(cuMemcpyDtoHAsync);
  FUMO_IMPORT(cuMemcpyHtoDAsync);
  FUMO_IMPORT(cuMemsetD8Async);
  FUMO_IMPORT(cuModuleGetFunction);
  FUMO_IMPORT(cuModuleGetGlobal);
  FUMO_IMPORT(cuModuleLoad);
  FUMO_IMPORT(cuModuleLoadData);
  FUMO_IMPORT(cuModuleUnload);
  FUMO_IMPORT(cuStreamCreate);
  FUMO_IMPORT(cuStreamCreateWithPriority);
  FUMO_IMPORT(cuStreamDestroy);
  FUMO_IMPORT(cuStreamQuery);
  FUMO_IMPORT(cuStreamSynchronize);
  FUMO_IMPORT(cuStreamWaitEvent);
  // The header would ask for a later version, which drivers before 12.8 lack.
  decltype(&::cuEventElapsedTime) event_elapsed_time =
      library.function<decltype(&::cuEventElapsedTime)>("cuEventElapsedTime");

  /// Throws a memory or back-end error that begins "cannot `action`".
  void require(CUresult result, const char* action, Library blamed = Library::Runtime) const {
    if (result != CUDA_SUCCESS) [[unlikely]]
      report(result, action, blamed);
  }
  /// The answer of a query.
  [[nodiscard]] bool is_ready(CUresult result, const char* action) const {
    if (result != CUDA_ERROR_NOT_READY) require(result, action);
    return result == CUDA_SUCCESS;
  }
  [[noreturn]] void report(CUresult result, const char* action, Library blamed) const;
};

/// Throws a back-end error where there is no driver or GPU, and where the driver is inherited.
const Driver& started_driver();

/// Whether this process was forked after the driver started. No call of the driver is safe then.
bool driver_is_inherited();
[[noreturn]] void refuse_inherited_driver();

inline CUdeviceptr device_pointer(const void* address) { return reinterpret_cast<CUdeviceptr>(address); }

}  // namespace fumo::cuda
