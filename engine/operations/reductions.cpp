// Reductions and library calls.
#include <algorithm>
#include <ranges>

#include "engine/collection.hpp"
#include "engine/immediate.hpp"
#include "engine/operations/memory_order.hpp"
#include "engine/operations/reduced_shape.hpp"
#include "engine/record.hpp"

namespace fumo {
namespace {

// So few lie in the cache whichever way they are walked.
constexpr std::int64_t kFewPoints = 4096;

/// Whether the axis along which `strides` move fastest is a kept one.
bool is_across(const Dims& shape, const Dims& strides, AxisSet axes) {
  const int fastest = fastest_axis(shape, strides);
  return fastest >= 0 && !has_axis(axes, fastest);
}

Array reduce_in_order(Op combine, const Array& array, AxisSet axes, bool keep_dims, bool across) {
  if (is_half(array.dtype)) {
    return cast(reduce_in_order(combine, cast(array, DType::SFloat), axes, keep_dims, across), array.dtype);
  }
  const Dims kept = reduced_shape(array.shape, axes, true);
  const Dims shape = reduced_shape(array.shape, axes, keep_dims);
  if (array.size() == 0) return filled(identity_of(combine, array.dtype), shape);
  if (kept == array.shape) return reshape(map(combine, identity_of(combine, array.dtype), array), shape);

  const Operation operation;
  NodeRef node = try_reduce(combine, array, axes, kept, across);
  if (!node) {
    node = start_recipe(NodeKind::Reduce, array.dtype, kept, std::array{source_of(array, array.shape)});
    node->op = combine;
    node->option = static_cast<std::int64_t>(axes & all_axes(array.rank()));
    node->across = across;
    node = finish_recipe(std::move(node));
  }
  return make_array(array.dtype, shape, std::move(node));
}

/// Gives axes of length 1 the strides that a library expects of them.
Array tidy(Array array) {
  if (array.contiguous()) array.strides = row_major_strides(array.shape);
  return array;
}

/// Those of `axes` along which the array moves: as they come, and from the longest stride to the shortest.
std::array<Dims, 2> moving_axes(const Array& array, AxisSet axes) {
  Dims moving;
  for (int axis = 0; axis < array.rank(); ++axis) {
    if (has_axis(axes, axis) && array.shape[axis] > 1 && array.strides[axis] != 0) moving.push_back(axis);
  }
  Dims sorted = moving;
  std::ranges::sort(
      sorted, {}, [&](std::int64_t axis) { return std::pair(-std::abs(array.strides[static_cast<int>(axis)]), axis); });
  return {moving, sorted};
}

Array with_axes_moved(const Array& array, const Dims& sources, const Dims& places) {
  Array moved = array;
  for (const auto [from, to] : std::views::zip(sources, places)) {
    moved.shape[static_cast<int>(to)] = array.shape[static_cast<int>(from)];
    moved.strides[static_cast<int>(to)] = array.strides[static_cast<int>(from)];
  }
  return moved;
}

bool has_any_order(const Array& array) { return array.indexed() || array.size() <= kFewPoints || array.contiguous(); }

}  // namespace

Array in_memory_order(const Array& array, AxisSet axes) {
  if (has_any_order(array)) return array;
  const auto [moving, sorted] = moving_axes(array, axes);
  return with_axes_moved(array, sorted, moving);
}

Array reduce(Op combine, const Array& array, AxisSet axes, bool keep_dims) {
  const Array walked = in_memory_order(array, axes);
  const Dims strides = walked.indexed() ? row_major_strides(walked.shape) : walked.strides;
  const bool across = is_across(walked.shape, strides, axes);
  if (across && !has_any_order(walked)) {
    // Neighbouring outputs must be neighbours in memory, so the result is computed transposed.
    if (const auto [kept, sorted] = moving_axes(walked, ~axes); !kept.empty() && kept.back() != sorted.back()) {
      const Array totals = reduce_in_order(combine, with_axes_moved(walked, sorted, kept), axes, true, true);
      return reshape(with_axes_moved(totals, kept, sorted), reduced_shape(array.shape, axes, keep_dims));
    }
  }
  return reduce_in_order(combine, walked, axes, keep_dims, across);
}

Array sum_of_products(const Array& a, const Array& b, AxisSet axes, bool keep_dims, bool unrounded) {
  const Operation operation;
  const bool halves = is_half(a.dtype);
  const Array product = halves ? map(Op::Mul, cast(a, DType::SFloat), cast(b, DType::SFloat)) : map(Op::Mul, a, b);
  const Array& larger = a.size() >= b.size() ? a : b;
  const Dims strides = larger.indexed() ? product.strides : broadcast_strides(larger, product.shape);
  Array sums = reduce_in_order(Op::Add, product, axes, keep_dims, is_across(product.shape, strides, axes));
  if (halves && !unrounded) return cast(sums, a.dtype);
  return sums;
}

Array call(Routine routine, std::int64_t option, DType dtype, const Dims& shape, std::span<const Array> inputs) {
  if (checked_count(shape) == 0) return unallocated(dtype, shape);
  const Operation operation;
  std::array<Array, 3> usable;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    check(inputs[i].size() != 0, "a library call has no empty input");
    usable[i] = routine == Routine::MatMul || routine == Routine::Scan || inputs[i].contiguous() ? tidy(inputs[i])
                                                                                                 : copy(inputs[i]);
  }
  if (NodeRef done = try_call(routine, option, dtype, shape, {usable.data(), inputs.size()})) return make_array(done);

  std::array<Source, 3> sources;
  for (std::size_t i = 0; i < inputs.size(); ++i) sources[i] = source_of(usable[i], usable[i].shape);
  NodeRef node = start_recipe(NodeKind::Call, dtype, shape, {sources.data(), inputs.size()});
  node->routine = routine;
  node->option = option;
  return make_array(finish_recipe(std::move(node)));
}

}  // namespace fumo
