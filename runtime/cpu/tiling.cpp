#include "runtime/cpu/tiling.hpp"

namespace fumo::cpu {

Tiling::Tiling(const Dims& extents, int first, int last, int first_spanned, std::int64_t limit)
    : extents_(&extents), first_(first), last_(last), split_(last - 1) {
  if (split_ < first_spanned) return;
  while (split_ > first_spanned && extents[split_] <= limit / 2 / inner_) inner_ *= extents[split_--];
  span_ = std::min(extents[split_], limit / inner_);
}

Block Tiling::place(std::int64_t point, std::int64_t end, std::int64_t* coordinates) const {
  const Dims& extents = *extents_;
  std::int64_t corner = inner_ == 1 ? point : point / inner_;
  const std::int64_t from = point - corner * inner_;
  for (int axis = split_; axis > first_; --axis) {
    coordinates[axis] = corner % extents[axis];
    corner /= extents[axis];
  }
  coordinates[first_] = corner;
  const std::int64_t span = std::min(span_, extents[split_] - coordinates[split_]);
  return {from, std::min(span * inner_ - from, end - point)};
}

/// Whether each point of a box is `step` elements past the one before.
bool Tiling::has_step(const std::int64_t* strides, std::int64_t step) const {
  for (int axis = last_ - 1; axis >= split_; step *= box_extent(axis--)) {
    if (box_extent(axis) > 1 && strides[axis] != step) return false;
  }
  return true;
}

bool Tiling::scatters(const std::int64_t* strides) const { return !has_step(strides, 0) && !has_step(strides, 1); }

Pattern Tiling::pattern(const std::int64_t* strides) const {
  if (!scatters(strides)) return {has_step(strides, 0), false, {}};
  std::vector<std::int64_t> offsets(box_points());
  std::int64_t filled = 1;
  for (int axis = last_ - 1; axis >= split_; filled *= box_extent(axis--)) {
    const std::int64_t stride = strides[axis];
    const std::int64_t end = filled * box_extent(axis);
    for (std::int64_t i = filled; i < end; ++i) offsets[i] = offsets[i - filled] + stride;
  }
  return {false, has_step(strides, 2), std::move(offsets)};
}

}  // namespace fumo::cpu
