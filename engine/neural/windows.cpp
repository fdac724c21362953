#include "engine/neural/windows.hpp"

#include <format>

#include "engine/error.hpp"

namespace fumo::neural {
namespace {

void require_at_least(std::int64_t least, const char* name, const Dims& values) {
  if (std::ranges::min(values) >= least) return;
  fail(ErrorKind::Argument, std::format("{} must be {} or more, but is {}", name, least, to_string(values)));
}

}  // namespace

int spatial_rank(const Dims& shape) {
  const int rank = shape.size() - kLeadingAxes;
  if (rank < 1 || rank > kMaxSpatialAxes) {
    fail(ErrorKind::Shape,
         "expected a batch axis, a channel axis and 1 to 3 spatial axes, but the shape is " + to_string(shape));
  }
  return rank;
}

Dims spatial_extents(const Dims& shape) {
  Dims extents;
  for (int axis = kLeadingAxes; axis < shape.size(); ++axis) extents.push_back(shape[axis]);
  return extents;
}

Dims with_leading_axes(std::int64_t batch, std::int64_t channels, Dims extents) {
  extents.insert(0, channels);
  extents.insert(0, batch);
  return extents;
}

void check_windows(const Windows& windows) {
  require_at_least(1, "the kernel size", windows.size);
  require_at_least(1, "stride", windows.stride);
  require_at_least(0, "pad", windows.pad);
}

Dims window_counts(const Dims& extents, const Windows& windows) {
  check_windows(windows);
  Dims counts;
  for (int axis = 0; axis < windows.rank(); ++axis) {
    const std::int64_t room = extents[axis] + 2 * windows.pad[axis] - windows.size[axis];
    if (room < 0) {
      fail(ErrorKind::Runtime,
           std::format("Output size should be positive. A kernel of {} does not fit {} padded by {}",
                       to_string(windows.size), to_string(extents), to_string(windows.pad)));
    }
    counts.push_back(room / windows.stride[axis] + 1);
  }
  return counts;
}

}  // namespace fumo::neural
