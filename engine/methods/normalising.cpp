#include "engine/methods/normalising.hpp"

#include "engine/methods/statistics.hpp"
#include "engine/methods/support.hpp"

namespace fumo {
namespace {

using namespace methods;

constexpr double kLargestLevel = 127;

Along along_rows(const Array& x) { return {axis_bit(x.rank() - 1), true}; }

/// One division a row, rather than one an element.
Array divide_rows(const Array& rows, const Array& divisors) {
  return map(Op::Mul, rows, map(Op::Reciprocal, divisors));
}

Array with_unit_rms(const Array& x, double epsilon) {
  const Array mean_square = mean(map(Op::Square, x), along_rows(x));
  return divide_rows(x, map(Op::Sqrt, map(Op::Add, mean_square, number_like(x, epsilon))));
}

/// As integers, magnitudes keep their order and a NaN is above them all.
Array largest_magnitudes(const Array& x) {
  const Array bits = bit_cast(map(Op::Abs, x), x.dtype == DType::SFloat ? DType::UInt32 : DType::UInt64);
  return bit_cast(reduce(Op::Max, bits, along_rows(x).axes, true), x.dtype);
}

}  // namespace

Array softmax(const Array& x, AxisSet axes) {
  return in_accumulator(x, [&](const Array& v) {
    const Array weights = map(Op::Exp, map(Op::Sub, v, reduce(Op::Max, v, axes, true)));
    return divide_rows(weights, reduce(Op::Add, weights, axes, true));
  });
}

Array log_sum_exp(const Array& x, const Along& along) {
  return in_accumulator(x, [&](const Array& v) {
    const Array largest = reduce(Op::Max, v, along.axes, true);
    const Array shift = map(Op::Select, map(Op::IsFinite, largest), largest, number_like(v, 0));
    const Array total = sum(map(Op::Exp, map(Op::Sub, v, shift)), along.keeping_dims());
    return in_shape(map(Op::Add, map(Op::Log, total), shift), reduced_shape(v.shape, along.axes, along.keep_dims));
  });
}

Array layer_norm(const Array& x, const Array& gain, const Array& bias, double epsilon) {
  return in_accumulator(x, [&](const Array& v) {
    const Array centred = map(Op::Sub, v, mean(v, along_rows(v)));
    return map(Op::Fma, with_unit_rms(centred, epsilon), widened(gain), widened(bias));
  });
}

Array rms_norm(const Array& x, const Array& gain, double epsilon) {
  return in_accumulator(x, [&](const Array& v) { return map(Op::Mul, with_unit_rms(v, epsilon), widened(gain)); });
}

Quantized quantize_symmetric(const Array& x) {
  const Array v = widened(x);
  const Number zero = number_like(v, 0);
  const Number limit = number_like(v, kLargestLevel);
  const Array scales = map(Op::Div, largest_magnitudes(v), limit);
  const Array usable = map(Op::And, map(Op::IsFinite, scales), map(Op::Gt, scales, zero));
  // A subnormal scale is rounded so coarsely that a quotient can pass the limit.
  const Array levels = map(Op::Clip, map(Op::Round, map(Op::Div, v, scales)), number_like(v, -kLargestLevel), limit);
  return {cast(map(Op::Select, usable, levels, zero), DType::Int8),
          reshape(scales, reduced_shape(x.shape, along_rows(x).axes, false))};
}

}  // namespace fumo
