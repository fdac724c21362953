// Work that a library or a fixed kernel does, rather than a generated one.
#pragma once

#include <cstdint>

namespace fumo {

/// Inputs are row-major unless a note says otherwise.
enum class Routine : std::uint8_t {
  /// [batch, m, k] times [batch, k, n] gives [batch, m, n], in one float or complex dtype, with k > 0. In each
  /// input one of the last two strides is 1 and the other at least that axis's extent. Batch strides are >= 0.
  MatMul,
  /// Each row of [rows, length] ascending, NaN last.
  Sort,
  /// The stable permutation, within its row, that sorts each row of [rows, length]. Int32 or Int64.
  ArgSort,
  /// The inclusive scan of [outer, length, inner] along the middle axis by `Op(option)`, in a fixed order.
  Scan,
  /// The positions, as Int32 or Int64, at which a Bit vector equals `option`. The output has just that length.
  Positions,
  /// How often each value occurs in an integer vector, or the sum of the second input's weights for it.
  BinCount,
};

}  // namespace fumo
