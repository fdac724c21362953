// Cuts a run of a kernel's axes into blocks that all have the same pattern of addresses.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/kernel.hpp"

namespace fumo::cpu {

/// Points `from...from + count`, in row-major order, of a box that has been placed somewhere.
struct Block {
  std::int64_t from = 0;
  std::int64_t count = 1;
};

/// Where an access's points lie in a box, relative to its corner.
struct Pattern {
  bool repeated = true;
  bool alternate = false;  ///< They are every other element.
  /// Empty if the points are repeated or contiguous.
  std::vector<std::int64_t> offsets;
};

/// A box covers some neighbours along one axis and the whole of the later axes, so short axes still fill a block.
class Tiling {
 public:
  /// Over axes `first...last`, in boxes of at most `limit` points that span no axis before `first_spanned`.
  Tiling(const Dims& extents, int first, int last, int first_spanned, std::int64_t limit);

  [[nodiscard]] std::int64_t box_points() const { return span_ * inner_; }
  /// The block that starts at `point` and stops by `end`. Writes the corner of its box to `coordinates`.
  Block place(std::int64_t point, std::int64_t end, std::int64_t* coordinates) const;
  [[nodiscard]] Pattern pattern(const std::int64_t* strides) const;
  /// Whether the pattern is neither repeated nor contiguous.
  [[nodiscard]] bool scatters(const std::int64_t* strides) const;

 private:
  [[nodiscard]] std::int64_t box_extent(int axis) const { return axis == split_ ? span_ : (*extents_)[axis]; }
  [[nodiscard]] bool has_step(const std::int64_t* strides, std::int64_t step) const;

  const Dims* extents_;
  int first_, last_;
  int split_;               ///< The axis that a box covers part of.
  std::int64_t span_ = 1;   ///< How much of it.
  std::int64_t inner_ = 1;  ///< The points of the later axes.
};

}  // namespace fumo::cpu
