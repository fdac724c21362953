// Scaling the rows of a float array. A half is computed in single precision, and rounded once.
#pragma once

#include "engine/methods/axes.hpp"

namespace fumo {

/// exp(x - max) / sum(exp(x - max))
Array softmax(const Array& x, AxisSet axes);
/// log(sum(exp(x))), which overflows only if the result does.
Array log_sum_exp(const Array& x, const Along& along);

// These work along the last axis. `gain` and `bias` are vectors of its length, in the dtype of `x`.

/// (x - mean) / sqrt(variance + epsilon) * gain + bias, where the variance is over the length, not one less.
Array layer_norm(const Array& x, const Array& gain, const Array& bias, double epsilon);
/// x / sqrt(mean(x^2) + epsilon) * gain
Array rms_norm(const Array& x, const Array& gain, double epsilon);

struct Quantized {
  Array levels;  ///< Int8: round(x / scale), with ties away from zero. 0 in a row whose scale is 0 or not finite.
  Array scales;  ///< max |x| / 127 for each row, in `accumulator_of` the dtype. NaN for a row with one.
};
Quantized quantize_symmetric(const Array& x);

}  // namespace fumo
