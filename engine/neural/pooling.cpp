// Forwards and backwards, the work is a reduction of [planes, taps..., points...] over its taps, where a plane is one
// channel of one image. Backwards each element gathers from the windows that hold it, so no two threads add to one
// place.
#include "engine/neural/pooling.hpp"

#include <format>

#include "engine/methods/support.hpp"

namespace fumo::neural {
namespace {

using methods::as_type;

Number index_number(std::int64_t value) { return Number::from_int(DType::Int64, value); }

AxisSet tap_axes(const Windows& windows) { return all_axes(windows.rank()) << 1; }

Dims planes_of(std::int64_t planes, Dims extents) {
  extents.insert(0, planes);
  return extents;
}

/// With 1 for each tap axis, as a reduction over them leaves it.
Dims reduced_taps_shape(std::int64_t planes, Dims extents) {
  for (int left = extents.size(); left > 0; --left) extents.insert(0, 1);
  return planes_of(planes, extents);
}

Array as_planes(const Array& images) {
  return reshape(images, planes_of(images.shape[0] * images.shape[1], spatial_extents(images.shape)));
}

Array padded(const Array& planes, const Dims& pad, const Number& padding) {
  if (std::ranges::max(pad) == 0) return planes;
  Dims shape = planes.shape;
  for (int axis = 0; axis < pad.size(); ++axis) shape[axis + 1] += 2 * pad[axis];
  Array whole = filled(padding, shape);
  Array inside = whole;
  for (int axis = 0; axis < pad.size(); ++axis) inside = slice(inside, axis + 1, pad[axis], planes.shape[axis + 1]);
  assign(inside, planes);
  return whole;
}

/// A view as [planes, taps..., windows...].
Array windows_in(const Array& planes, const Windows& windows, const Dims& counts, const Number& padding) {
  Array view = padded(planes, windows.pad, padding);
  for (int axis = 0; axis < windows.rank(); ++axis) {
    view.shape[axis + 1] = windows.size[axis];
    view.shape.push_back(counts[axis]);
    view.strides.push_back(view.strides[axis + 1] * windows.stride[axis]);
  }
  return view;
}

Array window_sums(const Array& planes, const Windows& windows, const Dims& counts) {
  return reduce(Op::Add, windows_in(planes, windows, counts, Number::from_int(planes.dtype, 0)), tap_axes(windows));
}

/// What a mean divides each window by.
Array divisors(Pooling kind, DType dtype, const Dims& extents, const Windows& windows, const Dims& counts) {
  if (kind == Pooling::MeanWithPadding || std::ranges::max(windows.pad) == 0) {
    return filled(Number::from_int(dtype, checked_count(windows.size)), {});
  }
  return window_sums(filled(Number::from_int(dtype, 1), planes_of(1, extents)), windows, counts);
}

/// For each window, the position in the padded plane of its first maximum.
Array winners_in(const Array& view, const Windows& windows, DType dtype) {
  Dims shape = view.shape;
  shape[0] = 1;
  const Array is_largest = map(Op::Eq, view, reduce(Op::Max, view, tap_axes(windows), true));
  const Array positions = as_type(iota(shape, view.strides), dtype);
  const Array none = filled(Number::from_int(dtype, view.strides[0]), {});
  return reduce(Op::Min, map(Op::Select, is_largest, positions, none), tap_axes(windows));
}

/// For each element, the windows that may hold it, as [planes, candidates..., elements...].
class Holders {
 public:
  Holders(std::int64_t planes, const Dims& extents, const Windows& windows, const Dims& counts)
      : rank_(windows.rank()) {
    const Dims strides = row_major_strides(planes_of(planes, counts));
    Array within_plane;
    for (int axis = 0; axis < rank_; ++axis) {
      const std::int64_t stride = windows.stride[axis];
      const std::int64_t most = std::min((windows.size[axis] + stride - 1) / stride, counts[axis]);
      const Array position = along(1 + rank_ + axis, extents[axis], 1, windows.pad[axis]);
      // Counts back from the last window that starts at or before the element.
      const Array last = map(Op::Min, map(Op::Div, position, index_number(stride)), index_number(counts[axis] - 1));
      const Array window = map(Op::Sub, last, along(1 + axis, most, 1, 0));
      const Array tap = map(Op::Sub, position, map(Op::Mul, window, index_number(stride)));
      const Array inside =
          map(Op::And, map(Op::Ge, window, index_number(0)), map(Op::Lt, tap, index_number(windows.size[axis])));
      const Array step = map(Op::Mul, map(Op::Max, window, index_number(0)), index_number(strides[axis + 1]));
      holds_ = axis == 0 ? inside : map(Op::And, holds_, inside);
      within_plane = axis == 0 ? step : map(Op::Add, within_plane, step);
    }
    addresses_ = map(Op::Add, along(0, planes, strides[0], 0), within_plane);
  }

