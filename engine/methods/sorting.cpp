#include "engine/methods/sorting.hpp"

#include "engine/methods/support.hpp"
#include "engine/methods/where.hpp"

namespace fumo {
namespace {

using namespace methods;

Array sort_rows(Routine routine, DType dtype, const Array& array, AxisSet axes) {
  const Array rows = to_rows(array, axes);
  return call(routine, 0, dtype, rows.shape, {&rows, 1});
}

/// Short integers are added as C adds them, in 32 bits.
Array midpoint(const Array& low, const Array& high) {
  const DType wide = is_integer(low.dtype) && size_of(low.dtype) < 4 ? DType::Int32 : accumulator_of(low.dtype);
  const Array both = map(Op::Add, as_type(low, wide), as_type(high, wide));
  return as_type(map(Op::Div, both, Number::from_int(wide, 2)), low.dtype);
}

Array middle_of_all(const Array& rows) {
  const std::int64_t length = rows.shape[1];
  const Array high = pick(rows, 1, length / 2);
  return length % 2 == 1 ? copy(high) : midpoint(pick(rows, 1, length / 2 - 1), high);
}

/// The middle of the numbers that precede each sorted row's NaNs.
Array middle_of_numbers(const Array& rows) {
  const Number one = Number::from_int(DType::Int64, 1);
  const Number two = Number::from_int(DType::Int64, 2);
  const Array count = count_of(map(Op::IsNan, rows), false, axis_bit(1));
  const Array starts = iota({rows.shape[0]}, {rows.strides[0]}, rows.offset);
  const auto at_half = [&](const Array& place) {
    return view_at(rows, map(Op::Add, starts, map(Op::Div, place, two)), true);
  };
  // Division truncates, so a row of NaN reads its first element.
  const Array low = at_half(map(Op::Sub, count, one));
  const Array high = at_half(count);
  return map(Op::Select, map(Op::Eq, map(Op::And, count, one), one), high, midpoint(low, high));
}

Array middle(const Array& rows, bool nan_wins) {
  if (!is_float(rows.dtype)) return middle_of_all(rows);
  if (!nan_wins) return middle_of_numbers(rows);
  const Array last = pick(rows, 1, rows.shape[1] - 1);
  return map(Op::Select, map(Op::IsNan, last), last, middle_of_all(rows));
}

}  // namespace

Array sorted(const Array& array, AxisSet axes) {
  return from_rows(sort_rows(Routine::Sort, array.dtype, array, axes), array.shape, axes);
}

Array sorting_places(const Array& array, AxisSet axes) {
  const Array places = sort_rows(Routine::ArgSort, position_type(array.size()), array, axes);
  return positions_among(places.shape[1], from_rows(places, array.shape, axes));
}

Array sorting_positions(const Array& array, AxisSet axes) {
  return flat_positions(sorting_places(array, axes), array.shape, axes);
}

Array median(const Array& array, const Along& along) {
  const Array rows = sort_rows(Routine::Sort, array.dtype, array, along.axes);
  return in_shape(middle(rows, along.nan), reduced_shape(array.shape, along.axes, along.keep_dims));
}

}  // namespace fumo
