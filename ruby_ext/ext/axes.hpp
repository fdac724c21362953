// The arguments that name axes.
#pragma once

#include "engine/dims.hpp"
#include "ruby_ext/ext/boundary.hpp"

namespace fumo::ruby {

struct Reduction {
  AxisSet axes = 0;  ///< Every axis where none is named.
  bool keep_dims = false;
  bool nan = false;
};

/// Reads `*axes, axis:, keepdims:, nan:` for an operand of `shape`, with `marked_axes` as the default. An empty
/// shape is a shape error and a bad axis a dimension error. Runs no Ruby code that could change an array.
Reduction parse_reduction(Args args, const Dims& shape, AxisSet marked_axes);
/// The same for the array `self`.
Reduction parse_reduction(VALUE self, Args args);

/// Counts a negative axis from the end. Throws a dimension error.
int checked_axis(std::int64_t axis, int rank);
/// An argument error unless the diagonal `offset` places right of the main one meets the matrix.
void check_diagonal(std::int64_t offset, std::int64_t rows, std::int64_t columns);

}  // namespace fumo::ruby
