// Conversions of the 16-bit floats. Single precision has over twice their bits, so an exact operation that is rounded
// to it and then to a half gives what one rounding would.
#include "jit/lowering/definitions.hpp"

namespace fumo::jit::lowering {
namespace {

Value conversion(Op op, Value value, DType type) {
  return value.builder->emit({.op = op, .type = type, .in = {value.id, kNoValue, kNoValue}});
}

/// Truncates a DFloat, and sets the last bit if that lost anything, so that the next rounding sees no false tie.
Value round_to_odd(Value value) {
  const Value nearest = convert(value, DType::SFloat);
  const Value back = convert(nearest, DType::DFloat);
  const Value size = abs(value);
  const Value overshot = convert(size < abs(back), DType::UInt32);
  const Value truncated = bits_of(nearest) - overshot;
  return reinterpret(truncated | convert(unequal(back, value), DType::UInt32), DType::SFloat);
}

}  // namespace

Value widen(Value bits, DType half) {
  if (half == DType::HFloat) return conversion(Op::WidenHFloat, bits, DType::SFloat);
  return reinterpret(convert(bits, DType::UInt32) << 16, DType::SFloat);
}

Value narrow(Value value, DType half) {
  // An integer that single precision would round is beyond an HFloat anyway.
  const bool rounds_twice =
      value.type == DType::DFloat || (half == DType::BFloat && is_integer(value.type) && value.bits() > 16);
  const Value single = rounds_twice ? round_to_odd(convert(value, DType::DFloat)) : convert(value, DType::SFloat);
  return conversion(half == DType::HFloat ? Op::NarrowHFloat : Op::NarrowBFloat, single, DType::UInt16);
}

}  // namespace fumo::jit::lowering
