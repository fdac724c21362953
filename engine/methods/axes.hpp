// A set of axes taken as one: its points are numbered in row-major order, and form a row.
#pragma once

#include <cstdint>

#include "engine/array.hpp"
#include "engine/operations/reduced_shape.hpp"

namespace fumo {

/// The options that Numo's reductions share.
struct Along {
  AxisSet axes = 0;
  bool keep_dims = false;
  /// Treat NaN the other way: sums and moments skip it, while extremes and medians give it.
  bool nan = false;

  [[nodiscard]] Along keeping_dims() const { return {axes, true, nan}; }
};

namespace methods {

std::int64_t row_length(const Dims& shape, AxisSet axes);

/// [rows, length], for reading.
Array to_rows(const Array& array, AxisSet axes);
/// Undoes `to_rows` for a new array, and gives a row-major one.
Array from_rows(const Array& rows, const Dims& shape, AxisSet axes);

/// Each element's Int64 place in its row, with length 1 along the other axes.
Array places_in_row(const Dims& shape, AxisSet axes);
/// From places in rows to row-major positions in `shape`. `places` is new, has `shape`'s rank, and its other axes.
Array flat_positions(const Array& places, const Dims& shape, AxisSet axes);

}  // namespace methods
}  // namespace fumo
