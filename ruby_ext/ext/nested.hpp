// Nested Ruby Arrays, whose items are numbers, ranges, Arrays and arrays.
#pragma once

#include <optional>

#include "ruby_ext/ext/handle.hpp"

namespace fumo::ruby {

/// The shape that holds an Array, and the dtype that its contents ask for.
struct Survey {
  Dims shape;
  std::optional<DType> dtype;  ///< Nothing if every item is nil.
  bool needs_robject = false;
};

/// `space` settles the dtype where arrays of several meet.
Survey survey(VALUE list, const Namespace& space = fumo_namespace());
/// The same for an Array, a number or an array. Anything else is a type error.
Survey survey_any(VALUE object, const Namespace& space);

/// What `list` leaves out of `shape` is 0, and what it has beyond is dropped.
Array from_nested(VALUE list, DType dtype, const Dims& shape);
Array from_robject(VALUE robject, DType dtype);

/// Arrays nested to `shape`, which has as many elements as `array` and at least one axis.
VALUE to_nested(const Array& array, const Dims& shape);

}  // namespace fumo::ruby
