// Fumo::Scalar: a Numeric that stands for the number Numo would return, which may not have been computed yet.
#pragma once

#include <optional>

#include "ruby_ext/ext/handle.hpp"

namespace fumo::ruby {

extern const rb_data_type_t kKnownScalarType;
extern const rb_data_type_t kLazyScalarType;

inline bool is_scalar(VALUE object) {
  return has_data_type(object, kKnownScalarType) || has_data_type(object, kLazyScalarType);
}

/// `number` is an Integer, Float or Complex.
VALUE make_scalar(VALUE number);
/// `array` is zero-dimensional, and nothing else may write to it.
VALUE make_scalar(Array&& array);

/// The Integer, Float or Complex. Waits for it if it must.
VALUE scalar_value(VALUE scalar);
/// The Scalar as a zero-dimensional array, if reading it would compute or wait.
std::optional<Array> pending_value(VALUE scalar);

VALUE read_number(VALUE object);
/// The value of a Scalar, or of a zero-dimensional array where those stand for numbers. Anything else as it is.
inline VALUE plain_number(VALUE object) { return RB_TYPE_P(object, T_DATA) ? read_number(object) : object; }

/// What a Ruby number is, or a Scalar would be. It reads nothing.
enum class NumberKind : std::uint8_t { Integer, Float, Complex, OtherNumeric, None };
NumberKind number_kind_of_object(VALUE object);
inline NumberKind number_kind(VALUE object) {
  if (RB_FIXNUM_P(object)) return NumberKind::Integer;
  return RB_FLONUM_P(object) ? NumberKind::Float : number_kind_of_object(object);
}

}  // namespace fumo::ruby
