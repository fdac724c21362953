// The functions of C's math library. On the CPU the busiest are written out, so that they stay in registers
// with the rest of a kernel. Each polynomial is a weighted minimax fit, lowest power first, and each function is
// within 2 ulp everywhere.
#include <array>
#include <cmath>
#include <numbers>
#include <span>

#include "jit/lowering/definitions.hpp"

namespace fumo::jit::lowering {
namespace {

using Coefficients = std::span<const double>;

// (e^r - 1 - r) / r^2, for |r| <= ln(2) / 2.
constexpr std::array kExpSingle{0.49999997, 0.16666545, 0.0416674726, 0.00836639386, 0.00138672348};
constexpr std::array kExpDouble{
    0.5000000000000011,  0.16666666666666433,    0.041666666666527,     0.008333333333482029,  0.001388888894433285,
    0.00019841269532857, 2.4801492460186527e-05, 2.7557563340444177e-6, 2.763045305764304e-07, 2.5007241173594308e-08};
// (log(1 + f) - f) / f^2, for 1 + f between the square roots of 1/2 and 2.
constexpr std::array kLogSingle{-0.499999911, 0.333339483, -0.250017852, 0.199621573,
                                -0.165700376, 0.149167776, -0.143097803, 0.0874034166};
// (2 atanh(s) / s - 2) / s^2 in s^2, for s = f / (2 + f) and the same f.
constexpr std::array kLogDouble{0.6666666666666734,  0.3999999999941662,  0.2857142874204222, 0.2222219860262039,
                                0.18183563027833918, 0.15314079112039072, 0.14795702112763592};
// (tanh(x) / x - 1) / x^2 in x^2, for x <= kTanhSplit.
constexpr std::array kTanhSingle{-0.333332837, 0.133314863, -0.0537431724, 0.0206497069, -0.00571619812};
constexpr std::array kTanhDouble{-0.33333333333332876,  0.13333333333264746,    -0.05396825393242011,
                                 0.021869487600782153,  -0.008863221305986463,  0.003591991476862572,
                                 -0.001454970046742905, 0.0005863512145149779,  -0.00022863089778219414,
                                 7.72167244312193e-05,  -1.6106431612101322e-05};
constexpr double kTanhSplit = 0.625;
// -log(erfc(x)) / x - 1, until erf(x) rounds to 1: at 4 and at 6.
constexpr std::array kErfSingle{0.128379166,   0.636619568,     0.102776296,    -0.0191477705,  -0.000169637671,
                                0.00167583989, -0.000637466321, 0.000118893251, -9.39181245e-06};
constexpr std::array kErfDouble{
    0.12837916709551256,     0.6366197723675897,      0.10277260330136259,     -0.019128446993907505,
    -0.00020919484595467315, 0.0016962076201103608,   -0.0005901322176664058,  2.590384843763383e-05,
    6.442195501274343e-05,   -2.9578238958673528e-05, 3.173129323014594e-06,   3.1293086617209794e-06,
    -2.034126262775495e-06,  5.68584684853116e-07,    -1.0612742891253284e-08, -6.62020240618899e-08,
    3.474431892518789e-08,   -1.0816184240273174e-08, 2.3694638807509354e-09,  -3.7749292500729057e-10,
    4.3183578947851113e-11,  -3.377695125574153e-12,  1.6214977294356941e-13,  -3.607468858801819e-15};
/// From here on, tanh rounds to 1 in either type.
constexpr double kTanhSaturation = 20;

bool is_single(Value x) { return x.type == DType::SFloat; }

/// What ln(2) loses in being rounded to the type of `x`.
double ln2_tail(Value x) {
  return is_single(x) ? std::numbers::ln2 - std::numbers::ln2_v<float> : 2.3190468138462996e-17;
}

Value polynomial(Value x, Coefficients coefficients) {
  Value sum = x.like(coefficients.back());
  for (auto power = coefficients.size() - 1; power-- > 0;) sum = fma(sum, x, coefficients[power]);
  return sum;
}

Value polynomial(Value x, Coefficients if_single, Coefficients if_double) {
  return polynomial(x, is_single(x) ? if_single : if_double);
}

/// x = k ln(2) + rest, where k is whole and |rest| <= ln(2) / 2.
struct Reduction {
  Value k;
  Value rest;      ///< Without the correction for `ln2_tail`.
  Value exponent;  ///< An unsigned integer whose low bits are k plus the bias asked for.
};

Reduction reduce_by_ln2(Value x, int bias) {
  // Sums of this size have no fraction, so adding rounds to a whole number and leaves it in the low bits.
  const double shifter = std::ldexp(1.5, FloatFormat(x.type).fraction_bits) + bias;
  const Value shifted = fma(x, std::numbers::log2e, shifter);
  const Value k = shifted - shifter;
  return {k, fma(k, -std::numbers::ln2, x), bits_of(shifted)};
}

Value exp_near_zero(Value r) { return fma(fma(polynomial(r, kExpSingle, kExpDouble), r, 1), r, 1); }

Value exp(Value x) {
  const FloatFormat format(x.type);
  const Value clamped = is_single(x) ? at_most(at_least(x, -104), 89) : at_most(at_least(x, -746), 710);
  const auto [k, rest, exponent] = reduce_by_ln2(clamped, 2 * format.bias);
  // 2^k is applied in halves, since it need not be a normal number.
  const Value mask = exponent.with_bits(format.exponent_mask());
  const Value half = (exponent << (format.fraction_bits - 1)) & mask;
  const Value other_half = (exponent << format.fraction_bits) - half;
  const Value near_one = exp_near_zero(fma(k, -ln2_tail(x), rest));
  const Value scaled = near_one * reinterpret(half, x.type);
  return scaled * reinterpret(other_half, x.type);
}

/// log(1 + f), for 1 + f between the square roots of 1/2 and 2.
Value log_near_one(Value f) {
  if (is_single(f)) return fma(polynomial(f, kLogSingle) * f, f, f);
  // With 2s = f - sf, the large term is exact and the roundings fall on a small one.
  const Value s = f / (f + 2);
  const Value z = s * s;
  const Value half_square = f * 0.5 * f;
  const Value series = fma(polynomial(z, kLogDouble), z, half_square);
  return f + fma(s, series, -half_square);
}

Value log(Value x) {
  const FloatFormat format(x.type);
  const Value is_subnormal = x < std::ldexp(1.0, 1 - format.bias);
  const Value bits = bits_of(select(is_subnormal, x * std::ldexp(1.0, format.fraction_bits), x));
  const Value lowest = bits_of(x.like(std::numbers::sqrt2 / 2));
  const Value offset = reinterpret(bits - lowest, signed_type(x.type));
  const Value fraction = bits_of(offset & offset.with_bits(format.fraction_mask()));
  const Value near_zero = log_near_one(reinterpret(fraction + lowest, x.type) - 1);
  const Value exponent = convert(convert(offset >> format.fraction_bits, DType::Int32), x.type);
  const Value k = select(is_subnormal, exponent - format.fraction_bits, exponent);
  const Value result = fma(k, std::numbers::ln2, is_single(x) ? near_zero : fma(k, ln2_tail(x), near_zero));
  const Value if_positive = select(x < INFINITY, result, x);
  const Value otherwise = choose(equal(x, 0), -INFINITY, x.like(NAN));
  return select(x > 0, if_positive, otherwise);
}

/// 2^k, where the reduction's bias is the type's and 2^k is a normal number.
Value power_of_two(const Reduction& reduction) {
  return reinterpret(reduction.exponent << FloatFormat(reduction.k.type).fraction_bits, reduction.k.type);
}

Value tanh(Value x) {
  const Value size = at_most(abs(x), kTanhSaturation);
  const Reduction doubled = reduce_by_ln2(size + size, FloatFormat(x.type).bias);
  const Value scale = power_of_two(doubled);
  const Value large = 1 - 2 / fma(exp_near_zero(doubled.rest), scale, 1);
  const Value z = size * size;
  const Value small = fma(polynomial(z, kTanhSingle, kTanhDouble) * z, size, size);
  return copy_sign(select(size < kTanhSplit, small, large), x);
}

/// As -expm1(log(erfc(x))), whose inner part is one polynomial over the whole range.
Value erf(Value x) {
  const Value size = at_most(abs(x), is_single(x) ? 4 : 6);
  const Value slope = polynomial(size, kErfSingle, kErfDouble);
  const Value log_erfc = -fma(slope, size, size);
  const Reduction reduction = reduce_by_ln2(log_erfc, FloatFormat(x.type).bias);
  const Value r = reduction.rest;
  const Value series = polynomial(r, kExpSingle, kExpDouble) * r;
  // A DFloat stays within the bound only if what rounding took from `log_erfc` is given back.
  const Value lost = -fma(slope, size, size + log_erfc);
  const Value expm1 = is_single(x) ? fma(series, r, r) : r + fma(series, r, lost);
  const Value scale = power_of_two(reduction);
  const Value negated = -scale;
  return copy_sign(fma(negated, expm1, 1 - scale), x);
}

/// In double precision the squares are exact and cannot overflow.
Value hypot_single(Value a, Value b) {
  const Value x = convert(a, DType::DFloat);
  const Value y = convert(b, DType::DFloat);
  const Value length = convert(sqrt(fma(x, x, y * y)), a.type);
  return choose(equal(primitive(Op::Max, abs(a), abs(b)), INFINITY), INFINITY, length);
}

}  // namespace

Value hypotenuse(Value a, Value b) { return is_single(a) ? hypot_single(a, b) : primitive(Op::Hypot, a, b); }

Value lower_math(Op op, Value a, Value b) {
  if (info(op).cost != Cost::Library || op == Op::RandomBits) undefined(op, a.type);
  if (op == Op::Sinc) return choose(equal(a, 0), 1, primitive(Op::Sin, a) / a);
  if (op == Op::Arg) return primitive(Op::Atan2, a.like(0), a);
  if (a.builder->target() == Target::Cpu) {
    if (op == Op::Exp) return exp(a);
    if (op == Op::Log) return log(a);
    if (op == Op::Hypot) return hypotenuse(a, b);
    if (op == Op::Tanh) return tanh(a);
    if (op == Op::Erf) return erf(a);
  }
  return primitive(op, a, b);
}

}  // namespace fumo::jit::lowering
