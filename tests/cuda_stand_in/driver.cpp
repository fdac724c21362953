// libcuda.so.1: the part of the driver API that Fumo uses, for one GPU of compute capability 9.0.
#include <cuda.h>
#include <dlfcn.h>
#include <unistd.h>

#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <string>

#include "tests/cuda_stand_in/blocks.hpp"
#include "tests/cuda_stand_in/gpu.hpp"

struct CUctx_st {};
struct CUstream_st {};
struct CUevent_st {
  std::uint64_t position = 0;
};
struct CUfunc_st : stand_in::Entry {};

namespace stand_in {
namespace {

constexpr std::size_t kMaxParameterBytes = 4096;

pid_t started_in = 0;
CUctx_st primary_context;
thread_local CUcontext current_context = nullptr;

char* pointer(CUdeviceptr address) { return std::bit_cast<char*>(address); }

template <class Action>
CUresult in_context(const Action& action) {
  if (!has_context()) return CUDA_ERROR_INVALID_CONTEXT;
  action();
  return CUDA_SUCCESS;
}

template <class Value>
CUresult answer(Value* place, Value value) {
  *place = value;
  return CUDA_SUCCESS;
}

CUresult queue_copy(void* to, const void* from, std::size_t bytes, bool in_bounds) {
  if (!in_bounds) return CUDA_ERROR_INVALID_VALUE;
  return in_context([=] { enqueue({to, from}, [=] { std::memcpy(to, from, bytes); }); });
}

/// A copy of a launch's parameters, each in whole words.
struct Parameters {
  Parameters(const Entry& entry, void* const* addresses) {
    for (int i = 0; i < entry.parameter_count; ++i) {
      starts.push_back(words.size());
      words.resize(words.size() + (entry.parameter_bytes[i] + sizeof(void*) - 1) / sizeof(void*));
      std::memcpy(&words[starts.back()], addresses[i], entry.parameter_bytes[i]);
    }
  }

  std::vector<void*> addresses() {
    std::vector<void*> found(starts.size());
    for (std::size_t i = 0; i < starts.size(); ++i) found[i] = &words[starts[i]];
    return found;
  }

  std::vector<const void*> words;
  std::vector<std::size_t> starts;
};

const char* name_of(CUresult error) {
  switch (error) {
    case CUDA_ERROR_INVALID_CONTEXT: return "CUDA_ERROR_INVALID_CONTEXT";
    case CUDA_ERROR_INVALID_DEVICE: return "CUDA_ERROR_INVALID_DEVICE";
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

}  // namespace stand_in

using stand_in::answer;
using stand_in::in_context;
using stand_in::is_allocated;
using stand_in::pointer;

CUresult cuInit(unsigned /*flags*/) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible != nullptr && *visible != '0') return CUDA_ERROR_NO_DEVICE;
  if (stand_in::started_in == 0) stand_in::started_in = getpid();
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) { return answer(version, CUDA_VERSION); }

CUresult cuGetErrorName(CUresult error, const char** name) {
  *name = stand_in::name_of(error);
  return *name != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult /*error*/, const char** text) { return answer(text, +"the stand-in refused"); }

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return ordinal == 0 ? answer(device, 0) : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return answer(value, 9);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return answer(value, 0);
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: return answer(value, 1);
    default: return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuDeviceGetName(char* name, int length, CUdevice /*device*/) {
  std::snprintf(name, static_cast<std::size_t>(length), "stand-in");
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice /*device*/) { return answer(bytes, stand_in::kCapacity); }

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice /*device*/) {
  return answer(context, &stand_in::primary_context);
}

CUresult cuCtxSetCurrent(CUcontext context) { return answer(&stand_in::current_context, context); }

// Every stream is the one queue.
CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) {
  return in_context([&] { *stream = new CUstream_st; });
}

CUresult cuStreamDestroy(CUstream stream) {
  return in_context([&] { delete stream; });
}

CUresult cuStreamSynchronize(CUstream /*stream*/) { return in_context(stand_in::finish); }

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
  return in_context([&] { *event = new CUevent_st; });
}

CUresult cuEventDestroy(CUevent event) {
  return in_context([&] { delete event; });
}

CUresult cuEventRecord(CUevent event, CUstream /*stream*/) {
  return in_context([&] { event->position = stand_in::queue_position(); });
}

CUresult cuEventQuery(CUevent event) {
  return stand_in::has_reached(event->position) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuEventSynchronize(CUevent event) {
  return in_context([&] { stand_in::run_until(event->position); });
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

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream /*stream*/) {
  return in_context([&] { stand_in::enqueue({}, [address] { stand_in::release(pointer(address)); }); });
}

CUresult cuMemHostAlloc(void** address, std::size_t bytes, unsigned /*flags*/) {
  return in_context([&] { *address = std::malloc(bytes); });
}

CUresult cuMemFreeHost(void* address) {
  return in_context([&] { std::free(address); });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t bytes, CUstream /*stream*/) {
  return stand_in::queue_copy(pointer(to), from, bytes, is_allocated(pointer(to), bytes));
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t bytes, CUstream /*stream*/) {
  return stand_in::queue_copy(to, pointer(from), bytes, is_allocated(pointer(from), bytes));
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream /*stream*/) {
  stand_in::require(to + bytes <= from || from + bytes <= to, "a copy overlaps itself");
  return stand_in::queue_copy(pointer(to), pointer(from), bytes,
                              is_allocated(pointer(to), bytes) && is_allocated(pointer(from), bytes));
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, std::size_t bytes, CUstream /*stream*/) {
  if (!is_allocated(pointer(to), bytes)) return CUDA_ERROR_INVALID_VALUE;
  return in_context([=] { stand_in::enqueue({pointer(to)}, [=] { std::memset(pointer(to), byte, bytes); }); });
}

// The stand-in's NVRTC gives the path of a shared library as its image.
CUresult cuModuleLoadData(CUmodule* loaded, const void* image) {
  const auto result = in_context(
      [&] { *loaded = static_cast<CUmodule>(dlopen(static_cast<const char*>(image), RTLD_NOW | RTLD_LOCAL)); });
  if (result != CUDA_SUCCESS || *loaded != nullptr) return result;
  std::fprintf(stderr, "CUDA stand-in: %s\n", dlerror());
  return CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuModuleUnload(CUmodule loaded) {
  return in_context([&] { dlclose(loaded); });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule loaded, const char* name) {
  *function = static_cast<CUfunction>(dlsym(loaded, (std::string("stand_in_entry_") + name).c_str()));
  return *function != nullptr ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned blocks_y, unsigned blocks_z, unsigned threads,
                        unsigned threads_y, unsigned threads_z, unsigned shared_bytes, CUstream /*stream*/,
                        void** addresses, void** /*extra*/) {
  stand_in::require(blocks_y * blocks_z * threads_y * threads_z == 1 && shared_bytes == 0,
                    "only one-dimensional launches with static shared memory are supported");
  stand_in::Parameters parameters(*function, addresses);
  if (blocks == 0 || blocks > std::numeric_limits<int>::max() || threads == 0 || threads > stand_in::kMaxThreads ||
      parameters.words.size() * sizeof(void*) > stand_in::kMaxParameterBytes) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  const auto run = [=]() mutable { stand_in::run_grid(*function, blocks, threads, parameters.addresses().data()); };
  return in_context([&] { stand_in::enqueue(parameters.words, run); });
}
