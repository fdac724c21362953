// The primitives on one element, and the loop that applies one.
//
// Like its neighbours, this is compiled once for each instruction set. So everything has internal linkage, and
// calls builtins rather than the standard library's inline functions.
#pragma once

#include <type_traits>

#include "engine/half.hpp"
#include "runtime/cpu/loops.hpp"

// Tells the vectoriser that an output overlaps an operand exactly or not at all.
#ifdef __clang__
#define FUMO_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define FUMO_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace fumo::cpu {
namespace {  // NOLINT(google-build-namespaces,cert-dcl59-cpp,misc-anonymous-namespace-in-header)

/// A type in which T's arithmetic wraps: C++ would promote narrow integers to a signed int.
template <class T>
using Wrapping =
    std::conditional_t<std::is_integral_v<T>, std::conditional_t<sizeof(T) == 8, std::uint64_t, unsigned>, T>;

#define FUMO_BUILTIN(name, ...) \
  (sizeof(T) == 4 ? static_cast<T>(__builtin_##name##f(__VA_ARGS__)) : static_cast<T>(__builtin_##name(__VA_ARGS__)))

template <Op kOp, class T>
T apply(T a) {
  if constexpr (kOp == Op::Neg) return -a;
  if constexpr (kOp == Op::Abs && sizeof(T) == 4) return static_cast<T>(__builtin_fabsf(a));
  if constexpr (kOp == Op::Abs && sizeof(T) != 4) return static_cast<T>(__builtin_fabs(a));
  if constexpr (kOp == Op::Sqrt) return FUMO_BUILTIN(sqrt, a);
  if constexpr (kOp == Op::Floor) return FUMO_BUILTIN(floor, a);
  if constexpr (kOp == Op::Ceil) return FUMO_BUILTIN(ceil, a);
  if constexpr (kOp == Op::Trunc) return FUMO_BUILTIN(trunc, a);
  if constexpr (kOp == Op::Rint) return FUMO_BUILTIN(rint, a);
  return a;
}

template <class T>
int is_nan(T a) {
  return a != a;  // NOLINT(misc-redundant-expression)
}

template <Op kOp, class T>
auto apply(T a, T b) {
  if constexpr (kOp == Op::Add) return static_cast<T>(Wrapping<T>(a) + Wrapping<T>(b));
  if constexpr (kOp == Op::Sub) return static_cast<T>(Wrapping<T>(a) - Wrapping<T>(b));
  if constexpr (kOp == Op::Mul) return static_cast<T>(Wrapping<T>(a) * Wrapping<T>(b));
  if constexpr (kOp == Op::Div) return static_cast<T>(a / b);
  if constexpr (kOp == Op::Rem) return static_cast<T>(a % b);
  if constexpr (kOp == Op::Shl) return static_cast<T>(Wrapping<T>(a) << b);
  if constexpr (kOp == Op::Shr) return static_cast<T>(a >> b);
  if constexpr (kOp == Op::And) return static_cast<T>(a & b);
  if constexpr (kOp == Op::Or) return static_cast<T>(a | b);
  if constexpr (kOp == Op::Xor) return static_cast<T>(a ^ b);
  if constexpr (kOp == Op::Min) return ((b < a) | is_nan(a)) ? b : a;
  if constexpr (kOp == Op::Max) return ((b > a) | is_nan(a)) ? b : a;
  if constexpr (kOp == Op::Eq) return static_cast<std::uint8_t>(a == b);
  if constexpr (kOp == Op::Ne) return static_cast<std::uint8_t>(a != b);
  if constexpr (kOp == Op::Lt) return static_cast<std::uint8_t>(a < b);
  if constexpr (kOp == Op::Le) return static_cast<std::uint8_t>(a <= b);
}

template <Op kOp, class First, class T>
T apply(First a, T b, T c) {
  if constexpr (kOp == Op::Select) return a != 0 ? b : c;
  if constexpr (kOp == Op::Fma) return FUMO_BUILTIN(fma, a, b, c);
}

#undef FUMO_BUILTIN

/// An operand's elements. A repeated one is read before the loop, since the output may overwrite it.
template <class T, bool kRepeated>
class Source {
 public:
  explicit Source(const void* data) : data_(static_cast<const T*>(data)), first_(kRepeated ? *data_ : T{}) {}
  T operator[](std::int64_t i) const { return kRepeated ? first_ : data_[i]; }

 private:
  const T* data_;
  T first_;
};

template <Op kOp, class T, class Result = T>
void unary_loop(void* out, const void* a, const void* /*b*/, const void* /*c*/, std::int64_t count) {
  const Source<T, false> x(a);
  FUMO_INDEPENDENT
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): an Int8 is a number
  for (std::int64_t i = 0; i < count; ++i) static_cast<Result*>(out)[i] = static_cast<Result>(apply<kOp>(x[i]));
}

template <class From, class To, To (*Convert)(From)>
void conversion_loop(void* out, const void* a, const void* /*b*/, const void* /*c*/, std::int64_t count) {
  const Source<From, false> x(a);
  FUMO_INDEPENDENT
  for (std::int64_t i = 0; i < count; ++i) static_cast<To*>(out)[i] = Convert(x[i]);
}

template <Op kOp, class T, int kRepeated>
void binary_loop(void* out, const void* a, const void* b, const void* /*c*/, std::int64_t count) {
  using Result = decltype(apply<kOp>(T{}, T{}));
  const Source<T, (kRepeated & 1) != 0> x(a);
  const Source<T, (kRepeated & 2) != 0> y(b);
  FUMO_INDEPENDENT
  for (std::int64_t i = 0; i < count; ++i) static_cast<Result*>(out)[i] = apply<kOp>(x[i], y[i]);
}

template <Op kOp, class T, int kRepeated>
void ternary_loop(void* out, const void* a, const void* b, const void* c, std::int64_t count) {
  const Source<std::conditional_t<kOp == Op::Select, std::uint8_t, T>, (kRepeated & 1) != 0> x(a);
  const Source<T, (kRepeated & 2) != 0> y(b);
  const Source<T, (kRepeated & 4) != 0> z(c);
  FUMO_INDEPENDENT
  for (std::int64_t i = 0; i < count; ++i) static_cast<T*>(out)[i] = apply<kOp>(x[i], y[i], z[i]);
}

template <Op kOp, class T>
constexpr Variants binary_variants() {
  return {{binary_loop<kOp, T, 0>, binary_loop<kOp, T, 1>, binary_loop<kOp, T, 2>}};
}

template <Op kOp, class T>
constexpr Variants ternary_variants() {
  return {{ternary_loop<kOp, T, 0>, ternary_loop<kOp, T, 1>, ternary_loop<kOp, T, 2>, ternary_loop<kOp, T, 3>,
           ternary_loop<kOp, T, 4>, ternary_loop<kOp, T, 5>, ternary_loop<kOp, T, 6>}};
}

}  // namespace
}  // namespace fumo::cpu
