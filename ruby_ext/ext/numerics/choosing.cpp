// select, take_along_axis, scatter_add and top_k.
#include "engine/methods/along_axis.hpp"
#include "ruby_ext/ext/nested.hpp"
#include "ruby_ext/ext/numbers.hpp"
#include "ruby_ext/ext/numerics/along.hpp"
#include "ruby_ext/ext/numerics/numerics.hpp"
#include "ruby_ext/ext/operands.hpp"
#include "ruby_ext/ext/scalar.hpp"

namespace fumo::ruby {
namespace {

DType numeric_dtype(std::optional<DType> dtype, VALUE value) {
  if (!dtype)
    fail(ErrorKind::Type, "select chooses between numbers, which this " + class_name(value) + " is not made of");
  return *dtype;
}

/// The dtype that `NArray.cast` would give.
DType own_dtype(const Namespace& space, VALUE value) {
  if (is_array(value)) return array_of(value).dtype;
  if (is_scalar(value) && number_kind(value) == NumberKind::Float) return DType::DFloat;
  const Survey found = survey_any(plain_number(value), space);
  return numeric_dtype(found.needs_robject ? std::nullopt : found.dtype, value);
}

/// As for an operator, a Ruby number or Array adapts to an array beside it.
DType common_dtype(const Namespace& space, VALUE first, VALUE second) {
  if (is_array(first)) return numeric_dtype(upcast_with(space, array_of(first).dtype, second), second);
  if (is_array(second)) return common_dtype(space, second, first);
  return upcast(space, own_dtype(space, first), own_dtype(space, second));
}

/// `owner` is a namespace, its NArray, or the class of the result.
VALUE select_elements(VALUE owner, VALUE condition, VALUE then, VALUE otherwise) {
  Namespace& space = namespace_of(owner);
  const bool typed = owner != space.module && owner != space.narray;
  const DType dtype = typed ? array_class(owner).dtype : common_dtype(space, then, otherwise);
  const bool plain = condition == Qtrue || condition == Qfalse;
  const Operand mask = plain ? Operand(to_number(condition, DType::Bit)) : Operand(condition, DType::Bit);
  const Operand first(then, dtype);
  const Operand second(otherwise, dtype);
  return wrap(space, map(Op::Select, mask, first, second));
}

Array to_places(const Namespace& space, VALUE indices) {
  if (RB_TYPE_P(indices, T_ARRAY)) {
    const Survey found = survey(indices, space);
    if (found.dtype && is_integer(*found.dtype) && !found.needs_robject) return to_array(indices, DType::Int64);
  }
  if (!is_array(indices) || !is_integer(array_of(indices).dtype)) {
    fail(ErrorKind::Type, "indices must be an array of integers, which this " + class_name(indices) + " is not");
  }
  return array_of(indices);
}

VALUE take_along_axis_method(VALUE self, Args args) {
  const std::int64_t axis = take_axis(args, 1, -1);
  const Array places = to_places(space_of(self), args[0]);
  const Array array = snapshot(self);
  return wrap(space_of(self), take_along_axis(array, places, checked_axis(axis, array.rank())));
}

VALUE scatter_add_method(VALUE self, Args args) {
  const std::int64_t axis = take_axis(args, 2, 0);
  const Array places = to_places(space_of(self), args[0]);
  const Array values = to_array(args[1], array_of(self).dtype);
  const Updating updating({self});
  const Array array = snapshot(self);
  return deliver(space_of(self), scatter_add(array, places, values, checked_axis(axis, array.rank())), {self});
}

VALUE top_k_method(VALUE self, Args args) {
  static const std::array kNames{symbol("axis"), symbol("largest")};
  std::array<VALUE, 2> options{};
  take_keywords(args, kNames, options);
  const std::int64_t axis = given_axis(args, 1, options[0], -1);
  const std::int64_t count = to_int64(args[0]);
  const Array array = snapshot(self);
  auto [values, places] =
      top_k(options[1] == Qfalse ? Op::Min : Op::Max, array, count, checked_axis(axis, array.rank()));
  const VALUE first = wrap(space_of(self), std::move(values));
  return rb_assoc_new(first, wrap(space_of(self), std::move(places)));
}

}  // namespace

void define_choosing(Namespace& space) {
  for (const VALUE owner : {space.module, space.narray}) define_singleton(owner, "select", method<select_elements>());
  define_methods(space, {
                            {kEveryKind, "take_along_axis", method<take_along_axis_method>()},
                            {kNumeric, "scatter_add", method<scatter_add_method>()},
                            {kReals, "top_k", method<top_k_method>()},
                        });
}

}  // namespace fumo::ruby
