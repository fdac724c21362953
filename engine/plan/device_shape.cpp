#include "engine/plan/device_shape.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <set>

#include "engine/plan/order.hpp"
#include "engine/plan/values.hpp"

namespace fumo {
namespace {

// With less work than this, more threads do better than wider ones.
constexpr std::int64_t kWidePoints = 1 << 15;
// Past this cost a kernel is bound by arithmetic, and wider threads would only lengthen its compile.
constexpr int kWideCost = 400;
// On this many points such a map still gains from two a thread, which share the fetching of its scalars.
constexpr std::int64_t kPairedPoints = 1 << 20;
// Past this, one point's loads keep the memory busy, and more would take so many registers that few threads ran.
constexpr std::int64_t kWideBytes = 64;
constexpr int kMostPiecewiseLoads = 3;
// These bound the code of a reduction that is written out in full only to load ahead.
constexpr int kLightCost = 60;
constexpr int kMostLightRuns = 16;
constexpr int kMostLightLoads = 192;
constexpr int kBlockThreads = 256;
// A block takes at least this many neighbouring columns, which fill a memory sector.
constexpr int kSectorColumns = 8;
// Up to this length, a thread that reads a whole row still shares its sectors with its neighbours.
constexpr int kPrivateRow = 8;

class DeviceShaper {
 public:
  DeviceShaper(const LoopNest& loops, Kernel& kernel)
      : loops_(loops),
        kernel_(kernel),
        last_(static_cast<int>(loops.extents.size()) - 1),
        length_(product(Ints(loops.extents.begin() + kernel.outer_rank, loops.extents.end()))),
        may_widen_(product(loops.extents).hint() >= kWidePoints && loops.cost <= kWideCost) {}

  void run() {
    if (kernel_.tiled()) {
      shape_tiles();
    } else if (last_ < kernel_.outer_rank) {
      shape_map();
    } else if (loops_.order.across) {
      shape_columns();
    } else {
      shape_rows();
    }
  }

 private:
  [[nodiscard]] bool any_access(const auto& test) const {
    return std::ranges::any_of(loops_.code, [&](const Instr& instr) {
      return (instr.op == Op::Load || instr.op == Op::Store) && test(instr, loops_.accesses[instr.access]);
    });
  }

  void set_width(bool wide, int axis) {
    const Int& extent = loops_.extents[axis];
    kernel_.width = wide ? kDeviceWidth : 1;
    kernel_.even = !wide || (!extent.varies() && is_multiple(extent, kDeviceWidth));
  }

  void shape_tiles() {
    kernel_.threads = kernel_.tile.threads[0] * kernel_.tile.threads[1];
    kernel_.width = kDeviceWidth;
    kernel_.even = is_multiple(loops_.extents.back(), kDeviceWidth);
  }

  void shape_map() {
    const std::int64_t columns = loops_.extents.back().hint();
    kernel_.threads = kBlockThreads;
    if (loops_.cost > kWideCost && product(loops_.extents).hint() >= kPairedPoints) return flatten(2);
    const bool wide = may_widen_ && bytes_per_point() <= kWideBytes;
    if (wide && columns < 4 * kDeviceWidth && columns % kDeviceWidth != 0) return flatten(kDeviceWidth);
    set_width(wide, last_);
    if (!wide) return;
    if (const int axis = transposed_axis(); axis != kNoValue && fills_bands(axis)) kernel_.band_axis = axis;
    // Neighbours that are stored one at a time would each write part of a sector. Loaded so, they take four times as
    // long to come from the cache.
    const auto in_pieces = [&](Op op) {
      return std::ranges::count_if(loops_.code, [&](const Instr& instr) {
        if (instr.op != op) return false;
        const Affine& position = loops_.accesses[instr.access];
        const bool runs = op == Op::Store || std::abs(position.stride(last_).hint()) == 1;
        return runs && (instr.in[1] != kNoValue || !moves_whole_vectors(position, last_, kDeviceWidth));
      });
    };
    kernel_.spread = in_pieces(Op::Store) > 0 || in_pieces(Op::Load) > kMostPiecewiseLoads;
    if (kernel_.spread) kernel_.even = false;
  }

  void flatten(int width) {
    kernel_.flat = true;
    kernel_.width = width;
  }

  /// Counts each buffer that is read once.
  [[nodiscard]] std::int64_t bytes_per_point() const {
    std::set<std::int64_t> buffers;
    std::int64_t bytes = 0;
    for (const Instr& instr : loops_.code) {
      if (instr.op != Op::Load || loops_.accesses[instr.access].ignores(last_)) continue;
      if (buffers.insert(instr.data).second) bytes += size_of(instr.type);
    }
    return bytes;
  }

