// libcuda.so.1: the part of the driver API that Fumo uses, for two GPUs of compute capability 9.0. Here are the
// devices, contexts and memory.
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "tests/cuda_stand_in/driver_support.hpp"

struct CUctx_st {
  int device;
};

namespace stand_in {
namespace {

pid_t started_in = 0;
int calls_to_failure = 0;
CUresult coming_failure = CUDA_SUCCESS;
std::size_t room_for_launches = 0;
std::array<CUctx_st, kDevices> primary_contexts{{{0}, {1}}};
thread_local CUcontext current_context = nullptr;

int visible_devices() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible == nullptr) return kDevices;
  if (*visible != '0') return 0;
  return std::string_view(visible).starts_with("0,1") ? 2 : 1;
}

bool is_device(int ordinal) { return ordinal >= 0 && ordinal < visible_devices(); }

CUresult queue_copy(void* to, const void* from, std::size_t bytes, CUstream stream, bool in_bounds) {
  if (!in_bounds) return CUDA_ERROR_INVALID_VALUE;
  return in_stream(stream, [=](Queue& queue) { queue.add({to, from}, [=] { std::memcpy(to, from, bytes); }); });
}

const char* name_of(CUresult error) {
  switch (error) {
    case CUDA_ERROR_FILE_NOT_FOUND: return "CUDA_ERROR_FILE_NOT_FOUND";
    case CUDA_ERROR_INVALID_CONTEXT: return "CUDA_ERROR_INVALID_CONTEXT";
    case CUDA_ERROR_INVALID_DEVICE: return "CUDA_ERROR_INVALID_DEVICE";
    case CUDA_ERROR_INVALID_HANDLE: return "CUDA_ERROR_INVALID_HANDLE";
    case CUDA_ERROR_INVALID_IMAGE: return "CUDA_ERROR_INVALID_IMAGE";
    case CUDA_ERROR_INVALID_VALUE: return "CUDA_ERROR_INVALID_VALUE";
    case CUDA_ERROR_NO_DEVICE: return "CUDA_ERROR_NO_DEVICE";
    case CUDA_ERROR_NOT_FOUND: return "CUDA_ERROR_NOT_FOUND";
    case CUDA_ERROR_OUT_OF_MEMORY: return "CUDA_ERROR_OUT_OF_MEMORY";
    default: return nullptr;
  }
}

}  // namespace

bool has_context() {
  require(started_in == getpid(), "the driver was used before cuInit, or after a fork");
  return current_context != nullptr;
}

CUresult injected_failure() {
  return coming_failure != CUDA_SUCCESS && calls_to_failure-- <= 0 ? coming_failure : CUDA_SUCCESS;
}

bool has_room_to_launch() { return free_bytes() >= room_for_launches; }

}  // namespace stand_in

/// Launches run out of memory until `bytes` more are free than now, as those of a kernel that spills registers may.
/// With 0 they need none.
extern "C" void stand_in_starve_launches(std::size_t bytes) {
  stand_in::room_for_launches = bytes == 0 ? 0 : stand_in::free_bytes() + bytes;
}

/// After so many more calls that work in a context, each returns `failure` and does nothing.
extern "C" void stand_in_fail_after(int calls, int failure) {
  stand_in::calls_to_failure = calls;
  stand_in::coming_failure = static_cast<CUresult>(failure);
}

CUresult cuInit(unsigned /*flags*/) {
  if (stand_in::visible_devices() == 0) return CUDA_ERROR_NO_DEVICE;
  if (stand_in::started_in == 0) stand_in::started_in = getpid();
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) { return answer(version, CUDA_VERSION); }

CUresult cuGetErrorName(CUresult error, const char** name) {
  *name = stand_in::name_of(error);
  return *name != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult /*error*/, const char** text) { return answer(text, +"the stand-in refused"); }

CUresult cuDeviceGetCount(int* count) { return answer(count, stand_in::visible_devices()); }

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return stand_in::is_device(ordinal) ? answer(device, ordinal) : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return answer(value, 9);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return answer(value, 0);
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: return answer(value, 1);
    default: return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) { return answer(can, device != peer ? 1 : 0); }

CUresult cuDeviceGetName(char* name, int length, CUdevice /*device*/) {
  std::snprintf(name, static_cast<std::size_t>(length), "stand-in");
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice /*device*/) { return answer(bytes, stand_in::kCapacity); }

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return answer(context, &stand_in::primary_contexts.at(static_cast<std::size_t>(device)));
}

CUresult cuCtxSetCurrent(CUcontext context) {
  context_device = context->device;
  return answer(&stand_in::current_context, context);
}

CUresult cuCtxGetCurrent(CUcontext* context) { return answer(context, stand_in::current_context); }

// Fumo asks for this version.
#undef cuCtxCreate
extern "C" CUresult cuCtxCreate_v2(CUcontext* context, unsigned /*flags*/, CUdevice device) {
  if (!stand_in::is_device(device)) return CUDA_ERROR_INVALID_DEVICE;
  *context = new CUctx_st{device};
  return cuCtxSetCurrent(*context);
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
  const auto result = in_context([&] { *address = std::bit_cast<CUdeviceptr>(stand_in::allocate(bytes)); });
  return result == CUDA_SUCCESS && *address == 0 ? CUDA_ERROR_OUT_OF_MEMORY : result;
}

CUresult cuMemAllocAsync(CUdeviceptr* address, std::size_t bytes, CUstream /*stream*/) {
  return cuMemAlloc(address, bytes);
}

CUresult cuMemFree(CUdeviceptr address) {
  return in_context([&] { stand_in::release(pointer(address)); });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  return in_stream(stream,
                   [=](Queue& queue) { queue.add({pointer(address)}, [=] { stand_in::release(pointer(address)); }); });
}

CUresult cuMemHostAlloc(void** address, std::size_t bytes, unsigned /*flags*/) {
  const auto result = in_context([&] { *address = std::malloc(bytes); });
  return result == CUDA_SUCCESS && *address == nullptr ? CUDA_ERROR_OUT_OF_MEMORY : result;
}

CUresult cuMemFreeHost(void* address) {
  return in_context([&] { std::free(address); });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t bytes, CUstream stream) {
  return stand_in::queue_copy(pointer(to), from, bytes, stream, is_allocated(pointer(to), bytes));
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  return stand_in::queue_copy(to, pointer(from), bytes, stream, is_allocated(pointer(from), bytes));
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  stand_in::require(to + bytes <= from || from + bytes <= to, "a copy overlaps itself");
  return stand_in::queue_copy(pointer(to), pointer(from), bytes, stream,
                              is_allocated(pointer(to), bytes) && is_allocated(pointer(from), bytes));
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, std::size_t bytes, CUstream stream) {
  if (!is_allocated(pointer(to), bytes)) return CUDA_ERROR_INVALID_VALUE;
  return in_stream(stream,
                   [=](Queue& queue) { queue.add({pointer(to)}, [=] { std::memset(pointer(to), byte, bytes); }); });
}
