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

Pattern Tiling::pattern(const std::int64_t* strides) const {
  const auto extent = [&](int axis) { return axis == split_ ? span_ : (*extents_)[axis]; };
  Pattern pattern;
  bool contiguous = true;
  std::int64_t points = 1;
  for (int axis = last_ - 1; axis >= split_; points *= extent(axis--)) {
    if (extent(axis) == 1) continue;
    pattern.repeated = pattern.repeated && strides[axis] == 0;
    contiguous = contiguous && strides[axis] == points;
  }
  if (pattern.repeated || contiguous) return pattern;
  pattern.offsets.resize(points);
  std::int64_t filled = 1;
  for (int axis = last_ - 1; axis >= split_; filled *= extent(axis--)) {
    for (std::int64_t i = 1; i < extent(axis); ++i) {
      for (std::int64_t j = 0; j < filled; ++j)
        pattern.offsets[i * filled + j] = pattern.offsets[j] + i * strides[axis];
    }
  }
  return pattern;
}

}  // namespace fumo::cpu
