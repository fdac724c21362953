// Runs one operation on host vectors, through its lowering and the interpreter's loops.
#pragma once

#include <doctest/doctest.h>

#include <bit>
#include <cmath>
#include <complex>
#include <limits>
#include <random>
#include <vector>

#include "runtime/runtime.hpp"

namespace fumo::test {

template <class T>
constexpr DType dtype_of() {
  if constexpr (std::is_integral_v<T>) {
    const auto smallest = static_cast<unsigned>(std::is_signed_v<T> ? DType::Int8 : DType::UInt8);
    return static_cast<DType>(smallest + std::countr_zero(sizeof(T)));
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? DType::SFloat : DType::DFloat;
  } else {
    return sizeof(T) == 8 ? DType::SComplex : DType::DComplex;
  }
}

inline HostLoops& cpu_loops() {
  static const auto loops = make_host_loops(Target::Cpu);
  return *loops;
}

/// A predicate's result is read as `std::uint8_t`.
template <class Result, class First, class... Rest>
std::vector<Result> mapped(Op op, const std::vector<First>& first, const std::vector<Rest>&... rest) {
  const std::array operands{HostOperand{first.data(), dtype_of<First>(), false},
                            HostOperand{rest.data(), dtype_of<Rest>(), false}...};
  std::vector<Result> out(first.size());
  const DType type = info(op).yields == Yields::Bit ? DType::Bit : dtype_of<Result>();
  REQUIRE(cpu_loops().map(op, type, operands, out.data(), std::ssize(out)));
  return out;
}

/// Equal, with the same sign if zero, or both NaN.
template <class T>
bool identical(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return a == b;
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
  } else {
    return identical(a.real(), b.real()) && identical(a.imag(), b.imag());
  }
}

template <class T>
std::vector<T> edge_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{0, 1, 2, 3, 7, 8, 31, 32, 63, 64, 100, Limits::max(), Limits::max() - 1, Limits::max() / 2 + 1};
  if constexpr (std::is_floating_point_v<T>) {
    values.insert(values.end(), {T(0.1), 0.5, std::nextafter(T(0.5), T(0)), 1.5, 2.5, 1 / Limits::epsilon() + 1,
                                 Limits::min(), Limits::denorm_min(), 3 * Limits::denorm_min(), 0x1p31, 0x1p32, 0x1p63,
                                 0x1.8p63, 0x1p64, Limits::infinity(), Limits::quiet_NaN()});
  }
  for (const T value : std::vector<T>(values))
    values.push_back(value == Limits::lowest() ? T{1} : static_cast<T>(-value));
  return values;
}

/// Every pairing of two lists, as two lists of one length.
template <class A, class B>
std::pair<std::vector<A>, std::vector<B>> all_pairs(const std::vector<A>& firsts, const std::vector<B>& seconds) {
  std::pair<std::vector<A>, std::vector<B>> pairs;
  for (const A& a : firsts) {
    pairs.first.insert(pairs.first.end(), seconds.size(), a);
    pairs.second.insert(pairs.second.end(), seconds.begin(), seconds.end());
  }
  return pairs;
}

/// Checks `op` against `expected(a, b)` on every pairing. An operation of one operand is given only `a`.
template <class A, class B, class Expected>
void check_exactly(Op op, const std::vector<A>& firsts, const std::vector<B>& seconds, const Expected& expected) {
  using Value = decltype(expected(A{}, B{}));
  using Result = std::conditional_t<std::is_same_v<Value, bool>, std::uint8_t, Value>;
  const auto [a, b] = all_pairs(firsts, seconds);
  const auto actual = info(op).arity == 1 ? mapped<Result>(op, a) : mapped<Result>(op, a, b);
  std::size_t agreed = 0;
  while (agreed < a.size() && identical<Result>(actual[agreed], expected(a[agreed], b[agreed]))) ++agreed;
  const std::size_t shown = agreed % a.size();
  const A x = a[shown];
  const B y = b[shown];
  CHECK_MESSAGE(agreed == a.size(), std::string(info(op).name), "(", +x, ", ", +y, ") gave ", +actual[shown]);
}

}  // namespace fumo::test
