// Every scalar operation. A new one is a row here and a definition in jit/lowering.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "engine/dtype.hpp"

// Columns: name, operands, result type, cost class. Operands share one dtype unless a note says otherwise.
// Integers wrap, and no operation traps: a caller that must raise checks beforehand.
// clang-format off
#define FUMO_OPS(X)                                                                                              \
  /* The frame of a kernel; see kernel.hpp. */                                                                   \
  X(Literal, 0, Given, Free) X(Param, 0, Given, Free) X(Index, 0, Given, Cheap) X(Load, 2, Given, Cheap)         \
  X(Store, 3, Given, Cheap) X(Reduce, 1, Same, Cheap) X(Nearby, 1, Given, Cheap)                                  \
  X(Copy, 1, Same, Free)                                                                                         \
  /* To Bit is `!= 0`, from complex to real takes the real part, and integers wrap. A float goes to an integer   \
     through Int64 (UInt64 from 2^63 up), saturating there, with NaN as 0. */                                    \
  X(Cast, 1, Given, Cheap)                                                                                       \
  X(BitCast, 1, Given, Free)   /* between real types of one size */                                              \
  X(Select, 3, Second, Cheap)  /* Bit condition, then, else */                                                   \
  X(Add, 2, Same, Cheap) X(Sub, 2, Same, Cheap) X(Mul, 2, Same, Cheap) X(Neg, 1, Same, Cheap)                    \
  X(Div, 2, Same, Divide)      /* integers truncate; by zero gives 0 */                                          \
  X(Rem, 2, Same, Divide)      /* sign of the dividend, as C's % and fmod; integers by zero give 0 */            \
  X(FloorDiv, 2, Same, Divide) X(FloorMod, 2, Same, Divide) /* as Ruby's divmod */                               \
  X(Fma, 3, Same, Cheap)       /* floats; one rounding */                                                        \
  X(Min, 2, Same, Cheap)       /* b < a || a != a ? b : a */                                                     \
  X(Max, 2, Same, Cheap)       /* b > a || a != a ? b : a */                                                     \
  X(Abs, 1, Real, Cheap) X(Sign, 1, Same, Cheap) X(Square, 1, Same, Cheap) X(Reciprocal, 1, Same, Divide)        \
  X(Pow, 2, Same, Library)                                                                                       \
  X(PowInt, 2, Same, Library)  /* the exponent is an Int32 */                                                    \
  X(Floor, 1, Same, Cheap) X(Ceil, 1, Same, Cheap) X(Trunc, 1, Same, Cheap) X(Rint, 1, Same, Cheap)              \
  X(Round, 1, Same, Cheap) X(CopySign, 2, Same, Cheap)                                                           \
  X(And, 2, Same, Cheap) X(Or, 2, Same, Cheap) X(Xor, 2, Same, Cheap) X(Not, 1, Same, Cheap)                     \
  X(Shl, 2, Same, Cheap) X(Shr, 2, Same, Cheap) /* a count outside 0...bits shifts everything out */             \
  X(Eq, 2, Bit, Cheap) X(Ne, 2, Bit, Cheap) X(Lt, 2, Bit, Cheap) X(Le, 2, Bit, Cheap)                            \
  X(Gt, 2, Bit, Cheap) X(Ge, 2, Bit, Cheap) X(NearlyEq, 2, Bit, Divide)                                          \
  X(IsNan, 1, Bit, Cheap) X(IsInf, 1, Bit, Cheap) X(IsPosInf, 1, Bit, Cheap) X(IsNegInf, 1, Bit, Cheap)          \
  X(IsFinite, 1, Bit, Cheap) X(SignBit, 1, Bit, Cheap)                                                           \
  X(Clip, 3, Same, Cheap)      /* value, low, high; a NaN value stays */                                         \
  X(Clamp, 3, Same, Cheap)     /* Clip, where neither limit is zero or NaN */                                    \
  X(Real, 1, Real, Free) X(Imag, 1, Real, Free) X(Conj, 1, Same, Cheap) X(TimesI, 1, Same, Cheap)                \
  X(Arg, 1, Real, Library)                                                                                       \
  X(MakeComplex, 2, Complex, Free)                                                                               \
  X(Sqrt, 1, Same, Divide) X(Cbrt, 1, Same, Library) X(Hypot, 2, Same, Library)                                  \
  X(Exp, 1, Same, Library) X(Exp2, 1, Same, Library) X(Exp10, 1, Same, Library) X(Expm1, 1, Same, Library)       \
  X(Log, 1, Same, Library) X(Log2, 1, Same, Library) X(Log10, 1, Same, Library) X(Log1p, 1, Same, Library)       \
  X(Sin, 1, Same, Library) X(Cos, 1, Same, Library) X(Tan, 1, Same, Library) X(Sinc, 1, Same, Library)           \
  X(Asin, 1, Same, Library) X(Acos, 1, Same, Library) X(Atan, 1, Same, Library) X(Atan2, 2, Same, Library)       \
  X(Sinh, 1, Same, Library) X(Cosh, 1, Same, Library) X(Tanh, 1, Same, Library)                                  \
  X(Asinh, 1, Same, Library) X(Acosh, 1, Same, Library) X(Atanh, 1, Same, Library)                               \
  X(Erf, 1, Same, Library) X(Erfc, 1, Same, Library)                                                             \
  X(Ldexp, 2, Same, Divide)    /* the exponent is an Int32 */                                                    \
  X(FrexpFraction, 1, Same, Divide) X(FrexpExponent, 1, Int32, Divide)                                           \
  X(RandomBits, 2, Same, Library) /* UInt64 counter and key to 64 random bits */                           \
  /* Only lowering makes these. They convert between SFloat and the UInt16 bits of a half. */                    \
  X(WidenHFloat, 1, Given, Cheap) X(NarrowHFloat, 1, Given, Cheap) X(NarrowBFloat, 1, Given, Cheap)
// clang-format on

namespace fumo {

enum class Op : std::uint8_t {
#define FUMO_OP_NAME(name, ...) name,
  FUMO_OPS(FUMO_OP_NAME)
#undef FUMO_OP_NAME
};

/// How the result's dtype follows from the first operand's.
enum class Yields : std::uint8_t { Same, Second, Bit, Real, Complex, Int32, Given };

/// Roughly the instructions that one element takes.
enum class Cost : std::uint8_t { Free = 0, Cheap = 1, Divide = 6, Library = 16 };

struct OpInfo {
  std::string_view name;
  int arity;
  Yields yields;
  Cost cost;
};

inline constexpr std::array kOps{
#define FUMO_OP_INFO(name, arity, yields, cost) OpInfo{#name, arity, Yields::yields, Cost::cost},
    FUMO_OPS(FUMO_OP_INFO)
#undef FUMO_OP_INFO
};

constexpr const OpInfo& info(Op op) { return kOps[static_cast<std::size_t>(op)]; }

/// What a reduction by `combine` (Add, Mul, Min or Max) starts from. For a float Min or Max that is NaN.
Number identity_of(Op combine, DType type);

}  // namespace fumo
