// Operations on integers and Bit. Every guard is here, so that no primitive can trap.
#include "jit/lowering/definitions.hpp"

namespace fumo::jit::lowering {
namespace {

struct Division {
  Value quotient, remainder;
};

/// CPUs divide floats in vectors, and integers one by one. The quotient of narrow integers is never rounded across
/// a whole number. A compiler turns division by a literal into multiplication, which is faster still.
bool divides_as_floats(Value divisor) {
  return divisor.builder->target() == Target::Cpu && divisor.bits() <= 32 && !divisor.builder->is_literal(divisor);
}

/// `b` is neither 0 nor -1.
Division divide_safely(Value a, Value b, bool as_floats) {
  if (!as_floats) return {a / b, primitive(Op::Rem, a, b)};
  const DType exact = a.bits() <= 16 ? DType::SFloat : DType::DFloat;
  const Value dividend = convert(a, exact);
  const Value quotient = convert(dividend / convert(b, exact), a.type);
  return {quotient, a - quotient * b};
}

Division truncating_division(Value a, Value b) {
  const Value by_zero = equal(b, 0);
  const Value would_trap = is_signed(a.type) ? by_zero | equal(b, -1) : by_zero;
  const Division safe = divide_safely(a, choose(would_trap, 1, b), divides_as_floats(b));
  return {select(would_trap, a * b, safe.quotient), safe.remainder};
}

Division floored_division(Value a, Value b) {
  const auto [quotient, remainder] = truncating_division(a, b);
  if (is_unsigned(a.type)) return {quotient, remainder};
  const Value is_inexact = unequal(remainder, 0);
  const Value overshot = is_inexact & ((remainder ^ b) < 0);
  return {select(overshot, quotient - 1, quotient), select(overshot, remainder + b, remainder)};
}

Value shift(Op op, Value a, Value count) {
  const Value in_range = bits_of(count) < a.bits();
  if (op == Op::Shr && is_signed(a.type)) return a >> choose(in_range, count, a.bits() - 1);
  return choose(in_range, primitive(op, a, count & (a.bits() - 1)), 0);
}

/// As in Numo, the exponent is read as an Int32, and a negative one gives 0.
Value power(Value base, Value exponent) {
  const Value narrowed = convert(exponent, DType::Int32);
  // After this many squarings an even base is 0, and an odd one is 1 + u where u * u wraps to 0. The rest of the
  // exponent then takes one step, since (1 + u)^m = 1 + m * u.
  const int steps = std::max(3, base.bits() / 2 - 2);
  const auto [low_power, squared] = power_by_squaring(base, narrowed, steps);
  const Value rest = narrowed >> steps;
  const Value if_odd = 1 + convert(rest, base.type) * (squared - 1);
  const Value vanishes = equal(squared, 0) & (rest > 0);
  return choose(vanishes | (narrowed < 0), 0, low_power * if_odd);
}

Value lower_number(Op op, Value a, Value b) {
  switch (op) {
    case Op::Div: return truncating_division(a, b).quotient;
    case Op::Rem: return truncating_division(a, b).remainder;
    case Op::FloorDiv: return floored_division(a, b).quotient;
    case Op::FloorMod: return floored_division(a, b).remainder;
    case Op::Shl:
    case Op::Shr: return shift(op, a, b);
    case Op::Pow:
    case Op::PowInt: return power(a, b);
    case Op::RandomBits: return random_bits(a, b);
    default: undefined(op, a.type);
  }
}

}  // namespace

Value lower_integer(Op op, Value a, Value b) {
  switch (op) {
    case Op::And:
    case Op::Or:
    case Op::Xor: return primitive(op, a, b);
    case Op::Not: return ~a;
    case Op::Abs: return is_signed(a.type) ? primitive(Op::Max, a, -a) : a;
    case Op::Floor:
    case Op::Ceil:
    case Op::Trunc:
    case Op::Rint:
    case Op::Round: return a;
    case Op::NearlyEq: return equal(a, b);
    case Op::SignBit: return a < 0;
    case Op::IsNan:
    case Op::IsInf:
    case Op::IsPosInf:
    case Op::IsNegInf: return a.builder->literal(DType::Bit, 0);
    case Op::IsFinite: return a.builder->literal(DType::Bit, 1);
    default: break;
  }
  if (a.type == DType::Bit) undefined(op, a.type);
  return lower_number(op, a, b);
}

}  // namespace fumo::jit::lowering
