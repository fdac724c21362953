// Other arrangements of the same elements: views, and reshape.
#include <format>
#include <numeric>

#include "ruby_ext/ext/axes.hpp"
#include "ruby_ext/ext/methods.hpp"
#include "ruby_ext/ext/numbers.hpp"
#include "ruby_ext/ext/scalar.hpp"

namespace fumo::ruby {
namespace {

VALUE flatten(VALUE self) {
  const Array& array = array_of(self);
  return wrap_view(self, array.rank() <= 1 ? Array(array) : view_as(array, {array.size()}));
}

VALUE expand_dims(VALUE self, VALUE position) {
  const int wanted = to_int32(position);
  Array array = array_of(self);
  const int axis = checked_axis(wanted, array.rank() + 1);
  array.shape.insert(axis, 1);
  array.strides.insert(axis, 0);
  return wrap_view(self, std::move(array));
}

VALUE swapaxes(VALUE self, VALUE first, VALUE second) {
  const std::array wanted{to_int32(first), to_int32(second)};
  Array array = array_of(self);
  const int a = checked_axis(wanted[0], array.rank());
  const int b = checked_axis(wanted[1], array.rank());
  std::swap(array.shape[a], array.shape[b]);
  std::swap(array.strides[a], array.strides[b]);
  return wrap_view(self, std::move(array));
}

/// Arguments permute the first axes among themselves, or the last ones if they are negative.
Dims permutation(Args args, int rank) {
  const int count = static_cast<int>(args.size());
  if (rank < 2) fail(ErrorKind::Argument, "unnecessary argument for 1-d array");
  if (count > rank) fail(ErrorKind::Argument, "more arguments than ndim");
  Dims given;
  for (const VALUE argument : args) {
    const VALUE axis = plain_number(argument);
    if (!RB_FIXNUM_P(axis)) fail(ErrorKind::Argument, "invalid argument");
    given.push_back(RB_FIX2LONG(axis));
  }
  const bool from_end = given[0] < 0;
  Dims axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  AxisSet seen = 0;
  for (int i = 0; i < count; ++i) {
    if (given[i] >= count || given[i] < -count) fail(ErrorKind::Argument, "out of dimension range");
    if ((given[i] < 0) != from_end) fail(ErrorKind::Argument, "dimension must be non-negative only or negative only");
    const int axis = static_cast<int>(from_end ? rank + given[i] : given[i]);
    if (has_axis(seen, axis)) fail(ErrorKind::Argument, "not permutation");
    seen |= axis_bit(axis);
    axes[from_end ? rank - count + i : i] = axis;
  }
  return axes;
}

VALUE transpose(VALUE self, Args args) {
  Array array = array_of(self);
  if (!args.empty()) return wrap_view(self, permute(array, permutation(args, array.rank())));
  std::ranges::reverse(array.shape);
  std::ranges::reverse(array.strides);
  return wrap_view(self, std::move(array));
}

VALUE reverse(VALUE self, Args args) {
  Array array = array_of(self);
  const AxisSet axes = parse_reduction(args, array.shape, handle_of(self).marked_axes).axes;
  for (int axis = 0; axis < array.rank(); ++axis) {
    const std::int64_t extent = array.shape[axis];
    if (has_axis(axes, axis)) array = slice(std::move(array), axis, extent - 1, extent, -1);
  }
  return wrap_view(self, std::move(array));
}

struct Diagonal {
  std::optional<std::int64_t> offset;
  std::optional<std::array<int, 2>> axes;
};

Diagonal parse_diagonal(Args args) {
  check_arity(args, 0, 2);
  Diagonal diagonal;
  for (const VALUE argument : args) {
    const VALUE value = plain_number(argument);
    if (RB_FIXNUM_P(value)) {
      if (diagonal.offset) fail(ErrorKind::Argument, "offset is given twice");
      diagonal.offset = RB_FIX2LONG(value);
    } else if (RB_TYPE_P(value, T_ARRAY)) {
      if (diagonal.axes) fail(ErrorKind::Argument, "axes-array is given twice");
      if (RARRAY_LEN(value) != 2) fail(ErrorKind::Argument, "axes must be 2-element array");
      diagonal.axes = {to_int32(rb_ary_entry(value, 0)), to_int32(rb_ary_entry(value, 1))};
    }
  }
  return diagonal;
}

VALUE diagonal(VALUE self, Args args) {
  const Diagonal wanted = parse_diagonal(args);
  Array array = array_of(self);
  const int rank = array.rank();
  if (rank < 2) fail(ErrorKind::Dimension, "less than 2-d array");
  auto [down, across] = wanted.axes.value_or(std::array{-2, -1});
  if (std::min(down, across) < -rank || std::max(down, across) >= rank) {
    fail(ErrorKind::Argument, std::format("axis out of range:[{},{}]", down, across));
  }
  down = checked_axis(down, rank);
  across = checked_axis(across, rank);
  if (down == across) fail(ErrorKind::Argument, std::format("same axes:[{},{}]", down, across));
  const std::int64_t offset = wanted.offset.value_or(0);
  check_diagonal(offset, array.shape[down], array.shape[across]);

  const std::int64_t row = std::max<std::int64_t>(-offset, 0);
  const std::int64_t column = std::max<std::int64_t>(offset, 0);
  const std::int64_t length = std::min(array.shape[down] - row, array.shape[across] - column);
  const std::int64_t stride = array.strides[down] + array.strides[across];
  array.offset += row * array.strides[down] + column * array.strides[across];
  array = pick(pick(std::move(array), std::max(down, across), 0), std::min(down, across), 0);
  array.shape.push_back(length);
  array.strides.push_back(stride);
  return wrap_view(self, std::move(array));
}

/// One extent may be nil or true, and is then whatever is left.
Dims shape_for(VALUE self, Args args) {
  if (args.empty()) fail(ErrorKind::Argument, "No argument");
  if (array_of(self).size() == 0) fail(ErrorKind::Runtime, "cannot reshape empty array");
  Dims shape;
  int free_axis = -1;
  std::int64_t count = 1;
  for (const VALUE argument : args) {
    const VALUE extent = plain_number(argument);
    if (extent == Qnil || extent == Qtrue) {
      if (free_axis >= 0) fail(ErrorKind::Argument, "multiple unfixed dimension");
      free_axis = shape.size();
    } else if (!RB_FIXNUM_P(extent)) {
      fail(ErrorKind::Argument, "illegal type");
    }
    shape.push_back(RB_FIXNUM_P(extent) ? RB_FIX2LONG(extent) : 1);
    if (shape.back() < 0) fail(ErrorKind::Argument, "size must be non-negative");
    if (__builtin_mul_overflow(count, shape.back(), &count)) fail(ErrorKind::Argument, "total size is too large");
  }
  const std::int64_t size = array_of(self).size();
  if (free_axis < 0 ? count != size : count == 0 || size % count != 0) {
    fail(ErrorKind::Argument, free_axis < 0 ? "Total size must be same" : "Total size size must be divisor");
  }
  if (free_axis >= 0) shape[free_axis] = size / count;
  return shape;
}

VALUE reshape_copy(VALUE self, Args args) {
  const Dims shape = shape_for(self, args);
  const Handle& handle = handle_of(self);
  const VALUE result = wrap_as(rb_obj_class(self), *handle.space, reshape(handle.array, shape));
  handle_of(result).byte_swapped = handle.byte_swapped;
  return result;
}

VALUE reshape_in_place(VALUE self, Args args) {
  Handle& handle = handle_of(self);
  if (RB_OBJ_FROZEN(self)) fail(ErrorKind::Runtime, "cannot write to frozen NArray.");
  if (!handle.lies_in_a_run()) fail_with(rb_eStandardError, "cannot change shape of non-contiguous NArray");
  handle.array.shape = shape_for(self, args);
  handle.array.strides = row_major_strides(handle.array.shape);
  return self;
}

VALUE view(VALUE self) { return wrap_view(self, Array(array_of(self))); }

}  // namespace

void define_views(Namespace& space) {
  define(space.narray, "view", method<view>());
  define(space.narray, "flatten", method<flatten>());
  define(space.narray, "expand_dims", method<expand_dims>());
  define(space.narray, "swapaxes", method<swapaxes>());
  define(space.narray, "transpose", method<transpose>());
  define(space.narray, "reverse", method<reverse>());
  define(space.narray, "diagonal", method<diagonal>());
  define(space.narray, "reshape", method<reshape_copy>());
  define(space.narray, "reshape!", method<reshape_in_place>());
  // Where these change nothing, Numo answers with a view.
  define_methods(space, {
                            {kReals, "conj conjugate im", method<view>()},
                            {kIntegers, "floor ceil round trunc rint", method<view>()},
                        });
}

}  // namespace fumo::ruby
