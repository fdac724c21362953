// Strided layouts, and copies between them in host memory.
#pragma once

#include "engine/dims.hpp"
#include "engine/dtype.hpp"

namespace fumo {

/// Positions `begin...end`.
struct Span {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t size() const { return end - begin; }
  [[nodiscard]] bool empty() const { return end == begin; }
  [[nodiscard]] bool overlaps(Span other) const { return begin < other.end && other.begin < end; }
  /// Moves the beginning back by a negative `reach`, or the end on by a positive one.
  void stretch(std::int64_t reach) {
    begin += std::min<std::int64_t>(reach, 0);
    end += std::max<std::int64_t>(reach, 0);
  }
  void include(Span other) { *this = empty() ? other : Span{std::min(begin, other.begin), std::max(end, other.end)}; }
};

/// Element `i` of `shape` is at position `offset + i . strides`. No extent is 0.
struct Layout {
  Dims shape;
  Dims strides;
  std::int64_t offset = 0;

  static Layout dense(const Dims& shape) { return {shape, row_major_strides(shape), 0}; }
  [[nodiscard]] bool row_major() const { return is_row_major(shape, strides); }
  [[nodiscard]] Span span() const;
  /// The shape with 1 for each broadcast axis.
  [[nodiscard]] Dims distinct_shape() const;
};

/// Calls `row(first, second)` with the positions at which each run along the last axis starts, in row-major order.
template <class Row>
void for_each_row(const Dims& shape, const Dims& first_strides, const Dims& second_strides, const Row& row) {
  Dims at(shape.size());
  std::int64_t first = 0;
  std::int64_t second = 0;
  for (int axis = 0; axis >= 0;) {
    row(first, second);
    for (axis = shape.size() - 2; axis >= 0; --axis) {
      first += first_strides[axis];
      second += second_strides[axis];
      if (++at[axis] < shape[axis]) break;
      first -= first_strides[axis] * shape[axis];
      second -= second_strides[axis] * shape[axis];
      at[axis] = 0;
    }
  }
}

/// The pointers are to the first elements, and the two sides do not overlap.
void copy_strided(DType dtype, const Dims& shape, char* to, const Dims& to_strides, const char* from,
                  const Dims& from_strides);
void gather(DType dtype, char* to, const char* from, const std::int64_t* positions, std::int64_t count);
/// In order, so that the last write to a position wins.
void scatter(DType dtype, char* to, const std::int64_t* positions, const char* from, std::int64_t count);

}  // namespace fumo
