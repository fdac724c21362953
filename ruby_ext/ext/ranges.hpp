// Ranges and arithmetic sequences, taken apart without calling Ruby code.
#pragma once

#include <optional>

#include "ruby_ext/ext/boundary.hpp"

namespace fumo::ruby {

using RangeParts = rb_arithmetic_sequence_components_t;

/// Nothing for any other object.
inline std::optional<RangeParts> range_parts(VALUE object) {
  if (RB_SPECIAL_CONST_P(object)) return std::nullopt;
  RangeParts parts{.begin = Qnil, .end = Qnil, .step = INT2FIX(1), .exclude_end = 0};
  if (RBASIC_CLASS(object) == rb_cRange) {
    rb_range_values(object, &parts.begin, &parts.end, &parts.exclude_end);
    return parts;
  }
  static const VALUE sequence_class = rb_path2class("Enumerator::ArithmeticSequence");
  if (!RTEST(rb_obj_is_kind_of(object, rb_cRange)) && rb_obj_class(object) != sequence_class) return std::nullopt;
  rb_arithmetic_sequence_extract(object, &parts);
  return parts;
}

}  // namespace fumo::ruby
