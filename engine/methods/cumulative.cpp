#include "engine/methods/cumulative.hpp"

#include "engine/methods/axes.hpp"
#include "engine/methods/support.hpp"

namespace fumo {
namespace {

using namespace methods;

/// Scans `array` where it lies if `axes` are neighbours, and as rows otherwise.
Array scan(Op combine, const Array& array, AxisSet axes) {
  if (is_half(array.dtype) && combine == Op::Add) return cast(scan(combine, widened(array), axes), array.dtype);
  const AxisSet from_first = axes | (~axes + 1);
  const AxisSet later = from_first & ~axes & all_axes(array.rank());
  const AxisSet first_later = later & (~later + 1);
  if (later != 0 && first_later < axes) {
    return from_rows(scan(combine, to_rows(array, axes), axis_bit(1)), array.shape, axes);
  }
  const Dims shape{row_length(array.shape, ~from_first), row_length(array.shape, axes), row_length(array.shape, later)};
  const Array input = in_shape(array, shape);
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
