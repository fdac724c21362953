// Reading and writing through subscripts, and store.
#include <format>

#include "ruby_ext/ext/methods.hpp"
#include "ruby_ext/ext/nested.hpp"
#include "ruby_ext/ext/numbers.hpp"
#include "ruby_ext/ext/operands.hpp"
#include "ruby_ext/ext/scalar.hpp"
#include "ruby_ext/ext/selection.hpp"

namespace fumo::ruby {
namespace {

/// A program that takes more elements of one array than this is walking over it. Computing the array once then
/// costs less than a flush for each element.
constexpr int kMostLazyElements = 16;

bool are_fixnums(Args args) {
  VALUE tags = RUBY_FIXNUM_FLAG;
  for (const VALUE value : args) tags &= value;
  return tags != 0;
}

bool is_sole_mask(Args args) { return args.size() == 1 && is_array(args[0]) && array_of(args[0]).dtype == DType::Bit; }

Array element_view(const Array& array, std::int64_t address) {
  return {array.storage, array.index, {}, {}, address, array.dtype};
}

/// The element at `address` of `array`, which is `self` or a view of it.
VALUE wrapped_element(VALUE self, const Array& array, std::int64_t address, ZeroDim form) {
  if (form == ZeroDim::Array) {
    if (!is_allocated(array)) fail(ErrorKind::Runtime, "cannot read unallocated NArray");
    return wrap_view(self, element_view(array, address));
  }
  std::uint8_t& taken = owner_of(self).lazy_elements;
  if (taken < kMostLazyElements && !is_on_host(array)) {
    ++taken;
    return make_scalar(copy(element_view(array, address)));
  }
  // Either way the array is at hand until it is next written, so there is no need to ask again.
  taken = kMostLazyElements;
  return make_scalar(to_ruby(read_element(array, address)));
}

VALUE element(VALUE self, const Array& array, std::int64_t address, ZeroDim form) {
  return form == ZeroDim::Number ? to_ruby(read_element(array, address)) : wrapped_element(self, array, address, form);
}

VALUE wrap_selection(VALUE self, Selection&& selection) {
  if (selection.detached) return wrap_as(rb_obj_class(self), *handle_of(self).space, copy(selection.view));
  const VALUE view = wrap_view(self, std::move(selection.view));
  Handle& handle = handle_of(view);
  handle.marked_axes = selection.marked_axes;
  handle.lazy_offset = handle.lazy_offset || selection.lazy_offset;
  return view;
}

VALUE masked(VALUE mask, VALUE target) {
  if (!is_array(target) && !is_robject(target)) target = send(handle_of(mask).space->narray, "cast", {target});
  if (is_robject(target)) return send(target, "[]", {mask});
  return wrap_view(target, select_masked(array_of(target), array_of(mask)));
}

[[gnu::noinline]] VALUE get_selected(VALUE self, Args args, ZeroDim form) {
  const Handle& handle = handle_of(self);
  if (is_sole_mask(args) && handle.array.size() > 0) return masked(args[0], self);
  const Subscripts subscripts(args, *handle.space, true);
  Selection selection = select(handle.array, subscripts, false);
  if (!subscripts.are_positions()) return wrap_selection(self, std::move(selection));
  const bool stays_lazy = form == ZeroDim::Scalar && subscripts.count(Subscript::Form::LazyPosition) > 0;
  return stays_lazy ? make_scalar(copy(selection.view)) : element(self, selection.view, selection.view.offset, form);
}

inline VALUE get_as(VALUE self, Args args, ZeroDim form) {
  if (!are_fixnums(args)) return get_selected(self, args, form);
  const Array& array = array_of(self);
  return element(self, array, element_address(array, args), form);
}

VALUE get(VALUE self, Args args) { return get_as(self, args, handle_of(self).space->zero_dim()); }
VALUE get_number(VALUE self, Args args) { return get_as(self, args, ZeroDim::Number); }

VALUE extract_as(VALUE self, ZeroDim form) {
  const Array& array = array_of(self);
  return array.rank() > 0 || form == ZeroDim::Array ? self : element(self, array, array.offset, form);
}

VALUE extract(VALUE self) { return extract_as(self, handle_of(self).space->zero_dim()); }
VALUE extract_number(VALUE self) { return extract_as(self, ZeroDim::Number); }

VALUE slice_view(VALUE self, Args args) {
  const Handle& handle = handle_of(self);
  if (is_sole_mask(args) && handle.array.size() > 0) return masked(args[0], self);
  const Subscripts subscripts(args, *handle.space, true);
  return wrap_selection(self, select(handle.array, subscripts, true));
}

VALUE at(VALUE self, Args args) {
  const Handle& handle = handle_of(self);
  const Subscripts subscripts(args, *handle.space, false);
  return wrap_view(self, select_points(handle.array, subscripts));
}

/// Numo broadcasts the target too, so along an axis on which it has one element it takes the value's last.
void store_array(const Array& target, const Array& value) {
  if (value.shape == target.shape) return assign(target, value);
  Array trimmed = value;
  while (trimmed.rank() > target.rank() && trimmed.shape[0] == 1) trimmed = pick(std::move(trimmed), 0, 0);
  for (int axis = 0, shift = target.rank() - trimmed.rank(); shift >= 0 && axis < trimmed.rank(); ++axis) {
    const std::int64_t extent = trimmed.shape[axis];
    if (target.shape[axis + shift] == 1 && extent > 1) trimmed = slice(std::move(trimmed), axis, extent - 1, 1);
  }
  assign(target, trimmed);
}

/// `target` is a view of `self`, in a copy that Ruby code cannot change.
void store_into(VALUE self, const Array& target, VALUE value) {
  owner_of(self).lazy_elements = 0;
  if (is_array(value)) {
    const Handle& source = handle_of(value);
    check_castable(source, target.dtype);
    check_writable(self, target);
    return store_array(target, source.array);
  }
  if (number_kind(value) != NumberKind::None) {
    const Operand operand(value, target.dtype);
    check_writable(self, target);
    return assign(target, operand);
  }
  if (!RB_TYPE_P(value, T_ARRAY) && !is_robject(value)) {
    fail(ErrorKind::Cast, std::format("unknown conversion from {} to {}", class_name(value), class_name(self)));
  }
  const Array array =
      is_robject(value) ? from_robject(value, target.dtype) : from_nested(value, target.dtype, target.shape);
  check_writable(self, target);
  store_array(target, array);
}

VALUE store(VALUE self, VALUE value) {
  store_into(self, Array(array_of(self)), value);
  return self;
}

/// One element takes a number, or an array or Array that holds just one.
VALUE sole_item(VALUE value) {
  if (is_robject(value)) value = send(value, "elements");
  if (RB_TYPE_P(value, T_ARRAY)) {
    if (RARRAY_LEN(value) != 1) fail(ErrorKind::Shape, "array size should be 1");
    return RARRAY_AREF(value, 0);
  }
  if (is_array(value) && array_of(value).size() != 1) fail(ErrorKind::Shape, "narray size should be 1");
  return value;
}

void set_element(VALUE self, const Array& element, VALUE value) {
  value = sole_item(value);
  if (is_array(value) || is_scalar(value)) {
    const Operand operand(value, element.dtype);
    check_writable(self, element);
    const Input input = operand.input();
    if (input.array != nullptr) return store_array(element, *input.array);
    return write_element(element, element.offset, *input.number);
  }
  const Number number = to_number(value, element.dtype);
  check_writable(self, element);
  write_element(element, element.offset, number);
}

/// One value under a mask needs no count of the mask, so it fuses and nothing waits.
void fill_masked(VALUE self, VALUE mask, VALUE value) {
  const Operand operand(value, array_of(self).dtype);
  check_mask(array_of(self), array_of(mask));
  const Array& target = writable(self);
  assign(target, map(Op::Select, array_of(mask), operand, target));
}

[[gnu::noinline]] void set_selected(VALUE self, Args args, VALUE value) {
  const Handle& handle = handle_of(self);
  if (is_sole_mask(args) && handle.array.size() > 0) {
    if (number_kind(value) != NumberKind::None || (is_array(value) && array_of(value).rank() == 0)) {
      return fill_masked(self, args[0], value);
    }
    return store_into(self, select_masked(handle.array, array_of(args[0])), value);
  }
  const Subscripts subscripts(args, *handle.space, true);
  const Selection selection = select(handle.array, subscripts, false);
  if (subscripts.are_positions()) return set_element(self, selection.view, value);
  if (!selection.detached) return store_into(self, selection.view, value);
  // As in Numo, the write goes to the copy that reading would give, and is lost.
  store(wrap(*handle.space, copy(selection.view)), value);
}

VALUE set(VALUE self, Args args) {
  if (args.empty()) fail_arity(0, 1, kMaxRank + 1);
  const VALUE value = args.back();
  args = args.first(args.size() - 1);
  if (args.empty()) {
    store(self, value);
  } else if (are_fixnums(args) && (RB_FLONUM_P(value) || RB_FIXNUM_P(value))) {
    // No Ruby code runs on this way, so the array needs no copy.
    const Array& array = array_of(self);
    const std::int64_t address = element_address(array, args);
    const Number number = to_number(value, array.dtype);
    check_writable(self, array);
    write_element(array, address, number);
  } else {
    set_selected(self, args, value);
  }
  return value;
}

}  // namespace

void define_indexing(Namespace& space) {
  define(space.narray, "slice", method<slice_view>());
  define(space.narray, "at", method<at>());
  define_methods(space, {
                            {kEveryKind, "[]", method<get>()},
                            {kEveryKind, "[]=", method<set>()},
                            {kEveryKind, "extract", method<extract>()},
                            {kEveryKind, "store", method<store>()},
                            {kBit, "mask", method<masked>()},
                        });
  if (space.usual_zero_dim == ZeroDim::Number) return;
  define(space.narray, "aref_cpu", method<get_number>());
  define(space.narray, "extract_cpu", method<extract_number>());
}

}  // namespace fumo::ruby
