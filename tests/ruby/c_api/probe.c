/* An extension written against Numo's C API, for c_api_test.rb. */
#include <numo/narray.h>
#include <numo/template.h>
#include <ruby.h>

static VALUE describe(VALUE self, VALUE array) {
  narray_t* narray;
  GetNArray(array, narray);
  VALUE shape = rb_ary_new();
  for (int axis = 0; axis < NA_NDIM(narray); ++axis) rb_ary_push(shape, SIZET2NUM(NA_SHAPE(narray)[axis]));
  return rb_ary_new_from_args(3, shape, SIZET2NUM(RNARRAY_SIZE(array)), nary_check_contiguous(array));
}

/* Addresses go to Ruby and back, so that a test can keep one for as long as it likes. */
static VALUE read_address(VALUE self, VALUE array) {
  return SIZET2NUM((size_t)na_get_pointer_for_read(array) + na_get_offset(array));
}
static VALUE write_address(VALUE self, VALUE array) {
  return SIZET2NUM((size_t)na_get_pointer_for_read_write(array) + na_get_offset(array));
}
static VALUE peek(VALUE self, VALUE address, VALUE at) { return DBL2NUM(((double*)NUM2SIZET(address))[NUM2LONG(at)]); }
static VALUE poke(VALUE self, VALUE address, VALUE at, VALUE value) {
  ((double*)NUM2SIZET(address))[NUM2LONG(at)] = NUM2DBL(value);
  return Qnil;
}
static VALUE poke_int64(VALUE self, VALUE address, VALUE at, VALUE value) {
  ((int64_t*)NUM2SIZET(address))[NUM2LONG(at)] = NUM2INT64(value);
  return Qnil;
}

static VALUE turns(VALUE self, VALUE count) {
  size_t shape[] = {NUM2SIZET(count)};
  VALUE array = rb_narray_new(numo_cDComplex, 1, shape);
  dcomplex* elements = (dcomplex*)na_get_pointer_for_write(array);
  for (size_t i = 0; i < shape[0]; ++i) {
    REAL(elements[i]) = i;
    IMAG(elements[i]) = -1;
  }
  return array;
}

static VALUE like(VALUE self, VALUE array) { return nary_store(nary_s_new_like(numo_cInt32, array), nary_dup(array)); }

static void row_products(na_loop_t* const loop) {
  const double* first = (double*)NDL_PTR(loop, 0);
  const double* second = (double*)NDL_PTR(loop, 1);
  double* sum = (double*)NDL_PTR(loop, 2);
  int32_t* ends = (int32_t*)NDL_PTR(loop, 3);
  const size_t length = NDL_SHAPE(loop, 0)[0];
  for (size_t i = 0; i < length; ++i) *sum += first[i] * second[i] * *(double*)loop->opt_ptr;
  ends[0] = first[0];
  ends[1] = second[length - 1];
}
static VALUE dots(VALUE self, VALUE first, VALUE second, VALUE start) {
  size_t pair[] = {2};
  double scale = 2;
  ndfunc_arg_in_t inputs[] = {{numo_cDFloat, 1}, {numo_cDFloat, 1}, {sym_init, 0}};
  ndfunc_arg_out_t outputs[] = {{INT2FIX(0), 0}, {numo_cInt32, 1, pair}};
  ndfunc_t function = {row_products, NO_LOOP | NDF_EXTRACT, 3, 2, inputs, outputs};
  return na_ndloop3(&function, &scale, 3, first, second, start);
}

static void negate_row(na_loop_t* const loop) {
  double* row = (double*)NDL_PTR(loop, 0);
  for (size_t i = 0; i < NDL_SHAPE(loop, 0)[0]; ++i) row[i] = -row[i];
  if (rb_block_given_p()) rb_yield(Qnil);
}
static VALUE negate(VALUE self, VALUE array, VALUE declared) {
  ndfunc_arg_in_t inputs[] = {{RTEST(declared) ? OVERWRITE : numo_cDFloat, 1}};
  ndfunc_t function = {negate_row, NO_LOOP, 1, 0, inputs, NULL};
  return na_ndloop(&function, 1, array);
}

static void divide_run(na_loop_t* const loop) {
  char *left, *right, *out;
  ssize_t left_step, right_step, out_step;
  size_t count;
  INIT_COUNTER(loop, count);
  INIT_PTR(loop, 0, left, left_step);
  INIT_PTR(loop, 1, right, right_step);
  INIT_PTR(loop, 2, out, out_step);
  while (count-- > 0) {
    double x, y;
    GET_DATA_STRIDE(left, left_step, double, x);
    GET_DATA_STRIDE(right, right_step, double, y);
    if (y == 0) loop->err_type = rb_eZeroDivError;
    SET_DATA_STRIDE(out, out_step, double, x / y);
  }
}
static VALUE divide(VALUE self, VALUE left, VALUE right) {
  ndfunc_arg_in_t inputs[] = {{numo_cDFloat, 0}, {numo_cDFloat, 0}};
  ndfunc_arg_out_t outputs[] = {{numo_cDFloat, 0}};
  ndfunc_t function = {divide_run, STRIDE_LOOP, 2, 1, inputs, outputs};
  return na_ndloop2(&function, rb_assoc_new(left, right));
}

static void call_on_object(na_loop_t* const loop) {
  *(VALUE*)NDL_PTR(loop, 1) = rb_funcall(loop->option, rb_intern("call"), 1, *(VALUE*)NDL_PTR(loop, 0));
}
static VALUE map_objects(VALUE self, VALUE array, VALUE callable) {
  ndfunc_arg_in_t inputs[] = {{numo_cRObject, 0}, {sym_option}};
  ndfunc_arg_out_t outputs[] = {{numo_cRObject, 0}};
  ndfunc_t function = {call_on_object, NO_LOOP | NDF_EXTRACT, 2, 1, inputs, outputs};
  return na_ndloop(&function, 2, array, callable);
}

void Init_probe(void) {
  VALUE probe = rb_define_module("Probe");
  rb_define_const(probe, "NAMED", rb_ary_new_from_args(4, rb_mNumo, numo_cBit, numo_cUInt16, nary_eShapeError));
  rb_define_module_function(probe, "describe", describe, 1);
  rb_define_module_function(probe, "read_address", read_address, 1);
  rb_define_module_function(probe, "write_address", write_address, 1);
  rb_define_module_function(probe, "peek", peek, 2);
  rb_define_module_function(probe, "poke", poke, 3);
  rb_define_module_function(probe, "poke_int64", poke_int64, 3);
  rb_define_module_function(probe, "turns", turns, 1);
  rb_define_module_function(probe, "like", like, 1);
  rb_define_module_function(probe, "dots", dots, 3);
  rb_define_module_function(probe, "negate", negate, 2);
  rb_define_module_function(probe, "divide", divide, 2);
  rb_define_module_function(probe, "map_objects", map_objects, 2);
}
