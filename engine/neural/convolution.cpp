#include "engine/neural/convolution.hpp"

#include <format>

#include "engine/methods/support.hpp"
#include "engine/neural/convolution_call.hpp"

namespace fumo::neural {
namespace {

void require_same_rank(const Dims& x_shape, const char* name, const Dims& shape) {
  if (shape.size() == x_shape.size()) return;
  fail(ErrorKind::Shape, std::format("dimension mismatch: {} != {}, for x of shape {} and {} of shape {}",
                                     x_shape.size(), shape.size(), to_string(x_shape), name, to_string(shape)));
}

struct NamedExtent {
  const char* name;
  const Dims& shape;
  int axis;
};

void require_match(const NamedExtent& a, const NamedExtent& b) {
  if (a.shape[a.axis] == b.shape[b.axis]) return;
  fail(ErrorKind::Shape, std::format("{}_shape[{}]:{} does not match with {}_shape[{}]:{}", a.name, a.axis,
                                     a.shape[a.axis], b.name, b.axis, b.shape[b.axis]));
}

Windows filter_windows(const Dims& filter_shape, const Steps& steps) {
  return {spatial_extents(filter_shape), steps.stride, steps.pad};
}

Dims smallest_extents(const Dims& counts, const Windows& windows) {
  check_windows(windows);
  Dims extents;
  for (int axis = 0; axis < windows.rank(); ++axis) {
    const std::int64_t reach = checked_count({counts[axis], windows.stride[axis]}) - windows.stride[axis];
    extents.push_back(reach + windows.size[axis] - 2 * windows.pad[axis]);
    if (extents.back() < 0) {
      fail(ErrorKind::Runtime, "Output size should be positive. Nothing is left inside pad " + to_string(windows.pad));
    }
  }
  return extents;
}

Array record_convolution(Routine routine, const Array& a, const Array& b, const Windows& windows, const Dims& shape) {
  const std::int64_t option = convolution_option(windows, a.dtype == DType::SFloat && settings().allow_tf32);
  if (a.size() == 0 || b.size() == 0) return filled(Number::from_int(a.dtype, 0), shape);
  return call(routine, option, a.dtype, shape, std::array{a, b});
}

}  // namespace

Array convolve(const Array& images, const Array& filters, const Steps& steps) {
  require_same_rank(images.shape, "w", filters.shape);
  require_match({"x", images.shape, 1}, {"w", filters.shape, 1});
  const Windows windows = filter_windows(filters.shape, steps);
  const Dims counts = window_counts(spatial_extents(images.shape), windows);
  return record_convolution(Routine::Convolve, images, filters, windows,
                            with_leading_axes(images.shape[0], filters.shape[0], counts));
}

Array convolve_to_images(const Array& features, const Array& filters, const Steps& steps,
                         const std::optional<Dims>& extents) {
  require_same_rank(features.shape, "w", filters.shape);
  require_match({"x", features.shape, 1}, {"w", filters.shape, 0});
  const Windows windows = filter_windows(filters.shape, steps);
  const Dims counts = spatial_extents(features.shape);
  const Dims chosen = extents ? *extents : smallest_extents(counts, windows);
  if (const Dims back = window_counts(chosen, windows); back != counts) {
    fail(ErrorKind::Runtime, std::format("out_size {} convolves to {}, but x has {}", to_string(chosen),
                                         to_string(back), to_string(counts)));
  }
  return record_convolution(Routine::ConvolveToImages, features, filters, windows,
                            with_leading_axes(features.shape[0], filters.shape[1], chosen));
}

Array convolve_to_filters(const Array& images, const Array& features, const Steps& steps, const Dims& shape) {
  require_same_rank(images.shape, "gy", features.shape);
  require_same_rank(images.shape, "w", shape);
  require_match({"x", images.shape, 0}, {"gy", features.shape, 0});
  require_match({"x", images.shape, 1}, {"w", shape, 1});
  require_match({"gy", features.shape, 1}, {"w", shape, 0});
  const Windows windows = filter_windows(shape, steps);
  const Dims counts = window_counts(spatial_extents(images.shape), windows);
  for (int axis = kLeadingAxes; axis < shape.size(); ++axis) {
    if (features.shape[axis] == counts[axis - kLeadingAxes]) continue;
    fail(ErrorKind::Shape, std::format("gy_shape[{}]:{} does not match with the convolution output size {}", axis,
                                       features.shape[axis], counts[axis - kLeadingAxes]));
  }
  return record_convolution(Routine::ConvolveToFilters, images, features, windows, shape);
}

Array add_bias(const Array& array, const Array& bias) {
  if (bias.size() != array.shape[1] && bias.size() != 1) {
    fail(ErrorKind::Shape,
         std::format("size mismatch: {} != {}, for b and the output's channels", bias.size(), array.shape[1]));
  }
  Dims shape(array.rank(), 1);
  shape[1] = bias.size();
  return map(Op::Add, array, methods::in_shape(bias, shape));
}

}  // namespace fumo::neural
