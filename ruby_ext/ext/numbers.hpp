// Ruby's numbers to the engine's and back, by Numo's rules.
#pragma once

#include <cstdint>

#include "engine/operations.hpp"
#include "ruby_ext/ext/boundary.hpp"

namespace fumo::ruby {

/// These may run Ruby code, and raise what `NUM2LL` and `NUM2DBL` do.
std::int64_t convert_to_int64(VALUE value);
double to_double(VALUE value);
inline std::int64_t to_int64(VALUE value) { return RB_FIXNUM_P(value) ? RB_FIX2LONG(value) : convert_to_int64(value); }
/// A range error past 32 bits.
int to_int32(VALUE value);
/// Extents given one by one or as one Array.
Dims to_shape(Args extents);

/// The Integers that convert to an integer dtype without a range error. Those that it cannot hold wrap.
Bounds accepted_integers(DType dtype);
/// An element of `dtype`. A Scalar or a zero-dimensional array is read.
Number to_number(VALUE value, DType dtype);
/// Makes an Integer, Float or Complex of an element in memory.
using ElementReader = VALUE (*)(const void* element);
ElementReader element_reader(DType dtype);
inline VALUE to_ruby(DType dtype, const void* element) { return element_reader(dtype)(element); }
inline VALUE to_ruby(const Number& number) { return to_ruby(number.dtype, number.bytes.data()); }
VALUE to_ruby(const Dims& dims);

}  // namespace fumo::ruby
