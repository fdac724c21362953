// Making arrays, copying them and letting their data go.
#include "ruby_ext/ext/methods.hpp"
#include "ruby_ext/ext/nested.hpp"
#include "ruby_ext/ext/numbers.hpp"
#include "ruby_ext/ext/operands.hpp"
#include "ruby_ext/ext/scalar.hpp"

namespace fumo::ruby {
namespace {

VALUE instance_of(VALUE klass, Args args) {
  return protect([&] { return rb_class_new_instance(static_cast<int>(args.size()), args.data(), klass); });
}

/// Gives `self` another storage. Views of the old one raise from then on.
void replace_array(VALUE self, Array&& array) {
  auto& handle = *static_cast<Handle*>(RTYPEDDATA_DATA(self));
  if (handle.is_view()) fail(ErrorKind::Runtime, "cannot initialize a view");
  if (handle.array.storage || RB_OBJ_FROZEN(self)) deallocate(writable(self));
  handle.array = std::move(array);
  handle.marked_axes = 0;
}

/// Unlike `handle_of`, this makes no storage for an object that is about to get one.
DType dtype_of_new(VALUE self) {
  return is_array(self) ? static_cast<Handle*>(RTYPEDDATA_DATA(self))->array.dtype : array_of(self).dtype;
}

VALUE initialize(VALUE self, Args args) {
  replace_array(self, unallocated(dtype_of_new(self), to_shape(args)));
  return self;
}

VALUE initialize_copy(VALUE self, VALUE original) {
  if (self == original) return self;
  const DType dtype = dtype_of_new(self);
  const Handle& from = handle_of(original);
  check_castable(from, dtype);
  replace_array(self, cast(from.array, dtype));
  handle_of(self).byte_swapped = from.byte_swapped;
  return self;
}

VALUE copy_elements(VALUE self) { return deliver(*handle_of(self).space, copy(array_of(self)), {self}); }

VALUE allocate(VALUE self) {
  const Array& array = array_of(self);
  if (!is_allocated(array) && !handle_of(self).is_view()) assign(array, Number::from_int(array.dtype, 0));
  return self;
}

VALUE free_data(VALUE self) {
  const Handle& handle = handle_of(self);
  const bool frees = !handle.is_view() && is_allocated(writable(self)) && handle.array.size() > 0;
  if (frees) deallocate(handle.array);
  if (!handle.space->follows_cumo) return self;
  return frees ? Qtrue : Qfalse;
}

/// A subclass may have its own `initialize` or `fill`, so only a dtype's own class takes the short way.
template <int Value>
VALUE full(VALUE klass, Args args) {
  const auto [space, dtype] = find_array_class(klass);
  if (space == nullptr || space->class_of(dtype) != klass)
    return send(instance_of(klass, args), "fill", {INT2FIX(Value)});
  return wrap(*space, filled(Number::from_int(dtype, Value), to_shape(args)));
}

VALUE identity(VALUE klass, Args args) {
  if (args.empty()) fail(ErrorKind::Argument, "No argument");
  const std::array square{args[0], args[0]};
  return send(instance_of(klass, args.size() == 1 ? Args(square) : args), "eye");
}

VALUE step_between(VALUE first, VALUE last, VALUE count) {
  const VALUE gaps = DBL2NUM(to_double(count) - 1);
  return send(send(last, "-", {first}), "/", {gaps});
}

VALUE linspace(VALUE klass, Args args) {
  check_arity(args, 2, 3);
  const VALUE count = args.size() == 3 ? args[2] : INT2FIX(100);
  const VALUE step = step_between(args[0], args[1], count);
  return send(instance_of(klass, {&count, 1}), "seq", {args[0], step});
}

VALUE logspace(VALUE klass, Args args) {
  check_arity(args, 2, 4);
  const VALUE count = optional_argument(args, 2) == Qnil ? INT2FIX(50) : args[2];
  const VALUE base = optional_argument(args, 3) == Qnil ? DBL2NUM(10) : args[3];
  const VALUE step = step_between(args[0], args[1], count);
  return send(instance_of(klass, {&count, 1}), "logseq", {args[0], step, base});
}

VALUE cast_object(VALUE klass, VALUE object) {
  const auto [space, dtype] = array_class(klass);
  if (rb_obj_class(object) == space->class_of(dtype)) return object;
  Array array = to_array(object, dtype);
  const bool shared = is_scalar(object) || (is_array(object) && array_of(object).dtype == dtype);
  return wrap(*space, shared ? copy(array) : std::move(array));
}

VALUE list_of(Args items) { return rb_ary_new_from_values(static_cast<long>(items.size()), items.data()); }

VALUE cast_items(VALUE klass, Args items) { return cast_object(klass, list_of(items)); }

VALUE cast_to(VALUE self, VALUE klass) { return send(klass, "cast", {self}); }

VALUE coerce_cast(VALUE /*self*/, VALUE /*klass*/) { return Qnil; }

VALUE array_type(VALUE klass, VALUE object) {
  const Namespace& space = namespace_of(klass);
  if (is_array(object) || is_robject(object)) return rb_obj_class(object);
  const Survey found = survey_any(object, space);
  if (found.needs_robject) return space.robject;
  return found.dtype ? space.class_of(*found.dtype) : Qnil;
}

VALUE array_shape(VALUE /*klass*/, VALUE object) {
  return RB_TYPE_P(object, T_ARRAY) ? to_ruby(survey(object).shape) : rb_ary_new();
}

VALUE class_for(VALUE klass, VALUE object) {
  const VALUE found = array_type(klass, object);
  if (found == Qnil) fail(ErrorKind::Cast, "cannot convert to NArray");
  return found;
}

VALUE infer_from_items(VALUE klass, Args items) {
  const VALUE list = list_of(items);
  return send(class_for(klass, list), "cast", {list});
}

VALUE new_like(VALUE klass, VALUE object) {
  Namespace& space = namespace_of(klass);
  if (klass == space.narray) klass = class_for(klass, object);
  const Dims shape = survey_any(object, space).shape;
  if (const ArrayClass found = find_array_class(klass); found.space != nullptr) {
    return wrap_as(klass, *found.space, unallocated(found.dtype, shape));
  }
  const VALUE extents = to_ruby(shape);
  return instance_of(klass, {&extents, 1});
}

VALUE coerce(VALUE self, VALUE other) {
  if (RB_FLONUM_P(other) && is_array(self) && is_float(array_of(self).dtype)) {
    const Handle& handle = handle_of(self);
    const auto make = [&] { return filled(to_number(other, handle.array.dtype), {}); };
    return rb_assoc_new(wrap_made(*handle.space, make), self);
  }
  const Namespace& space = namespace_of(self);
  const auto dtype = is_array(self) ? upcast_with(space, array_of(self).dtype, other) : std::nullopt;
  return rb_assoc_new(dtype ? cast_object(space.class_of(*dtype), other) : send(space.robject, "cast", {other}), self);
}

}  // namespace

void define_creation(Namespace& space) {
  define_singleton(space.narray, "zeros", method<full<0>>());
  define_singleton(space.narray, "ones", method<full<1>>());
  define_singleton(space.narray, "eye", method<identity>());
  define_singleton(space.narray, "linspace", method<linspace>());
  define_singleton(space.narray, "logspace", method<logspace>());
  define_singleton(space.narray, "[]", method<infer_from_items>());
  define_singleton(space.narray, "array_type", method<array_type>());
  define_singleton(space.narray, "array_shape", method<array_shape>());
  define_singleton(space.narray, "new_like", method<new_like>());
  define(space.narray, "initialize", method<initialize>());
  define(space.narray, "initialize_copy", method<initialize_copy>());
  define(space.narray, "copy", method<copy_elements>());
  define(space.narray, "free", method<free_data>());
  define(space.narray, "cast_to", method<cast_to>());
  define(space.narray, "coerce", method<coerce>());
  define_class_methods(space, {{kEveryKind, "cast", method<cast_object>()}, {kEveryKind, "[]", method<cast_items>()}});
  define_methods(space,
                 {{kEveryKind, "allocate", method<allocate>()}, {kEveryKind, "coerce_cast", method<coerce_cast>()}});
}

}  // namespace fumo::ruby
