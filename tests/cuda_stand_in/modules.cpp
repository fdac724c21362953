// The driver's modules, linker and launches. The stand-in's NVRTC gives the path of a shared library as its image.
#include <dlfcn.h>

#include <cstring>
#include <fstream>
#include <limits>
#include <list>
#include <string>

#include "tests/cuda_stand_in/blocks.hpp"
#include "tests/cuda_stand_in/driver_support.hpp"

struct CUfunc_st {
  const stand_in::Entry& entry;
  int device;
};

struct CUmod_st {
  void* library;
  int device;
  std::list<CUfunc_st> functions{};
};

/// It takes one input, and gives that back.
struct CUlinkState_st {
  std::string image;
};

namespace stand_in {
namespace {

constexpr std::size_t kMaxParameterBytes = 4096;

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

bool is_launchable(Dim3 grid, Dim3 block) {
  const std::uint64_t threads = std::uint64_t{block.x} * block.y * block.z;
  return grid.x > 0 && grid.x <= std::numeric_limits<int>::max() && std::min(grid.y, grid.z) > 0 &&
         std::max(grid.y, grid.z) <= 65535 && threads > 0 && threads <= kMaxThreads;
}

bool read_image(const char* path, std::string& image) { return !std::getline(std::ifstream(path), image, '\0').fail(); }

}  // namespace

void queue_launch(Queue& queue, CUfunction function, Dim3 grid, Dim3 block, void** addresses) {
  const Entry* entry = &function->entry;
  Parameters parameters(*entry, addresses);
  queue.add(parameters.words, [=]() mutable { run_grid(*entry, grid, block, parameters.addresses().data()); });
}

}  // namespace stand_in

CUresult cuModuleLoadData(CUmodule* loaded, const void* image) {
  const auto* path = static_cast<const char*>(image);
  if (*path != '/') return CUDA_ERROR_INVALID_IMAGE;
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (library != nullptr) return in_context([&] { *loaded = new CUmod_st{library, context_device}; });
  std::fprintf(stderr, "CUDA stand-in: %s\n", dlerror());
  return CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuModuleLoad(CUmodule* loaded, const char* path) {
  std::string image;
  return stand_in::read_image(path, image) ? cuModuleLoadData(loaded, image.c_str()) : CUDA_ERROR_FILE_NOT_FOUND;
}

CUresult cuModuleUnload(CUmodule loaded) {
  return in_context([&] {
    dlclose(loaded->library);
    delete loaded;
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule loaded, const char* name) {
  const auto* entry =
      static_cast<const stand_in::Entry*>(dlsym(loaded->library, (std::string("stand_in_entry_") + name).c_str()));
  if (entry == nullptr) return CUDA_ERROR_NOT_FOUND;
  loaded->functions.push_back({*entry, loaded->device});
  return answer(function, &loaded->functions.back());
}

// A module's variables are not in the stand-in's device memory.
CUresult cuModuleGetGlobal(CUdeviceptr* /*address*/, std::size_t* /*bytes*/, CUmodule /*loaded*/,
                           const char* /*name*/) {
  return CUDA_ERROR_NOT_FOUND;
}

extern "C" CUresult cuFuncGetParamInfo(CUfunction function, std::size_t index, std::size_t* /*offset*/,
                                       std::size_t* size) {
  if (index >= static_cast<std::size_t>(function->entry.parameter_count)) return CUDA_ERROR_INVALID_VALUE;
  return answer(size, std::size_t{function->entry.parameter_bytes[index]});
}

CUresult cuFuncSetAttribute(CUfunction /*function*/, CUfunction_attribute /*attribute*/, int /*value*/) {
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned blocks_y, unsigned blocks_z, unsigned threads,
                        unsigned threads_y, unsigned threads_z, unsigned shared_bytes, CUstream stream,
                        void** addresses, void** /*extra*/) {
  stand_in::require(shared_bytes == 0, "only static shared memory is supported");
  if (function->device != stream->device) return CUDA_ERROR_INVALID_HANDLE;
  const stand_in::Dim3 grid{blocks, blocks_y, blocks_z};
  const stand_in::Dim3 block{threads, threads_y, threads_z};
  const std::size_t bytes = stand_in::Parameters(function->entry, addresses).words.size() * sizeof(void*);
  if (!stand_in::is_launchable(grid, block) || bytes > stand_in::kMaxParameterBytes) return CUDA_ERROR_INVALID_VALUE;
  if (!stand_in::has_room_to_launch()) return CUDA_ERROR_OUT_OF_MEMORY;
  return in_stream(stream, [&](Queue& queue) { stand_in::queue_launch(queue, function, grid, block, addresses); });
}

CUresult cuLinkCreate(unsigned /*count*/, CUjit_option* /*options*/, void** /*values*/, CUlinkState* state) {
  return in_context([&] { *state = new CUlinkState_st; });
}

CUresult cuLinkAddData(CUlinkState state, CUjitInputType /*type*/, void* data, std::size_t size, const char* /*name*/,
                       unsigned /*count*/, CUjit_option* /*options*/, void** /*values*/) {
  state->image.assign(static_cast<const char*>(data), size);
  return state->image.starts_with('/') ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuLinkAddFile(CUlinkState state, CUjitInputType /*type*/, const char* path, unsigned /*count*/,
                       CUjit_option* /*options*/, void** /*values*/) {
  return stand_in::read_image(path, state->image) ? CUDA_SUCCESS : CUDA_ERROR_FILE_NOT_FOUND;
}

CUresult cuLinkComplete(CUlinkState state, void** image, std::size_t* size) {
  *image = state->image.data();
  return answer(size, state->image.size());
}

CUresult cuLinkDestroy(CUlinkState state) {
  return in_context([&] { delete state; });
}