  /// Whether each candidate really holds the element.
  [[nodiscard]] const Array& holds() const { return holds_; }
  /// Each candidate's element of `per_window`, which is row-major.
  [[nodiscard]] Array take(const Array& per_window) const { return view_at(per_window, addresses_, false); }

 private:
  [[nodiscard]] Array along(int axis, std::int64_t count, std::int64_t step, std::int64_t start) const {
    Dims shape(1 + 2 * rank_, 1);
    Dims strides(shape.size());
    shape[axis] = count;
    strides[axis] = step;
    return iota(shape, strides, start);
  }

  int rank_;
  Array holds_, addresses_;
};

/// Whether the element is the winner of each candidate.
Array wins(const Array& images, const Holders& holders, const Windows& windows, const Dims& counts) {
  const Array view = windows_in(as_planes(images), windows, counts, methods::not_a_number(images.dtype));
  const DType dtype = methods::position_type(view.strides[0]);
  Dims strides(1 + windows.rank());
  std::int64_t corner = 0;
  for (int axis = 0; axis < windows.rank(); ++axis) {
    strides.push_back(view.strides[axis + 1]);
    corner += windows.pad[axis] * strides.back();
  }
  const Array own = iota(reduced_taps_shape(1, spatial_extents(images.shape)), strides, corner);
  return map(Op::Eq, holders.take(winners_in(view, windows, dtype)), as_type(own, dtype));
}

}  // namespace

Dims pooled_shape(const Dims& shape, const Windows& windows) {
  const Dims extents = spatial_extents(shape);
  if (std::ranges::min(extents) == 0) fail(ErrorKind::Shape, "cannot pool an empty axis of " + to_string(shape));
  const Dims counts = window_counts(extents, windows);
  for (int axis = 0; axis < windows.rank(); ++axis) {
    if (windows.pad[axis] < windows.size[axis]) continue;
    fail(ErrorKind::Argument,
         std::format("pad {} must be less than the kernel size {}", to_string(windows.pad), to_string(windows.size)));
  }
  // Every tap of every window needs a position.
  checked_count({checked_count(with_leading_axes(shape[0], shape[1], counts)), checked_count(windows.size)});
  return with_leading_axes(shape[0], shape[1], counts);
}

Array pool(Pooling kind, const Array& images, const Windows& windows) {
  const Dims shape = pooled_shape(images.shape, windows);
  if (images.size() == 0) return unallocated(images.dtype, shape);
  const Dims counts = spatial_extents(shape);
  if (kind == Pooling::Max) {
    const Array view = windows_in(as_planes(images), windows, counts, methods::not_a_number(images.dtype));
    return reshape(reduce(Op::Max, view, tap_axes(windows)), shape);
  }
  const DType working = accumulator_of(images.dtype);
  const Array sums = window_sums(as_type(as_planes(images), working), windows, counts);
  const Array means = map(Op::Div, sums, divisors(kind, working, spatial_extents(images.shape), windows, counts));
  return reshape(as_type(means, images.dtype), shape);
}

Array pool_gradient(Pooling kind, const Array& images, const Array& gradient, const Windows& windows) {
  if (images.size() == 0) return unallocated(images.dtype, images.shape);
  const Dims extents = spatial_extents(images.shape);
  const Dims counts = spatial_extents(gradient.shape);
  const DType working = accumulator_of(images.dtype);
  const Holders holders(images.shape[0] * images.shape[1], extents, windows, counts);
  Array shares = as_planes(gradient);
  Array receives = holders.holds();
  if (kind == Pooling::Max) {
    receives = map(Op::And, receives, wins(images, holders, windows, counts));
  } else {
    shares = map(Op::Div, as_type(shares, working), divisors(kind, working, extents, windows, counts));
  }
  const Array terms = map(Op::Select, receives, as_type(holders.take(shares), working), Number::from_int(working, 0));
  return reshape(as_type(reduce(Op::Add, terms, tap_axes(windows)), images.dtype), images.shape);
}

}  // namespace fumo::neural
