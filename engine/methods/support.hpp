// Small steps that several methods share.
#pragma once

#include <cstdint>
#include <limits>

#include "engine/operations.hpp"

namespace fumo::methods {

/// `array` itself if it has `dtype`, so the result is for reading only.
inline Array as_type(const Array& array, DType dtype) { return array.dtype == dtype ? array : cast(array, dtype); }

/// A half in single precision, and anything else as it is. For reading only.
inline Array widened(const Array& array) { return as_type(array, accumulator_of(array.dtype)); }

/// What `function` makes of `array`, except that a half is widened before it and rounded once after it.
template <class Function>
Array in_accumulator(const Array& array, const Function& function) {
  if (!is_half(array.dtype)) return function(array);
  return cast(function(widened(array)), array.dtype);
}

inline bool may_hold_nan(DType dtype) { return is_float(dtype) || is_complex(dtype); }

inline Number not_a_number(DType dtype) { return Number::from_double(dtype, std::numeric_limits<double>::quiet_NaN()); }

inline Number number_like(const Array& array, double value) { return Number::from_double(array.dtype, value); }

inline Array times(const Array& array, double factor) { return map(Op::Mul, array, number_like(array, factor)); }

inline Array replace_nan(const Array& array, const Number& value) {
  return map(Op::Select, map(Op::IsNan, array), value, array);
}

/// The narrower of Int32 and Int64 that holds every position among `count`, and `count` itself.
inline DType position_type(std::int64_t count) {
  return count <= std::numeric_limits<std::int32_t>::max() ? DType::Int32 : DType::Int64;
}

/// A new array, now known to hold positions among `count`.
inline Array positions_among(std::int64_t count, Array positions) {
  assume_bounds(positions, {0, count - 1});
  return positions;
}

/// `array`'s elements in another shape, copied only if strides cannot say that. For a new array, or for reading.
inline Array in_shape(Array array, const Dims& shape) {
  if (array.shape == shape || restride(array, shape)) return array;
  return reshape(array, shape);
}

}  // namespace fumo::methods
