// Float operations that are exact, or rounded in a set way.
#include <cmath>

#include "engine/half.hpp"
#include "jit/lowering/definitions.hpp"

namespace fumo::jit::lowering {
namespace {

/// Past this exponent, Numo leaves squaring for `pow`.
constexpr int kLargestSquaredPower = 64;
constexpr int kSquaredPowerBits = 7;

Value round_half_away(Value a) {
  // Adding a whole half would carry the largest number below 0.5 up to 1.
  const double below_half = 0.5 - std::ldexp(1.0, -2 - FloatFormat(a.type).fraction_bits);
  return primitive(Op::Trunc, a + copy_sign(a.like(below_half), a));
}

Value floored(Op op, Value a, Value b) {
  const Value remainder = primitive(Op::Rem, a, b);
  const Value is_inexact = abs(remainder) > 0;
  const Value is_negative = remainder < 0;
  const Value overshot = is_inexact & (is_negative ^ (b < 0));
  if (op == Op::FloorMod) return select(overshot, remainder + b, remainder);
  const Value quotient = round_half_away((a - remainder) / b);
  const Value has_remainder = equal(remainder, remainder);
  const Value whole = select(overshot, quotient - 1, quotient);
  return select(has_remainder | equal(b, 0), whole, a / b);
}

Value integer_power(Value base, Value exponent) {
  const Value is_negative = exponent < 0;
  const Value magnitude = bits_of(select(is_negative, -exponent, exponent));
  const Value wide_base = convert(base, DType::DFloat);
  const Value is_large = magnitude > kLargestSquaredPower;
  // `pow` returns at once for an exponent of 0.
  const Value wide_exponent = convert(choose(is_large, magnitude, 0), DType::DFloat);
  const Value large = convert(primitive(Op::Pow, wide_base, wide_exponent), base.type);
  const Value small = power_by_squaring(base, magnitude, kSquaredPowerBits).power;
  const Value power = select(is_large, large, small);
  return select(is_negative, 1 / power, power);
}

/// Scales in up to three steps, of which only the last can round.
Value scale_by_power_of_two(Value a, Value exponent) {
  const FloatFormat format(a.type);
  const int up = format.bias;
  const int lowest = 1 - format.bias;
  const int down = lowest + format.fraction_bits + 1;
  for (int step = 0; step < 2; ++step) {
    const Value too_high = exponent > up;
    const Value too_low = exponent < lowest;
    a = a * choose(too_high, std::ldexp(1.0, up), choose(too_low, std::ldexp(1.0, down), a.like(1)));
    exponent = exponent - choose(too_high, up, choose(too_low, down, exponent.like(0)));
  }
  const Value biased = convert(at_least(at_most(exponent, up), lowest) + format.bias, unsigned_type(a.type));
  return a * reinterpret(biased << format.fraction_bits, a.type);
}

Value split_exponent(Op op, Value a) {
  const FloatFormat format(a.type);
  const Value is_finite = abs(a) < INFINITY;
  const Value splits = is_finite & unequal(a, 0);
  const Value is_subnormal = abs(a) < std::ldexp(1.0, 1 - format.bias);
  const Value bits = bits_of(select(is_subnormal, a * std::ldexp(1.0, format.fraction_bits), a));
  const Value field = bits & bits.with_bits(format.exponent_mask());
  if (op == Op::FrexpFraction) {
    const Value rest = bits ^ field;
    return select(splits, reinterpret(rest | bits_of(a.like(0.5)), a.type), a);
  }
  const Value exponent = convert(field >> format.fraction_bits, DType::Int32) - (format.bias - 1);
  return choose(splits, select(is_subnormal, exponent - format.fraction_bits, exponent), 0);
}

}  // namespace

Value copy_sign(Value magnitude, Value sign) {
  const Value bits = bits_of(magnitude);
  const std::uint64_t sign_bit = std::uint64_t{1} << (bits.bits() - 1);
  const Value unsigned_part = bits & bits.with_bits(~sign_bit);
  const Value sign_part = bits.with_bits(sign_bit);
  return reinterpret(unsigned_part | (bits_of(sign) & sign_part), magnitude.type);
}

Value is_negligible(Value difference, Value size, DType type) {
  const int fraction_bits = is_half(type) ? half_fraction_bits(type) : FloatFormat(type).fraction_bits;
  return difference <= size * std::ldexp(1.0, -fraction_bits) * 2;
}

Value nearly_equal(Value a, Value b, DType type) {
  const Value difference = convert(abs(a - b), DType::DFloat);
  const Value first = convert(abs(a), DType::DFloat);
  return is_negligible(difference, first + convert(abs(b), DType::DFloat), type);
}

Value lower_float(Op op, Value a, Value b, Value c) {
  switch (op) {
    case Op::Div:
    case Op::Rem:
    case Op::Fma:
    case Op::Abs:
    case Op::Sqrt:
    case Op::Floor:
    case Op::Ceil:
    case Op::Trunc:
    case Op::Rint: return primitive(op, a, b, c);
    case Op::Round: return round_half_away(a);
    case Op::FloorDiv:
    case Op::FloorMod: return floored(op, a, b);
    case Op::CopySign: return copy_sign(a, b);
    case Op::PowInt: return integer_power(a, b);
    case Op::NearlyEq: return nearly_equal(a, b, a.type);
    case Op::IsNan: return unequal(a, a);
    case Op::IsInf: return equal(abs(a), INFINITY);
    case Op::IsPosInf: return equal(a, INFINITY);
    case Op::IsNegInf: return equal(a, -INFINITY);
    case Op::IsFinite: return abs(a) < INFINITY;
    case Op::SignBit: return reinterpret(a, signed_type(a.type)) < 0;
    case Op::Ldexp: return scale_by_power_of_two(a, b);
    case Op::FrexpFraction:
    case Op::FrexpExponent: return split_exponent(op, a);
    default: return lower_math(op, a, b);
  }
}

}  // namespace fumo::jit::lowering
