#include "jit/llvm/schedule.hpp"

#include <algorithm>

#include "engine/error.hpp"

namespace fumo::jit {
namespace {

// Tiles, in elements: long enough to hide a task's set-up; short enough that the lines of a transposed operand are
// still cached when the next task wants the rest of them; and one page of each row in a column sweep.
constexpr int kMapTile = 2048;
constexpr int kTransposedTile = 64;
constexpr int kColumnTile = 1024;
constexpr int kPeeledSize = 160;
// A long chain of dependent operations keeps the vector units busy only if several vectors go through it at once.
constexpr int kLongChain = 40;

bool is_short(const Arg& extent, std::int64_t limit) { return extent.fixed && extent.value < limit; }

int choose_vector_axis(const Kernel& kernel) {
  const int first = kernel.chunked() ? 1 : 0;
  check(first < kernel.outer_rank, "a chunked reduction with one lane has outputs to fill a vector");
  int best = kernel.outer_rank - 1;
  for (int axis = best - 1; axis >= first && is_short(kernel.extents[best], kHostLanes / 2); --axis) {
    if (!is_short(kernel.extents[axis], kernel.extents[best].value + 1)) best = axis;
  }
  return best;
}

/// An outer axis along which some access is contiguous although it jumps along the vector axis.
int find_transposed_axis(const Kernel& kernel, int vector_axis) {
  for (const Access& access : kernel.accesses) {
    for (int axis = 0; axis < kernel.outer_rank && !access.strides[vector_axis].fixed; ++axis) {
      if (access.strides[axis].is(1)) return axis;
    }
  }
  return -1;
}

bool sweeps_rows(const Kernel& kernel, const Dependence& dependence, int vector_axis) {
  std::int64_t points = 1;
  for (int axis = kernel.outer_rank; axis < kernel.rank(); ++axis)
    points *= is_short(kernel.extents[axis], 9) ? kernel.extents[axis].value : 9;
  const auto reductions = std::ranges::count(kernel.code, Op::Reduce, &Instr::op);
  if (points <= 8 || is_short(kernel.extents[vector_axis], 65) || reductions * kColumnTile * 8 > kHostStackBytes / 2)
    return false;
  for (std::size_t id = 0; id < kernel.code.size(); ++id) {
    const Instr& instr = kernel.code[id];
    if (instr.op != Op::Load || (dependence.axes[id] & kernel.reduced_axes()) == 0) continue;
    const auto& strides = kernel.accesses[instr.access].strides;
    if (strides[vector_axis].is(1) || (strides[vector_axis].is(2) && !strides.back().fixed)) return true;
  }
  return false;
}

int lanes_for_chain(const Kernel& kernel, int vector_axis) {
  const bool is_narrow = std::ranges::all_of(kernel.code, [](const Instr& instr) { return size_of(instr.type) <= 4; });
  const bool is_long = std::ssize(kernel.code) >= kLongChain && !is_short(kernel.extents[vector_axis], 32);
  return is_narrow && is_long ? 2 * kHostLanes : kHostLanes;
}

}  // namespace

Schedule choose_schedule(const Kernel& kernel, const Dependence& dependence) {
  Schedule schedule;
  schedule.peels_tail = std::ssize(kernel.code) <= kPeeledSize;
  schedule.fastest_axis = kernel.outer_rank - 1;
  if (kernel.reduces() && !kernel.order.lanes.is(1)) {
    schedule.style = Schedule::Style::Rows;
    schedule.vector_axis = kernel.rank() - 1;
    schedule.lanes = lanes_for_chain(kernel, schedule.vector_axis);
    return schedule;
  }
  const int axis = choose_vector_axis(kernel);
  schedule.vector_axis = axis;
  if (kernel.reduces() && sweeps_rows(kernel, dependence, axis)) {
    schedule.style = Schedule::Style::Columns;
    schedule.tasks = {axis, kColumnTile};
    return schedule;
  }
  if (!kernel.reduces()) schedule.lanes = lanes_for_chain(kernel, axis);
  schedule.tasks = {axis, kernel.reduces() ? 4 * kHostLanes : kMapTile};
  if (const int transposed = find_transposed_axis(kernel, axis); transposed >= 0) {
    schedule.fastest_axis = transposed;
    schedule.tasks.tile = kTransposedTile;
  }
  return schedule;
}

}  // namespace fumo::jit
