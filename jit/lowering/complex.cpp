// Complex arithmetic. Each rounding, and each zero's sign, is where Numo has it.
#include "jit/lowering/definitions.hpp"

namespace fumo::jit::lowering {
namespace {

Parts on_each_part(Op op, Parts a, Parts b) { return {lower_real(op, a.re, b.re), lower_real(op, a.im, b.im)}; }

Value either(Parts truths) { return truths.re | truths.im; }
Value both(Parts truths) { return truths.re & truths.im; }

/// Smith's method: dividing through by the larger part keeps every step in range.
Parts reciprocal(Parts a) {
  const Value real_size = abs(a.re);
  const Value real_is_larger = real_size > abs(a.im);
  const Value larger = select(real_is_larger, a.re, a.im);
  const Value ratio = select(real_is_larger, a.im, a.re) / larger;
  const Value norm = (1 + ratio * ratio) * larger;
  const Value major = 1 / norm;
  const Value minor = ratio / norm;
  return {select(real_is_larger, major, minor), -select(real_is_larger, minor, major)};
}

Parts integer_power(Parts base, Value exponent) {
  const Value is_negative = exponent < 0;
  const Value magnitude = bits_of(select(is_negative, -exponent, exponent));
  Parts power{base.re.like(1), base.re.like(0)};
  Parts squared = base;
  for (int bit = 0; bit < magnitude.bits(); ++bit) {
    const Value is_set = unequal(magnitude & magnitude.with_bits(std::uint64_t{1} << bit), 0);
    power = select(is_set, bit == 0 ? base : multiply(power, squared), power);
    squared = square(squared);
  }
  // A square is not multiplied by 1, which would change a zero's sign or make NaN of an infinity.
  const Value is_square = equal(magnitude, 2);
  power = select(is_square, square(base), power);
  return select(is_negative, reciprocal(power), power);
}

Value length(Parts a) { return hypotenuse(a.re, a.im); }

Value nearly_equal(Parts a, Parts b) {
  return is_negligible(length(on_each_part(Op::Sub, a, b)), length(a) + length(b), a.re.type);
}

}  // namespace

Parts multiply(Parts a, Parts b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }

Parts square(Parts a) { return {a.re * a.re - a.im * a.im, 2 * a.re * a.im}; }

Parts divide(Parts a, Parts b) {
  const Value size = length(b);
  const Parts unit{b.re / size, b.im / size};
  return {(a.re * unit.re + a.im * unit.im) / size, (a.im * unit.re - a.re * unit.im) / size};
}

Parts select(Value condition, Parts then, Parts otherwise) {
  if (!then.is_complex()) return {select(condition, then.re, otherwise.re)};
  return {select(condition, then.re, otherwise.re), select(condition, then.im, otherwise.im)};
}

Parts lower_complex(Op op, Parts a, Parts b) {
  switch (op) {
    case Op::Copy:
    case Op::Add:
    case Op::Sub:
    case Op::Neg:
    case Op::Sign:
    case Op::Floor:
    case Op::Ceil:
    case Op::Trunc:
    case Op::Rint:
    case Op::Round:
    case Op::CopySign: return on_each_part(op, a, b);
    case Op::Eq:
    case Op::IsFinite: return {both(on_each_part(op, a, b))};
    case Op::Ne:
    case Op::IsNan:
    case Op::IsInf:
    case Op::IsPosInf:
    case Op::IsNegInf: return {either(on_each_part(op, a, b))};
    case Op::NearlyEq: return {nearly_equal(a, b)};
    case Op::Mul: return multiply(a, b);
    case Op::Div: return divide(a, b);
    case Op::Square: return square(a);
    case Op::Reciprocal: return reciprocal(a);
    case Op::PowInt: return integer_power(a, b.re);
    case Op::Abs: return {length(a)};
    case Op::Real: return {a.re};
    case Op::Imag: return {a.im};
    case Op::Conj: return {a.re, -a.im};
    case Op::TimesI: return {-a.im, a.re};
    default: return lower_complex_math(op, a, b);
  }
}

}  // namespace fumo::jit::lowering
