// What Bit, integers and floats define alike, and the casts between them.
#include "jit/lowering/definitions.hpp"

namespace fumo::jit::lowering {
namespace {

Value float_to_integer(Value value, DType type) {
  const Value high = choose(value >= 0x1p64, -1, value - 0x1p64);
  // This takes NaN to the least Int64, which wraps to 0 in any narrower type.
  Value low = choose(value > -0x1p63, value, -0x1p63);
  if (size_of(type) == 8) low = choose(equal(value, value), low, 0);
  return convert(convert(select(value >= 0x1p63, high, low), DType::Int64), type);
}

Value sign(Value a) {
  if (is_float(a.type)) return choose(a > 0, 1, choose(a < 0, -1, choose(equal(a, 0), 0, a)));
  return choose(a > 0, 1, choose(a < 0, -1, a.like(0)));
}

}  // namespace

Value cast(Value value, DType type) {
  if (value.type == type) return value;
  if (type == DType::Bit) return unequal(value, 0);
  if (!is_float(value.type) || is_float(type)) return convert(value, type);
  return float_to_integer(value, type);
}

Squaring power_by_squaring(Value base, Value exponent, int bits) {
  Value result = base.like(1);
  for (int bit = 0; bit < bits; ++bit) {
    const Value is_set = unequal(exponent & exponent.with_bits(std::uint64_t{1} << bit), 0);
    result = select(is_set, bit == 0 ? base : result * base, result);
    base = base * base;
  }
  return {result, base};
}

Value lower_real(Op op, Value a, Value b, Value c) {
  switch (op) {
    case Op::Copy:
    case Op::Real:
    case Op::Conj: return a;
    case Op::Imag: return a.like(0);
    case Op::Min:
    case Op::Max: return primitive(op, a, b);
    case Op::Eq:
    case Op::Ne:
    case Op::Lt:
    case Op::Le: return compare(op, a, b);
    case Op::Gt: return a > b;
    case Op::Ge: return a >= b;
    case Op::Clamp:
      if (a.builder->target() == Target::Cuda && a.type == DType::SFloat) return primitive(op, a, b, c);
      [[fallthrough]];
    case Op::Clip: return at_most(at_least(a, b), c);
    default: break;
  }
  if (a.type == DType::Bit) return lower_integer(op, a, b);
  switch (op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul: return primitive(op, a, b);
    case Op::Neg: return -a;
    case Op::Square: return a * a;
    case Op::Sign: return sign(a);
    case Op::Reciprocal: return lower_real(Op::Div, a.like(1), a);
    default: return is_float(a.type) ? lower_float(op, a, b, c) : lower_integer(op, a, b);
  }
}

}  // namespace fumo::jit::lowering
