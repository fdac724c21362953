// The math calls of both the interpreter and compiled code. See elementwise.hpp for the rules of this folder.
//
// Most use SLEEF's deterministic functions. The result in one lane never depends on the other lanes.
#pragma once

#include <sleef.h>

#include <cmath>

#include "runtime/cpu/loops/vectors.hpp"

#if defined(__AVX512F__)
#define FUMO_SLEEF_SINGLE(name, accuracy) Sleef_finz_##name##f16_##accuracy##avx512f
#define FUMO_SLEEF_DOUBLE(name, accuracy) Sleef_finz_##name##d8_##accuracy##avx512f
#elif defined(__AVX2__) && defined(__FMA__)
#define FUMO_SLEEF_SINGLE(name, accuracy) Sleef_finz_##name##f8_##accuracy##avx2
#define FUMO_SLEEF_DOUBLE(name, accuracy) Sleef_finz_##name##d4_##accuracy##avx2
#elif defined(__x86_64__)
#define FUMO_SLEEF_SINGLE(name, accuracy) Sleef_cinz_##name##f4_##accuracy##sse2
#define FUMO_SLEEF_DOUBLE(name, accuracy) Sleef_cinz_##name##d2_##accuracy##sse2
#elif defined(__aarch64__)
#define FUMO_SLEEF_SINGLE(name, accuracy) Sleef_finz_##name##f4_##accuracy##advsimd
#define FUMO_SLEEF_DOUBLE(name, accuracy) Sleef_finz_##name##d2_##accuracy##advsimd
#else
#error "Fumo runs on x86-64 and AArch64"
#endif

// Columns: operation, C function, SLEEF's accuracy class.
// clang-format off
#define FUMO_UNARY_MATH(X)                                                                             \
  X(Cbrt, cbrt, u10) X(Exp, exp, u10) X(Exp2, exp2, u10) X(Exp10, exp10, u10) X(Expm1, expm1, u10)     \
  X(Log, log, u10) X(Log2, log2, u10) X(Log10, log10, u10) X(Log1p, log1p, u10)                        \
  X(Sin, sin, u10) X(Cos, cos, u10) X(Tan, tan, u10)                                                   \
  X(Asin, asin, u10) X(Acos, acos, u10) X(Atan, atan, u10)                                             \
  X(Sinh, sinh, u10) X(Cosh, cosh, u10) X(Tanh, tanh, u10)                                             \
  X(Asinh, asinh, u10) X(Acosh, acosh, u10) X(Atanh, atanh, u10) X(Erf, erf, u10) X(Erfc, erfc, u15)
#define FUMO_BINARY_MATH(X) X(Pow, pow, u10) X(Atan2, atan2, u10) X(Hypot, hypot, u05) X(Rem, fmod, )
// clang-format on

