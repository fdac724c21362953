#include "engine/methods/cumulative.hpp"

#include <optional>

#include "engine/graph/storage.hpp"
#include "engine/methods/axes.hpp"
#include "engine/methods/support.hpp"

namespace fumo {
namespace {

using namespace methods;

/// A view that is spread thinner than this is cheaper to pack, which also computes no more of a recipe than it needs.
constexpr std::int64_t kMostSpread = 4;

/// `array` with its axes merged as far as strides allow, if a GPU's scan does well to read it where it lies.
std::optional<Array> as_strided_lines(const Array& array, AxisSet axes, AxisSet later) {
  if (kernel_place() == Place::Host || array.indexed() || array.size() <= 1) return std::nullopt;
  if (layout_of(array).span().size() > kMostSpread * array.size()) return std::nullopt;
  Array lines = array;
  lines.shape = lines.strides = {};
  int along = -1;
  int previous = -1;
  for (int axis = 0; axis < array.rank(); ++axis) {
    const std::int64_t extent = array.shape[axis];
    if (extent == 1) continue;
    const auto is_with_previous = [&](AxisSet set) { return has_axis(set, axis) == has_axis(set, previous); };
    if (previous >= 0 && is_with_previous(axes) && is_with_previous(later) &&
        lines.strides.back() == extent * array.strides[axis]) {
      lines.shape[lines.rank() - 1] *= extent;
      lines.strides[lines.rank() - 1] = array.strides[axis];
    } else {
      if (has_axis(axes, axis) && std::exchange(along, lines.rank()) >= 0) return std::nullopt;
      lines.shape.push_back(extent);
      lines.strides.push_back(array.strides[axis]);
    }
    previous = axis;
  }
  // A tile has two axes, and they must include the fastest of the input and of the output.
  const int fastest = fastest_axis(lines.shape, lines.strides);
  const int last = lines.rank() - 1;
  const bool tiles = along == last || fastest == along || fastest == last;
  if (along < 0 || lines.rank() > kMostScanAxes || !tiles) return std::nullopt;
  return lines;
}

/// Scans `array` where it lies if `axes` are neighbours, and as rows otherwise.
Array scan(Op combine, const Array& array, AxisSet axes) {
  // The host converts halves faster in passes of their own.
  if (is_half(array.dtype) && combine == Op::Add && kernel_place() == Place::Host) {
    return cast(scan(combine, widened(array), axes), array.dtype);
  }
  const AxisSet from_first = axes | (~axes + 1);
  const AxisSet later = from_first & ~axes & all_axes(array.rank());
  const AxisSet first_later = later & (~later + 1);
  if (later != 0 && first_later < axes) {
    return from_rows(scan(combine, to_rows(array, axes), axis_bit(1)), array.shape, axes);
  }
  const Dims shape{row_length(array.shape, ~from_first), row_length(array.shape, axes), row_length(array.shape, later)};
  const std::optional<Array> lines = as_strided_lines(array, axes, later);
  const Array input = lines ? *lines : in_shape(array.contiguous() ? array : copy(array), shape);
  return in_shape(call(Routine::Scan, static_cast<std::int64_t>(combine), array.dtype, shape, {&input, 1}),
                  array.shape);
}

}  // namespace

Array cumulative(Op combine, const Array& array, AxisSet axes, bool skip_nan) {
  if (!skip_nan || !may_hold_nan(array.dtype)) return scan(combine, array, axes);
  // Adding -0.0 changes nothing, not even another -0.0.
  const Number neutral =
      combine == Op::Add ? Number::from_double(array.dtype, -0.0, -0.0) : identity_of(combine, array.dtype);
  const Array places = places_in_row(array.shape, axes);
  const Number nowhere = Number::from_int(DType::Int64, row_length(array.shape, axes));
  const Array first_number = reduce(Op::Min, map(Op::Select, map(Op::IsNan, array), nowhere, places), axes, true);
  return map(Op::Select, map(Op::Lt, places, first_number), array, scan(combine, replace_nan(array, neutral), axes));
}

}  // namespace fumo
