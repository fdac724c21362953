// What an array tells of itself without reading an element, and its in-place mark.
#include "ruby_ext/ext/handle.hpp"
#include "ruby_ext/ext/methods.hpp"
#include "ruby_ext/ext/numbers.hpp"

namespace fumo::ruby {
namespace {

VALUE truth(bool value) { return value ? Qtrue : Qfalse; }

VALUE shape(VALUE self) { return to_ruby(array_of(self).shape); }
VALUE size(VALUE self) { return LL2NUM(array_of(self).size()); }
VALUE rank(VALUE self) { return INT2FIX(array_of(self).rank()); }
VALUE is_empty(VALUE self) { return truth(array_of(self).size() == 0); }

template <bool Value>
VALUE always(VALUE /*self*/) {
  return truth(Value);
}

VALUE is_contiguous(VALUE self) {
  const Handle& handle = handle_of(self);
  const Array& array = handle.array;
  if (!handle.is_view()) return Qtrue;
  if (!handle.lies_in_a_run()) return Qfalse;
  // Numo, unlike Cumo, minds the stride of an axis of length 1.
  return truth(handle.space->follows_cumo || array.size() == 0 || array.strides == row_major_strides(array.shape));
}

VALUE is_fortran_contiguous(VALUE self) {
  const Handle& handle = handle_of(self);
  if (!handle.is_view() || (handle.array.indexed() && !handle.lazy_offset)) return Qfalse;
  Dims shape = handle.array.shape;
  Dims strides = handle.array.strides;
  std::ranges::reverse(shape);
  std::ranges::reverse(strides);
  return truth(is_row_major(shape, strides));
}

template <bool Marked>
VALUE mark_inplace(VALUE self) {
  handle_of(self).inplace = Marked;
  return self;
}

VALUE inplace_view(VALUE self) { return mark_inplace<true>(wrap_view(self, Array(array_of(self)))); }
VALUE is_inplace(VALUE self) { return truth(handle_of(self).inplace); }

}  // namespace

void define_facts(Namespace& space) {
  define(space.narray, "shape", method<shape>());
  define(space.narray, "size length total", method<size>());
  define(space.narray, "ndim rank", method<rank>());
  define(space.narray, "empty?", method<is_empty>());
  define(space.narray, "contiguous?", method<is_contiguous>());
  define(space.narray, "fortran_contiguous?", method<is_fortran_contiguous>());
  define(space.narray, "row_major?", method<always<true>>());
  define(space.narray, "column_major?", method<always<false>>());
  define(space.narray, "inplace", method<inplace_view>());
  define(space.narray, "inplace?", method<is_inplace>());
  define(space.narray, "inplace!", method<mark_inplace<true>>());
  define(space.narray, "out_of_place! not_inplace!", method<mark_inplace<false>>());
}

}  // namespace fumo::ruby
