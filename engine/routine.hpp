// Work that a library or a fixed kernel does, rather than a generated one.
#pragma once

#include <cstdint>
#include <string_view>

namespace fumo {

/// Inputs are row-major unless a note says otherwise.
enum class Routine : std::uint8_t {
  /// [batch, m, k] times [batch, k, n] gives [batch, m, n], in one float or complex dtype, with k > 0. In each
  /// input one of the last two strides is 1 and the other at least that axis's extent. Batch strides are >= 0.
  /// Halves are summed in single precision, and their product may be an SFloat.
  MatMul,
  /// Each row of [rows, length] ascending: -0.0 before 0.0, and NaN last.
  Sort,
  /// The stable permutation, within its row, that sorts each row of [rows, length]. Int32 or Int64.
  /// Zeros tie, and so do NaNs.
  ArgSort,
  /// The inclusive scan of [outer, length, inner] along the middle axis by `Op(option)`, in a fixed order. The input
  /// has any strides, and may split `outer` and `inner` to make up to `kMostScanAxes`. Halves are summed in single
  /// precision.
  Scan,
  /// The positions, as Int32 or Int64, at which a Bit vector equals `option`. The output has just that length.
  Positions,
  /// How often, as UInt32, each value occurs in an integer vector, or the sum of the second input's weights (SFloat,
  /// DFloat or Int64) for it. Every value is a position in the output.
  BinCount,
  /// A Bit for each element of an Int64 vector, set if a later one equals it.
  Superseded,
  /// Images [batch, in, ...] and filters [out, in, ...] give features [batch, out, ...], over 1 to 3 axes. `option` is
  /// a `convolution_option` (neural/convolution_call.hpp). Halves are summed in single precision.
  Convolve,
  /// Its two gradients: features and filters give images, and images and features give filters.
  ConvolveToImages,
  ConvolveToFilters,
};

/// Empty for a number that is no routine.
std::string_view name_of(Routine routine);

constexpr bool is_convolution(Routine routine) {
  return routine == Routine::Convolve || routine == Routine::ConvolveToImages || routine == Routine::ConvolveToFilters;
}

inline constexpr int kMostScanAxes = 4;
/// Every back end scans a line of up to this length from first to last, so all give it the same bits.
inline constexpr std::int64_t kSerialScanLength = 32;

}  // namespace fumo