namespace fumo::cpu {
namespace {  // NOLINT(google-build-namespaces,cert-dcl59-cpp,misc-anonymous-namespace-in-header)

template <Op kOp>
struct Function;

#define FUMO_FUNCTION(op, name, accuracy, ...)                                                               \
  template <>                                                                                                \
  struct Function<Op::op> {                                                                                  \
    static Singles sleef(Singles a, [[maybe_unused]] Singles b) {                                            \
      return FUMO_SLEEF_SINGLE(name, accuracy)(__VA_ARGS__);                                                 \
    }                                                                                                        \
    static Doubles sleef(Doubles a, [[maybe_unused]] Doubles b) {                                            \
      return FUMO_SLEEF_DOUBLE(name, accuracy)(__VA_ARGS__);                                                 \
    }                                                                                                        \
    [[maybe_unused]] static double libm(double a, [[maybe_unused]] double b) { return ::name(__VA_ARGS__); } \
  };
#define FUMO_UNARY_FUNCTION(op, name, accuracy) FUMO_FUNCTION(op, name, accuracy, a)
#define FUMO_BINARY_FUNCTION(op, name, accuracy) FUMO_FUNCTION(op, name, accuracy, a, b)
FUMO_UNARY_MATH(FUMO_UNARY_FUNCTION)
FUMO_BINARY_MATH(FUMO_BINARY_FUNCTION)

/// Whether SLEEF's result is unspecified or inaccurate for these operands, so that C's library has to give it.
template <Op kOp, class T>
bool is_beyond_sleef(T a, [[maybe_unused]] T b, [[maybe_unused]] T result) {
  constexpr bool kSingle = sizeof(T) == 4;
  [[maybe_unused]] const T size = apply<Op::Abs>(a);
  if constexpr (kOp == Op::Sinh || kOp == Op::Cosh) return size > T(kSingle ? 88 : 709);
  if constexpr (kOp == Op::Asinh || kOp == Op::Acosh) return size > T(kSingle ? 1e19 : 1e154);
  if constexpr (kOp == Op::Log1p) return size > T(kSingle ? 1e37 : 1e306);
  if constexpr (kOp == Op::Rem) return size > apply<Op::Abs>(b) * T(kSingle ? 1e30 : 1e290);
  // These overflow a little early.
  if constexpr (kOp == Op::Pow || kOp == Op::Exp || kOp == Op::Expm1)
    return apply<Op::Abs>(result) == T(__builtin_inf());
  return false;
}

template <Op kOp, class T>
Vector<T> evaluate_in_libraries(Vector<T> a, Vector<T> b) {
  Vector<T> result = Function<kOp>::sleef(a, b);
  std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t> beyond = 0;
#pragma GCC unroll 1
  for (int lane = 0; lane < kWidth<T>; ++lane) beyond |= is_beyond_sleef<kOp>(a[lane], b[lane], result[lane]) ? -1 : 0;
  if (beyond == 0) [[likely]]
    return result;
#pragma GCC unroll 1
  for (int lane = 0; lane < kWidth<T>; ++lane) {
    if (is_beyond_sleef<kOp>(a[lane], b[lane], result[lane]))
      result[lane] = static_cast<T>(Function<kOp>::libm(a[lane], b[lane]));
  }
  return result;
}

/// Rounding makes a small quotient's whole part at most one too large, and what that leaves is exact.
template <class T>
Vector<T> remainder(Vector<T> a, Vector<T> b) {
  using Bits = decltype(a < b);
  constexpr T kWholeSize = sizeof(T) == 4 ? 0x1p23 : 0x1p52;
  const auto sign_bit = Bits(-Vector<T>{});
  const auto dividend = Vector<T>(Bits(a) & ~sign_bit);
  const auto divisor = Vector<T>(Bits(b) & ~sign_bit);
  const Vector<T> quotient = dividend / divisor;
  // A divisor of 0, as in the unused lanes of a row's last vector, gives NaN below.
  const Bits is_small = ((quotient < kWholeSize) & (divisor < T(__builtin_inf()))) | (divisor == 0);
  if (!is_all_zero(~is_small)) return evaluate_in_libraries<Op::Rem, T>(a, b);
  const Vector<T> nearest = (quotient + kWholeSize) - kWholeSize;
  const Vector<T> rest = multiply_add(nearest > quotient ? 1 - nearest : -nearest, divisor, dividend);
  return Vector<T>(Bits(rest < 0 ? rest + divisor : rest) | (Bits(a) & sign_bit));
}

template <Op kOp, class T>
Vector<T> evaluate(Vector<T> a, Vector<T> b) {
  if constexpr (kOp == Op::Rem && kHasFma) return remainder<T>(a, b);
  if constexpr (kOp == Op::Pow) {
    if (is_all_zero(b)) return b + 1;
    // A square root is correctly rounded, and many times quicker.
    if (const auto is_root = (b == T(0.5)) & (a >= 0); !is_all_zero(is_root)) {
      Vector<T> roots;
#pragma GCC unroll 1
      for (int lane = 0; lane < kWidth<T>; ++lane) roots[lane] = apply<Op::Sqrt>(apply<Op::Abs>(T(a[lane])));
      return is_all_zero(~is_root) ? roots : is_root ? roots : evaluate_in_libraries<kOp, T>(a, b);
    }
  }
  return evaluate_in_libraries<kOp, T>(a, b);
}

/// Reads an operand a vector at a time. Spare lanes hold 1, which no function is slow on.
template <class T>
class VectorSource {
 public:
  VectorSource(const void* data, bool repeated) : data_(static_cast<const T*>(data)), repeated_(repeated) {
    for (int lane = 0; lane < kWidth<T>; ++lane) filler_[lane] = repeated ? *data_ : 1;
  }
  [[nodiscard]] Vector<T> read(std::int64_t first, std::int64_t count) const {
    Vector<T> vector = filler_;
    if (!repeated_) __builtin_memcpy(&vector, data_ + first, count * sizeof(T));
    return vector;
  }

 private:
  const T* data_;
  bool repeated_;
  Vector<T> filler_{};
};

template <Op kOp, class T, int kRepeated>
void math_loop(void* out, const void* a, const void* b, const void* /*c*/, std::int64_t count) {
  // C's library takes a fraction of SLEEF's time for this one.
  if constexpr (kOp == Op::Erfc && sizeof(T) == 8) {
    for (std::int64_t i = 0; i < count; ++i) static_cast<T*>(out)[i] = ::erfc(static_cast<const T*>(a)[i]);
    return;
  }
  constexpr bool kBinary = info(kOp).arity == 2;
  const VectorSource<T> x(a, (kRepeated & 1) != 0);
  const VectorSource<T> y(kBinary ? b : a, (kRepeated & 2) != 0);
  const auto run = [&](std::int64_t first, std::int64_t lanes) __attribute__((always_inline)) {
    const Vector<T> operand = x.read(first, lanes);
    const Vector<T> result = evaluate<kOp, T>(operand, kBinary ? y.read(first, lanes) : operand);
    __builtin_memcpy(static_cast<T*>(out) + first, &result, lanes * sizeof(T));
  };
  std::int64_t done = 0;
  for (; done + kWidth<T> <= count; done += kWidth<T>) run(done, kWidth<T>);
  if (done < count) run(done, count - done);
}

template <Op kOp, class T>
void host_math(void* out, const void* a, const void* b, std::int64_t count) {
  math_loop<kOp, T, 0>(out, a, b, nullptr, count);
}

}  // namespace
}  // namespace fumo::cpu
