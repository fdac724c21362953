// What the engine asks of a back end. Every call is made under the engine's lock (lock.hpp).
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "engine/devices.hpp"
#include "engine/kernel.hpp"
#include "engine/routine.hpp"

namespace fumo {

/// All that planning may know about a back end.
enum class Target : std::uint8_t { Cpu, Cuda };

/// A back end's runnable form of a kernel. It lives as long as some cached plan uses it.
class Executable {
 public:
  virtual ~Executable() = default;
};

struct Launch {
  Executable* executable;
  Arguments arguments;  ///< In `prepare`, the addresses are not filled in yet.
  bool in_place = false;
};

/// Stored data, for a library call.
struct Tensor {
  void* data;  ///< The first element.
  DType dtype;
  Dims shape;
  Dims strides;
};

struct Call {
  Routine routine;
  std::int64_t option;
  std::span<const Tensor> inputs;
  Tensor output;  ///< Row-major, not empty, not initialised, and apart from every input.
};

/// Contiguous elements, or with `repeated` one element that stands for all.
struct HostOperand {
  const void* data;
  DType dtype;
  bool repeated;
};

/// `outputs` rows of `length` points, with strides in elements.
struct HostRows {
  const void* data;
  DType dtype;
  std::int64_t outputs, row_stride, length, step;
};

/// Immediate work on a few host elements, with the bits that kernels give. A function that returns false has
/// done nothing, because the host would not give this back end's bits.
class HostLoops {
 public:
  virtual ~HostLoops() = default;
  /// `out` may be the same memory as an operand of the same dtype.
  virtual bool map(Op op, DType result, std::span<const HostOperand> operands, void* out, std::int64_t count) = 0;
  /// `order` has no chunk, and may be either target's.
  virtual void reduce(Op combine, const HostRows& rows, const Order& order, void* out) = 0;
  virtual bool call(const Call& call) = 0;
  /// As `memcpy`, for any size.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
};

/// A moment in the device's queue of work.
class Mark {
 public:
  virtual ~Mark() = default;
  /// Waits until the device has passed both.
  [[nodiscard]] virtual double seconds_since(const Mark& earlier) const = 0;
};

/// Work runs in the order of the calls, and may still be running when a call returns. Failures throw `Error`.
class Backend {
 public:
  virtual ~Backend() = default;
  [[nodiscard]] virtual Target target() const = 0;
  virtual HostLoops& host() = 0;

  /// Compiles nothing yet.
  virtual std::unique_ptr<Executable> adopt(const Kernel& kernel) = 0;
  /// Called with all of a flush's launches before the first. Compiles what they lack.
  virtual void prepare(std::span<const Launch> launches) = 0;
  /// Completes the compiles that `prepare` left for later.
  virtual void finish_compiling() {}
  virtual void launch(const Launch& launch) = 0;
  virtual void call(const Call& call) = 0;
  /// A back end may hold launches back until this call, or until work of another kind. If a held launch fails, it is
  /// tried again before any later work, unless it is `in_place`.
  virtual void submit() {}
  /// Waits for every device.
  virtual void synchronize() = 0;
  /// Null where work is done when its call returns.
  virtual std::unique_ptr<Mark> mark() { return nullptr; }

  /// The current device's. Null where kernels work on host memory.
  virtual class DeviceMemory* memory() = 0;
};

/// Raw device memory, which the engine pools (memory.hpp).
class DeviceMemory {
 public:
  virtual ~DeviceMemory() = default;
  /// Aligned to 256 bytes. Null when memory has run out.
  virtual void* allocate(std::size_t bytes) = 0;
  /// Queued work may still be using it.
  virtual void release(void* address) noexcept = 0;
  virtual std::size_t capacity() = 0;
  /// `host` may be reused on return.
  virtual void upload(void* device, const void* host, std::size_t bytes) = 0;
  /// Waits for the data.
  virtual void download(void* host, const void* device, std::size_t bytes) = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  /// Holds back the work that is queued from now on. The host does not wait.
  virtual void wait_for(Fence /*fence*/) noexcept {}
};

/// `factory` runs at the first use of an array, and again at the next if it throws.
void set_backend_factory(std::unique_ptr<Backend> (*factory)());
Backend& backend();

}  // namespace fumo