  /// An outer axis along which some access runs through memory, while it jumps along the last.
  [[nodiscard]] int transposed_axis() const {
    for (int axis = last_ - 1; axis >= 0; --axis) {
      const auto runs_along = [&](const Instr& /*instr*/, const Affine& position) {
        const std::int64_t step = std::abs(position.stride(axis).hint());
        return step != 0 && step <= 2 && std::abs(position.stride(last_).hint()) > step;
      };
      if (any_access(runs_along)) return axis;
    }
    // Where a gather runs is not known, but it is not along an axis that it jumps.
    const auto jumps = [&](const Instr& instr, const Affine& position) {
      return instr.op == Op::Load && instr.in[1] != kNoValue &&
             std::abs(position.stride(last_).hint()) > kSectorColumns;
    };
    return last_ > 0 && any_access(jumps) ? 0 : kNoValue;
  }

  /// Bands are padded with idle threads. In every replay those must be few enough to count in 31 bits.
  [[nodiscard]] bool fills_bands(int axis) const {
    const Int& rows = loops_.extents[axis];
    return at_most(4 * kDeviceWidth, loops_.extents.back()) && (!rows.varies() || at_most(kShortExtent + 1, rows));
  }

  void shape_columns() {
    const int axis = kernel_.outer_rank - 1;
    const bool counts_chunks = axis == 0 && loops_.order.chunk.hint() != 0;
    const bool wide = may_widen_ && !counts_chunks && is_multiple(loops_.extents[axis], kDeviceWidth);
    kernel_.width = wide ? kDeviceWidth : 1;
    kernel_.even = true;
    kernel_.threads = block_for(loops_.order.lanes * (kSectorColumns / kernel_.width));
    hold_rows(kDeviceMaxHeld / kDeviceWidth);
  }

  void shape_rows() {
    const auto& order = loops_.order;
    kernel_.threads = block_for(order.lanes);
    // A run must not straddle two rows.
    set_width(
        order.run == kDeviceWidth && (last_ == kernel_.outer_rank || is_multiple(loops_.extents.back(), kDeviceWidth)),
        last_);
    const auto streams = [&](const Instr& /*instr*/, const Affine& position) {
      return !position.ignores(kernel_.outer_rank - 1) && !position.ignores(last_);
    };
    if (!length_.varies() && length_.hint() > kPrivateRow && length_.hint() <= kSequentialPoints &&
        any_access(streams)) {
      kernel_.relay = static_cast<int>(std::bit_ceil<std::uint64_t>(divide_up(length_, order.run).hint()));
      kernel_.held = 1;
    } else {
      hold_rows(kDeviceMaxHeld / order.run);
    }
  }

  static int block_for(const Int& least) {
    int threads = kBlockThreads;
    while (threads < kMostBlockThreads && least > threads) threads *= 2;
    return threads;
  }

  [[nodiscard]] bool rereads() const {
    std::vector<bool> after_reduction;
    for (const Instr& instr : loops_.code) {
      const bool after = std::ranges::any_of(instr.in, [&](int in) { return in != kNoValue && after_reduction[in]; });
      const bool per_point =
          instr.op == Op::Reduce || (instr.op == Op::Store && !loops_.accesses[instr.access].ignores(last_));
      if (after && per_point) return true;
      after_reduction.push_back(after || instr.op == Op::Reduce);
    }
    return false;
  }

  /// Registers are worth holding a row in if something reads it after a reduction. So they are if the row is short
  /// and light, as a loop would wait for memory at each turn.
  void hold_rows(int most_runs) {
    const auto& order = loops_.order;
    const Int runs = divide_up(order.chunk.hint() == 0 ? length_ : order.chunk, order.lanes * order.run);
    if (runs.hint() > kDeviceMaxHeld) return;
    // Powers of two let lengths share kernels, and one that varies gets room to grow.
    auto held = static_cast<int>(std::bit_ceil<unsigned>(std::max<std::int64_t>(runs.hint(), runs.varies() ? 4 : 1)));
    if (rereads()) {
      if (!runs.varies()) held = static_cast<int>(runs.hint());
      if (held > most_runs) return;
    } else {
      const auto loads = std::ranges::count(loops_.code, Op::Load, &Instr::op) * std::max(kernel_.width, order.run);
      if (loops_.cost > kLightCost || held > kMostLightRuns || loads * held > kMostLightLoads) return;
    }
    if (at_most(runs, held)) kernel_.held = held;
  }

  const LoopNest& loops_;
  Kernel& kernel_;
  int last_;
  Int length_;
  bool may_widen_;
};

}  // namespace

void shape_for_device(const LoopNest& loops, Kernel& kernel) { DeviceShaper(loops, kernel).run(); }

bool moves_whole_vectors(const Affine& position, int axis, int width) {
  const Int step = position.stride(axis);
  bool whole = !step.varies() && step.hint() == 1 && is_multiple(position.offset, width);
  for (int other = 0; other < std::ssize(position.strides); ++other) {
    whole = whole && (other == axis || is_multiple(position.strides[other], width));
  }
  return whole;
}

}  // namespace fumo
