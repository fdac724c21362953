// One GPU, with its context, stream and loaded code. Use it under the engine's lock.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <typeindex>
#include <unordered_map>

#include "engine/backend.hpp"
#include "engine/lock.hpp"

// The driver's handles, so that this header needs no toolkit.
struct CUfunc_st;
struct CUstream_st;

namespace fumo::cuda {

class Context;
class Fences;
class Memory;
class Module;
class Modules;

/// A kernel that is ready to launch.
struct Function {
  CUfunc_st* handle = nullptr;
  std::shared_ptr<const Module> module;  ///< Keeps the code loaded.
};

/// One-dimensional. More than 2^31 - 1 blocks is a range error.
struct Grid {
  std::int64_t blocks;
  int threads;
};

/// Work is queued in the order of the calls, from any thread. Failures throw `Error`.
class Device {
 public:
  explicit Device(int ordinal);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  /// The `extern "C" __global__` function `name` of `source`, which is C++17 and includes no header. Each source is
  /// compiled once, and kept in the disk cache.
  Function function(const std::string& source, const char* name);
  /// Readies several sources for `function`, compiling them in parallel.
  void compile(std::span<const std::string> sources);

  /// Each parameter must have the size of the kernel's.
  template <class... Parameters>
  void launch(const Function& function, Grid grid, const Parameters&... parameters) {
    const void* addresses[] = {&parameters...};
    launch_with(function, grid, addresses);
  }
  void launch_with(const Function& function, Grid grid, const void** parameter_addresses);
  /// A generated kernel. It may be held back until `submit`, or any other work.
  void enqueue(const Function& function, Grid grid, const Launch& launch);
  void submit();

  void fill(void* address, std::uint8_t byte, std::size_t count);
  void synchronize();
  /// Makes the context current on this thread, for a library that will use the stream.
  CUstream_st* stream();
  DeviceMemory& memory();
  Fences& fences();
  Context& context() { return *context_; }

  /// This device's handle of a library, such as `Blas`, made at its first use from the device or its context.
  template <class Handle>
  Handle& library() {
    auto& handle = libraries_[typeid(Handle)];
    if (!handle) {
      blocking([&] {
        if constexpr (std::is_constructible_v<Handle, Device&>) {
          handle = std::make_shared<Handle>(*this);
        } else {
          handle = std::make_shared<Handle>(context());
        }
      });
    }
    return *static_cast<Handle*>(handle.get());
  }

 private:
  std::unique_ptr<Context> context_;
  std::unique_ptr<Memory> memory_;
  std::unique_ptr<Modules> modules_;
  std::unordered_map<std::type_index, std::shared_ptr<void>> libraries_;
};

/// Every routine but MatMul. Scratch memory comes from `Buffer(Place::Device, bytes)`.
void run_device_routine(Device& device, const Call& call);

}  // namespace fumo::cuda
