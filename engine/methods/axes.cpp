#include "engine/methods/axes.hpp"

#include "engine/methods/support.hpp"

namespace fumo::methods {
namespace {

/// Whether no other axis follows one of `axes`.
bool are_last(int rank, AxisSet axes) { return axes == 0 || (axes | (axes - 1)) == all_axes(rank); }

/// The other axes, then `axes`.
Dims row_order(int rank, AxisSet axes) {
  Dims order;
  for (const bool in_row : {false, true}) {
    for (int axis = 0; axis < rank; ++axis) {
      if (has_axis(axes, axis) == in_row) order.push_back(axis);
    }
  }
  return order;
}

/// How far from its row's start each place lies. Neighbouring axes count as one, so most calls never divide.
Array row_offsets(Array places, const Dims& shape, AxisSet axes) {
  const auto number = [dtype = places.dtype](std::int64_t value) { return Number::from_int(dtype, value); };
  const Dims strides = row_major_strides(shape);
  Array offsets;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if (!has_axis(axes, axis)) continue;
    const std::int64_t stride = strides[axis];
    std::int64_t extent = shape[axis];
    while (axis > 0 && has_axis(axes, axis - 1)) extent *= shape[--axis];

    Array step = places;
    if ((axes & all_axes(axis)) != 0) {
      step = map(Op::Rem, places, number(extent));
      places = map(Op::Div, places, number(extent));
    }
    if (stride != 1) step = map(Op::Mul, step, number(stride));
    offsets = offsets.storage ? map(Op::Add, offsets, step) : step;
  }
  return offsets.storage ? offsets : places;
}

}  // namespace

std::int64_t row_length(const Dims& shape, AxisSet axes) {
  std::int64_t length = 1;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (has_axis(axes, axis)) length *= shape[axis];
  }
  return length;
}

Array to_rows(const Array& array, AxisSet axes) {
  const Dims shape{row_length(array.shape, ~axes), row_length(array.shape, axes)};
  return in_shape(are_last(array.rank(), axes) ? array : permute(array, row_order(array.rank(), axes)), shape);
}

Array from_rows(const Array& rows, const Dims& shape, AxisSet axes) {
  const int rank = shape.size();
  if (are_last(rank, axes)) return in_shape(rows, shape);
  const Dims order = row_order(rank, axes);
  Dims moved(rank);
  Dims back(rank);
  for (int axis = 0; axis < rank; ++axis) {
    const int source = static_cast<int>(order[axis]);
    moved[axis] = shape[source];
    back[source] = axis;
  }
  return copy(permute(in_shape(rows, moved), back));
}

Array places_in_row(const Dims& shape, AxisSet axes) {
  const Dims row = reduced_shape(shape, ~axes, true);
  return iota(row, row_major_strides(row));
}

Array flat_positions(const Array& places, const Dims& shape, AxisSet axes) {
  if (axes == all_axes(shape.size())) return places;
  const std::int64_t size = element_count(shape);
  const DType dtype = position_type(size);
  const Array starts = as_type(iota(reduced_shape(shape, axes, true), row_major_strides(shape)), dtype);
  return positions_among(size, map(Op::Add, row_offsets(as_type(places, dtype), shape, axes), starts));
}

}  // namespace fumo::methods
