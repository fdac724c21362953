// The C API's functions on one array: its memory, and making another.
#include "engine/foreign.hpp"
#include "engine/operations.hpp"
#include "ruby_ext/ext/c_api/entry.hpp"
#include "ruby_ext/ext/numbers.hpp"

namespace fumo::ruby {

const Array& array_for_c(VALUE object) {
  if (is_robject(object)) fail(ErrorKind::Type, "C code reaches the objects of an RObject only through na_ndloop");
  const Array& array = array_of(object);
  if (array.dtype == DType::Bit) fail(ErrorKind::Type, "C code cannot reach the elements of a Bit; cast it to UInt8");
  return array;
}

void check_access(VALUE object, bool reads, bool writes) {
  if (writes) writable(object);
  if (reads && !is_allocated(array_of(object))) fail(ErrorKind::Runtime, "cannot read unallocated NArray");
}

Handle& shape_holder(VALUE object) { return handle_of(is_robject(object) ? send(object, "positions") : object); }

Dims shape_from_c(int rank, const std::size_t* extents) {
  if (rank < 0) fail(ErrorKind::Dimension, "negative number of dimensions");
  Dims shape;
  for (int axis = 0; axis < rank; ++axis) shape.push_back(static_cast<std::int64_t>(extents[axis]));
  checked_count(shape);
  return shape;
}

VALUE new_array(VALUE klass, const Dims& shape) {
  const ArrayClass found = find_array_class(klass);
  if (found.space != nullptr) return wrap_as(klass, *found.space, unallocated(found.dtype, shape));
  return send(klass, "new", {to_ruby(shape)});
}

namespace {

char* pinned_elements(VALUE object, bool reads, bool writes) {
  const Array& array = array_for_c(object);
  check_access(object, reads, writes);
  return static_cast<char*>(pin(array, writes ? Permission::Write : Permission::Read));
}

std::size_t first_element_offset(VALUE object) {
  const Array& array = array_for_c(object);
  const bool listed = array.indexed() && array.size() != 0;
  const Array positions{array.index, {}, array.shape, array.strides, array.offset, DType::Int64};
  return static_cast<std::size_t>((listed ? read_element(positions).to_int() : array.offset) * size_of(array.dtype));
}

}  // namespace
}  // namespace fumo::ruby

VALUE fumo_new(VALUE klass, int ndim, size_t* shape) {
  return fumo::ruby::called_from_c([&] { return fumo::ruby::new_array(klass, fumo::ruby::shape_from_c(ndim, shape)); });
}

VALUE fumo_new_like(VALUE klass, VALUE object) { return rb_funcallv(klass, rb_intern("new_like"), 1, &object); }
VALUE fumo_dup(VALUE array) { return rb_obj_dup(array); }
VALUE fumo_store(VALUE array, VALUE source) { return rb_funcallv(array, rb_intern("store"), 1, &source); }
VALUE fumo_check_contiguous(VALUE array) { return rb_funcallv(array, rb_intern("contiguous?"), 0, nullptr); }

VALUE fumo_upcast(VALUE first_class, VALUE second_class) {
  return rb_funcallv(first_class, rb_intern("upcast"), 1, &second_class);
}

unsigned int fumo_element_stride(VALUE array) {
  return NUM2UINT(rb_const_get(rb_obj_class(array), rb_intern("CONTIGUOUS_STRIDE")));
}

char* fumo_get_pointer_for_read(VALUE array) {
  return fumo::ruby::called_from_c([&] { return fumo::ruby::pinned_elements(array, true, false); });
}

char* fumo_get_pointer_for_write(VALUE array) {
  return fumo::ruby::called_from_c([&] { return fumo::ruby::pinned_elements(array, false, true); });
}

char* fumo_get_pointer_for_read_write(VALUE array) {
  return fumo::ruby::called_from_c([&] { return fumo::ruby::pinned_elements(array, true, true); });
}

size_t fumo_get_offset(VALUE array) {
  return fumo::ruby::called_from_c([&] { return fumo::ruby::first_element_offset(array); });
}
