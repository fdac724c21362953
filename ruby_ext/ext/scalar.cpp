#include "ruby_ext/ext/scalar.hpp"

#include <cmath>
#include <functional>

#include "ruby_ext/ext/methods.hpp"
#include "ruby_ext/ext/numbers.hpp"
#include "ruby_ext/ext/operands.hpp"

namespace fumo::ruby {
namespace {

VALUE scalar_class = Qnil;

// A known Scalar keeps its number in place of a data pointer, so that it costs one object and no more. A lazy one
// has a handle, whose `base` takes the number once it is read.

VALUE known_number(VALUE scalar) { return reinterpret_cast<VALUE>(RTYPEDDATA_DATA(scalar)); }
void mark_number(void* number) { rb_gc_mark(reinterpret_cast<VALUE>(number)); }
Handle& lazy_handle(VALUE scalar) { return *static_cast<Handle*>(RTYPEDDATA_DATA(scalar)); }

bool is_pending(VALUE object) {
  if (!has_data_type(object, kLazyScalarType) || lazy_handle(object).base != Qnil) return false;
  return !is_on_host(Array(lazy_handle(object).array));
}

bool is_real(NumberKind kind) { return kind == NumberKind::Integer || kind == NumberKind::Float; }

/// Whether Ruby would compute in double.
bool gives_float(VALUE first, VALUE second) {
  const NumberKind a = number_kind(first);
  const NumberKind b = number_kind(second);
  return is_real(a) && is_real(b) && (a == NumberKind::Float || b == NumberKind::Float);
}

/// Calls the running method as the number would answer it.
VALUE as_number(VALUE self, VALUE other) {
  if (is_array(other) || is_robject(other)) {
    return forward_to(rb_ary_entry(send(other, "coerce", {self}), 0), {&other, 1});
  }
  const VALUE argument = is_scalar(other) ? scalar_value(other) : other;
  return forward_to(scalar_value(self), {&argument, 1});
}

template <Op Operation, class Compute>
VALUE arithmetic(VALUE self, VALUE other) {
  if (!gives_float(self, other)) return as_number(self, other);
  if (is_pending(self) || is_pending(other)) {
    return make_scalar(map(Operation, Operand(self, DType::DFloat), Operand(other, DType::DFloat)));
  }
  return make_scalar(DBL2NUM(Compute{}(to_double(self), to_double(other))));
}

/// Ruby squares by multiplying. Other powers are the C library's, whose bits a device does not give.
VALUE scalar_power(VALUE self, VALUE exponent) {
  const bool squares = exponent == INT2FIX(2) && number_kind(self) == NumberKind::Float;
  return squares ? arithmetic<Op::Mul, std::multiplies<>>(self, self) : as_number(self, exponent);
}

template <Op Operation>
VALUE change_sign(VALUE self) {
  if (number_kind(self) != NumberKind::Float) return forward_to(scalar_value(self), {});
  if (is_pending(self)) return make_scalar(map(Operation, Operand(self, DType::DFloat)));
  return make_scalar(DBL2NUM(Operation == Op::Neg ? -to_double(self) : std::fabs(to_double(self))));
}

/// Whether a double holds it exactly.
bool fits_double(VALUE number) {
  constexpr std::int64_t kLargest = std::int64_t{1} << 53;
  return RB_FIXNUM_P(number) ? std::abs(RB_FIX2LONG(number)) <= kLargest : RB_FLOAT_TYPE_P(number);
}

template <class Compare>
VALUE compare(VALUE self, VALUE other) {
  const VALUE second = is_scalar(other) ? scalar_value(other) : other;
  if (!fits_double(second) || !fits_double(scalar_value(self))) return as_number(self, other);
  return Compare{}(to_double(self), to_double(second)) ? Qtrue : Qfalse;
}

VALUE equal(VALUE self, VALUE other) {
  return is_array(other) || is_robject(other) ? send(other, "==", {self}) : compare<std::equal_to<>>(self, other);
}

VALUE order(VALUE self, VALUE other) {
  return send(scalar_value(self), "<=>", {is_scalar(other) ? scalar_value(other) : other});
}

VALUE coerce_scalar(VALUE self, VALUE other) {
  if (is_scalar(other)) return rb_assoc_new(other, self);
  if (is_real(number_kind(other))) return rb_assoc_new(make_scalar(other), self);
  return rb_assoc_new(other, scalar_value(self));
}

VALUE to_float(VALUE self) {
  const VALUE value = scalar_value(self);
  return RB_FLOAT_TYPE_P(value) ? value : forward_to(value, {});
}

VALUE scalar_to_integer(VALUE self) {
  const VALUE value = scalar_value(self);
  return RB_INTEGER_TYPE_P(value) ? value : forward_to(value, {});
}

VALUE is_integer_scalar(VALUE self) { return number_kind(self) == NumberKind::Integer ? Qtrue : Qfalse; }
VALUE is_real_scalar(VALUE self) { return is_real(number_kind(self)) ? Qtrue : Qfalse; }

}  // namespace

const rb_data_type_t kKnownScalarType{
    .wrap_struct_name = "Fumo::Scalar",
    .function = {.dmark = mark_number, .dfree = nullptr, .dsize = nullptr, .dcompact = nullptr, .reserved{}},
    .parent = nullptr,
    .data = nullptr,
    .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED,
};

const rb_data_type_t kLazyScalarType{
    .wrap_struct_name = "Fumo::Scalar (lazy)",
    .function = {.dmark = mark_handle, .dfree = free_handle, .dsize = nullptr, .dcompact = move_handle, .reserved{}},
    .parent = nullptr,
    .data = nullptr,
    .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED,
};

VALUE make_scalar(VALUE number) {
  const VALUE scalar = rb_data_typed_object_wrap(scalar_class, reinterpret_cast<void*>(number), &kKnownScalarType);
  RB_OBJ_WRITTEN(scalar, Qundef, number);
  return scalar;
}

VALUE make_scalar(Array&& array) {
  if (is_on_host(array)) return make_scalar(to_ruby(read_element(array)));
  auto* handle = new Handle(fumo_namespace(), [&] { return std::move(array); });
  return rb_data_typed_object_wrap(scalar_class, handle, &kLazyScalarType);
}

VALUE scalar_value(VALUE scalar) {
  if (RTYPEDDATA_TYPE(scalar) == &kKnownScalarType) return known_number(scalar);
  Handle& handle = lazy_handle(scalar);
  if (handle.base == Qnil) {
    // A copy, because another thread may finish the same read while this one waits.
    const VALUE number = to_ruby(read_element(Array(handle.array)));
    RB_OBJ_WRITE(scalar, &handle.base, number);
    handle.array.storage = {};
  }
  return handle.base;
}

std::optional<Array> pending_value(VALUE scalar) {
  if (!is_pending(scalar) || lazy_handle(scalar).base != Qnil) return std::nullopt;
  return lazy_handle(scalar).array;
}

VALUE read_number(VALUE object) {
  if (is_scalar(object)) return scalar_value(object);
  if (!is_array(object)) return object;
  const Handle& handle = handle_of(object);
  return handle.array.rank() == 0 && handle.space->follows_cumo ? to_ruby(read_element(handle.array)) : object;
}

NumberKind number_kind_of_object(VALUE object) {
  if (RB_INTEGER_TYPE_P(object)) return NumberKind::Integer;
  if (RB_FLOAT_TYPE_P(object)) return NumberKind::Float;
  if (RB_TYPE_P(object, T_COMPLEX)) return NumberKind::Complex;
  if (is_array(object)) return NumberKind::None;
  if (has_data_type(object, kKnownScalarType)) return number_kind(known_number(object));
  if (has_data_type(object, kLazyScalarType)) {
    const DType dtype = lazy_handle(object).array.dtype;
    if (is_complex(dtype)) return NumberKind::Complex;
    return is_float(dtype) ? NumberKind::Float : NumberKind::Integer;
  }
  return RTEST(rb_obj_is_kind_of(object, rb_cNumeric)) ? NumberKind::OtherNumeric : NumberKind::None;
}

void define_scalar(VALUE fumo) {
  scalar_class = rb_define_class_under(fumo, "Scalar", rb_cNumeric);
  rb_gc_register_mark_object(scalar_class);
  rb_undef_alloc_func(scalar_class);
  define(scalar_class, "extract_cpu", method<scalar_value>());
  define(scalar_class, "coerce", method<coerce_scalar>());
  define(scalar_class, "+", method<arithmetic<Op::Add, std::plus<>>>());
  define(scalar_class, "-", method<arithmetic<Op::Sub, std::minus<>>>());
  define(scalar_class, "*", method<arithmetic<Op::Mul, std::multiplies<>>>());
  define(scalar_class, "/", method<arithmetic<Op::Div, std::divides<>>>());
  define(scalar_class, "**", method<scalar_power>());
  define(scalar_class, "-@", method<change_sign<Op::Neg>>());
  define(scalar_class, "abs", method<change_sign<Op::Abs>>());
  define(scalar_class, "<", method<compare<std::less<>>>());
  define(scalar_class, "<=", method<compare<std::less_equal<>>>());
  define(scalar_class, ">", method<compare<std::greater<>>>());
  define(scalar_class, ">=", method<compare<std::greater_equal<>>>());
  define(scalar_class, "==", method<equal>());
  define(scalar_class, "<=>", method<order>());
  define(scalar_class, "to_f", method<to_float>());
  define(scalar_class, "to_i to_int", method<scalar_to_integer>());
  define(scalar_class, "integer?", method<is_integer_scalar>());
  define(scalar_class, "real?", method<is_real_scalar>());
}

}  // namespace fumo::ruby
