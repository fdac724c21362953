// Windows that slide over the last 1 to 3 axes of [batch, channels, ...], as convolutions and pooling have them.
#pragma once

#include "engine/dims.hpp"

namespace fumo::neural {

/// The batch and the channels come first.
inline constexpr int kLeadingAxes = 2;
inline constexpr int kMaxSpatialAxes = 3;

/// One number for each spatial axis. The padding lies on both sides.
struct Windows {
  Dims size, stride, pad;

  [[nodiscard]] int rank() const { return stride.size(); }
};

/// A shape error unless there are 1 to 3.
int spatial_rank(const Dims& shape);
Dims spatial_extents(const Dims& shape);
Dims with_leading_axes(std::int64_t batch, std::int64_t channels, Dims extents);

/// An argument error unless sizes and strides are positive and no padding is negative.
void check_windows(const Windows& windows);
/// How many whole windows fit along each of `extents`. Checks them, and that at least one does.
Dims window_counts(const Dims& extents, const Windows& windows);

}  // namespace fumo::neural
