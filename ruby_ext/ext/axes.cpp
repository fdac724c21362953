#include "ruby_ext/ext/axes.hpp"

#include <format>

#include "ruby_ext/ext/numbers.hpp"
#include "ruby_ext/ext/ranges.hpp"
#include "ruby_ext/ext/scalar.hpp"

namespace fumo::ruby {
namespace {

/// Refuses whatever has a `to_int` of its own, which could reshape the array.
std::int64_t range_end(VALUE value, std::int64_t missing, int rank) {
  if (value == Qnil) return missing;
  if (number_kind(value) > NumberKind::Float) fail(ErrorKind::Type, "invalid axis of class " + class_name(value));
  const std::int64_t axis = to_int64(value);
  return axis < 0 ? axis + rank : axis;
}

AxisSet axes_in(const RangeParts& range, int rank) {
  const std::int64_t step = range_end(range.step, 1, 0);
  if (step == 0) fail_with(rb_eStandardError, "step must be non-zero");
  const std::int64_t first = range_end(range.begin, step > 0 ? 0 : rank - 1, rank);
  std::int64_t last = range_end(range.end, step > 0 ? rank - 1 : 0, rank);
  if (range.exclude_end != 0 && range.end != Qnil && last >= -1 && last <= rank) last += step > 0 ? -1 : 1;
  if (first < 0 || first >= rank || last < 0 || last >= rank) {
    fail(ErrorKind::Range, std::format("beg={},end={} is out of array size ({})", first, last, rank));
  }
  AxisSet axes = 0;
  const std::int64_t stride = std::clamp<std::int64_t>(step, -rank, rank);
  for (std::int64_t axis = first; step > 0 ? axis <= last : axis >= last; axis += stride) {
    axes |= axis_bit(static_cast<int>(axis));
  }
  return axes;
}

AxisSet axes_in(VALUE value, int rank) {
  value = plain_number(value);
  if (RB_FIXNUM_P(value)) return axis_bit(checked_axis(RB_FIX2LONG(value), rank));
  if (const auto range = range_parts(value)) return axes_in(*range, rank);
  fail(ErrorKind::Dimension, "invalid dimension argument " + class_name(value));
}

}  // namespace

Reduction parse_reduction(Args args, const Dims& shape, AxisSet marked_axes) {
  static const std::array kNames{symbol("axis"), symbol("keepdims"), symbol("nan")};
  std::array<VALUE, 3> options{};
  take_keywords(args, kNames, options);
  const auto [axis, keep_dims, nan] = options;
  if (RTEST(axis) && !args.empty()) {
    fail(ErrorKind::Argument, "cannot specify axis-arguments and axis-keyword simultaneously");
  }
  if (element_count(shape) == 0) fail(ErrorKind::Shape, "cannot reduce empty NArray");

  const int rank = shape.size();
  AxisSet axes = RTEST(axis) || !args.empty() ? 0 : marked_axes & all_axes(rank);
  for (const VALUE value : args) axes |= axes_in(value, rank);
  if (RB_TYPE_P(axis, T_ARRAY)) {
    for (long i = 0; i < RARRAY_LEN(axis); ++i) axes |= axes_in(RARRAY_AREF(axis, i), rank);
  } else if (RTEST(axis)) {
    axes = axes_in(axis, rank);
  }
  return {axes != 0 ? axes : all_axes(rank), RTEST(keep_dims), RTEST(nan)};
}

Reduction parse_reduction(VALUE self, Args args) {
  const Handle& handle = handle_of(self);
  return parse_reduction(args, handle.array.shape, handle.marked_axes);
}

int checked_axis(std::int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) {
    fail(ErrorKind::Dimension, std::format("invalid axis ({} for {}-dimension)", axis, rank));
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

void check_diagonal(std::int64_t offset, std::int64_t rows, std::int64_t columns) {
  if (offset >= 0 ? offset < columns : offset > -rows) return;
  fail(ErrorKind::Argument, std::format("invalid diagonal offset({}) for a matrix of {} by {}", offset, rows, columns));
}

}  // namespace fumo::ruby
