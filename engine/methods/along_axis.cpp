#include "engine/methods/along_axis.hpp"

#include <format>

#include "engine/lock.hpp"
#include "engine/methods/extremes.hpp"
#include "engine/methods/support.hpp"
#include "engine/operations/indexing.hpp"

namespace fumo {
namespace {

using namespace methods;

Number whole(std::int64_t value) { return Number::from_int(DType::Int64, value); }

Dims with_extent(Dims shape, int axis, std::int64_t extent) {
  shape[axis] = extent;
  return shape;
}

/// As Int64, and from the start.
Array checked_places(const Array& places, std::int64_t extent, int axis) {
  if (!all_within(places, {-extent, extent - 1})) {
    fail(ErrorKind::Index, std::format("an index is out of range for axis {}, whose size is {}", axis, extent));
  }
  Array wide = as_type(places, DType::Int64);
  if (known_bounds(places).low >= 0) return wide;
  return map(Op::Select, map(Op::Lt, wide, whole(0)), map(Op::Add, wide, whole(extent)), wide);
}

/// In the broadcast shape of `places` and the lines of `array`.
Array addresses_of(const Array& array, const Array& places, int axis) {
  if (places.rank() != array.rank()) {
    fail(ErrorKind::Dimension,
         std::format("the indices have {} dimensions, but the array has {}", places.rank(), array.rank()));
  }
  const Array checked = checked_places(places, array.shape[axis], axis);
  if (is_separable(array)) {
    return map(Op::Add, shifts_along(array, axis, checked), slice(positions_array(array), axis, 0, 1));
  }
  const Array starts = iota(with_extent(array.shape, axis, 1), array.strides, array.offset);
  return map(Op::Add, map(Op::Mul, checked, whole(array.strides[axis])), starts);
}

/// The sum of the `values` for each of `size` positions, in a dtype that may be wider than theirs.
Array sums_at(const Array& positions, const Array& values, std::int64_t size) {
  if (is_complex(values.dtype)) {
    return map(Op::MakeComplex, sums_at(positions, map(Op::Real, values), size),
               sums_at(positions, map(Op::Imag, values), size));
  }
  const DType dtype = is_integer(values.dtype) ? DType::Int64 : accumulator_of(values.dtype);
  const std::array inputs{positions, in_shape(as_type(values, dtype), positions.shape)};
  return call(Routine::BinCount, 0, dtype, {size}, inputs);
}

}  // namespace

Array take_along_axis(const Array& array, const Array& places, int axis) {
  // No other thread may change the places between the check and their use.
  const Lock lock;
  const Array addresses = addresses_of(array, places, axis);
  return addresses.size() == 0 ? unallocated(array.dtype, addresses.shape)
                               : copy(view_at_shifted(array, addresses, false));
}

Array scatter_add(const Array& array, const Array& places, const Array& values, int axis) {
  const Lock lock;
  const Array base = copy(array);
  const Array spread =
      places.rank() == 1 ? in_shape(places, with_extent(Dims(array.rank(), 1), axis, places.size())) : places;
  const Array addresses = addresses_of(base, spread, axis);
  if (with_extent(addresses.shape, axis, array.shape[axis]) != array.shape) {
    fail(ErrorKind::Shape, std::format("indices of shape {} do not fit an array of shape {}", to_string(places.shape),
                                       to_string(array.shape)));
  }
  const Array terms = broadcast(values, addresses.shape);
  if (terms.size() == 0) return copy(base);
  const Array positions = in_shape(cast(addresses, position_type(array.size())), {terms.size()});
  const Array sums = in_shape(sums_at(positions, terms, array.size()), array.shape);
  return in_accumulator(base, [&](const Array& old) { return map(Op::Add, old, as_type(sums, old.dtype)); });
}

std::array<Array, 2> top_k(Op which, const Array& array, std::int64_t count, int axis) {
  if (count < 0 || count > array.shape[axis]) {
    fail(ErrorKind::Argument,
         std::format("k is {}, but must be from 0 to the axis's size, {}", count, array.shape[axis]));
  }
  const Dims shape = with_extent(array.shape, axis, count);
  if (element_count(shape) == 0) return {unallocated(array.dtype, shape), unallocated(DType::Int32, shape)};
  const Lock lock;
  const Array places = leading_places(which, array, count, axis);
  return {take_along_axis(array, places, axis), places};
}

}  // namespace fumo
