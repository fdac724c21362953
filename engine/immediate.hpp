// Work on a few host elements, done at once: a node, a plan and a launch would cost more than the work itself.
#pragma once

#include "engine/backend.hpp"
#include "engine/graph/storage.hpp"

namespace fumo {

/// Up to here operands stay in the nearest caches, and an operation takes less than its share of a flush would.
inline constexpr std::int64_t kHostImmediateLimit = 4096;

/// The most elements that an operation may have to be done at once. It is 0 if everything is to be lazy.
inline std::int64_t immediate_limit() {
  static const struct {
    bool on_device = kernel_place() == Place::Device;
    const Settings& current = settings();
  } kRun;
  if (kRun.on_device) return kRun.current.host_limit;
  return kRun.current.jit == JitChoice::Auto ? kHostImmediateLimit : 0;
}

/// Whether the elements can be had with no flush and no wait.
bool is_at_hand(const Array& array);
inline bool is_at_hand(Input input) { return input.array == nullptr || is_at_hand(*input.array); }

/// The row-major elements, broadcast to `shape`, of an input that is at hand. They are copied only if need be.
class HostElements {
 public:
  HostElements() = default;
  HostElements(Input input, const Dims& shape, bool may_repeat = false) { load(input, shape, may_repeat); }
  /// With `may_repeat`, an input whose elements are all one gives just that one.
  void load(Input input, const Dims& shape, bool may_repeat);

  [[nodiscard]] const char* data() const { return data_; }
  [[nodiscard]] bool repeated() const { return repeated_; }
  [[nodiscard]] bool copied() const { return static_cast<bool>(copy_); }

 private:
  const char* data_ = nullptr;
  bool repeated_ = false;
  Buffer copy_;
};

// Each gives null if the work is too large, its inputs are not at hand, or the host would give other bits.
NodeRef try_map(Op op, DType dtype, const Dims& shape, std::span<const Input> inputs);
NodeRef try_iota(const Layout& layout);
NodeRef try_reduce(Op combine, const Array& array, AxisSet axes, const Dims& shape, bool across);
NodeRef try_call(Routine routine, std::int64_t option, DType dtype, const Dims& shape, std::span<const Array> inputs);

}  // namespace fumo
