// The definitions of the operations, by subject. Each `lower_` function passes on what is not its own.
#pragma once

#include "jit/lowering/builder.hpp"

namespace fumo::jit::lowering {

/// A number of any dtype. A real one has no `im`.
struct Parts {
  Value re, im{};
  [[nodiscard]] bool is_complex() const { return im.id != kNoValue; }
};

/// Throws the type error for an operation that the dtype lacks.
[[noreturn]] void undefined(Op op, DType type);

// real.cpp: what Bit, integers and floats define alike.
Value lower_real(Op op, Value a, Value b = {}, Value c = {});
/// `Op::Cast` between real types.
Value cast(Value value, DType type);

struct Squaring {
  Value power;  ///< The base to the power in the exponent's low `bits`.
  Value base;   ///< The base to the power 2^`bits`.
};
Squaring power_by_squaring(Value base, Value exponent, int bits);

// integer.cpp, which covers Bit.
Value lower_integer(Op op, Value a, Value b);

// float.cpp
Value lower_float(Op op, Value a, Value b, Value c);
Value copy_sign(Value magnitude, Value sign);
/// Whether `difference` is within two of `type`'s epsilons of `size`.
Value is_negligible(Value difference, Value size, DType type);

Value nearly_equal(Value a, Value b, DType type);

/// The layout of SFloat or DFloat.
struct FloatFormat {
  explicit constexpr FloatFormat(DType type)
      : fraction_bits(type == DType::SFloat ? 23 : 52), bias(type == DType::SFloat ? 127 : 1023) {}
  [[nodiscard]] constexpr std::uint64_t fraction_mask() const { return (std::uint64_t{1} << fraction_bits) - 1; }
  [[nodiscard]] constexpr std::uint64_t exponent_mask() const {
    return static_cast<std::uint64_t>(2 * bias + 1) << fraction_bits;
  }
  int fraction_bits, bias;
};

// half.cpp. Between operations a half is its UInt16 bits.
/// To SFloat.
Value widen(Value bits, DType half);
/// From any real type.
Value narrow(Value value, DType half);

// math.cpp: the functions of C's math library.
Value lower_math(Op op, Value a, Value b);
Value hypotenuse(Value a, Value b);

// complex.cpp. The exponent of a PowInt is `b.re`.
Parts lower_complex(Op op, Parts a, Parts b);
Parts multiply(Parts a, Parts b);
Parts divide(Parts a, Parts b);
Parts square(Parts a);
Parts select(Value condition, Parts then, Parts otherwise);

// complex_math.cpp
Parts lower_complex_math(Op op, Parts a, Parts b);

// random.cpp
Value random_bits(Value counter, Value key);

}  // namespace fumo::jit::lowering
