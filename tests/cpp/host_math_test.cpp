// The error of each math function on the CPU, against C's in extended precision.
#include <cstring>

#include "runtime/cpu/loops.hpp"
#include "tests/cpp/immediate_maps.hpp"

using namespace fumo;
using namespace fumo::test;

namespace {

using Precise = long double;

struct Function {
  Op op;
  Precise (*exact)(Precise, Precise);
};

/// glibc's `powl` takes -2^63 for an odd power of an infinity.
Precise exact_power(Precise a, Precise b) { return std::isinf(a) ? std::pow(double(a), double(b)) : powl(a, b); }

#define UNARY(op, name)                                \
  Function {                                           \
    Op::op, [](Precise a, Precise) { return name(a); } \
  }
const std::array kFunctions{UNARY(Cbrt, cbrtl),
                            UNARY(Exp, expl),
                            UNARY(Exp2, exp2l),
                            UNARY(Exp10, exp10l),
                            UNARY(Expm1, expm1l),
                            UNARY(Log, logl),
                            UNARY(Log2, log2l),
                            UNARY(Log10, log10l),
                            UNARY(Log1p, log1pl),
                            UNARY(Sin, sinl),
                            UNARY(Cos, cosl),
                            UNARY(Tan, tanl),
                            UNARY(Asin, asinl),
                            UNARY(Acos, acosl),
                            UNARY(Atan, atanl),
                            UNARY(Sinh, sinhl),
                            UNARY(Cosh, coshl),
                            UNARY(Tanh, tanhl),
                            UNARY(Asinh, asinhl),
                            UNARY(Acosh, acoshl),
                            UNARY(Atanh, atanhl),
                            UNARY(Erf, erfl),
                            UNARY(Erfc, erfcl),
                            Function{Op::Pow, exact_power},
                            Function{Op::Atan2, atan2l},
                            Function{Op::Hypot, hypotl},
                            Function{Op::Rem, fmodl}};
#undef UNARY

constexpr int kSamples = 2000;

/// Edges, the ends of each function's range, any bit pattern, and numbers of usual sizes.
template <class T>
std::pair<std::vector<T>, std::vector<T>> operands() {
  auto pairs = all_pairs(edge_values<T>(), edge_values<T>());
  const T last_finite_exp = std::nextafter(std::log(std::numeric_limits<T>::max()), T{0});
  pairs.first.push_back(last_finite_exp);
  pairs.second.push_back(last_finite_exp);
  // Powers of one half take a path of their own.
  for (const T edge : edge_values<T>()) {
    pairs.first.insert(pairs.first.end(), {edge, edge});
    pairs.second.insert(pairs.second.end(), {0.5, 1.5});
  }
  // Quotients at and around whole numbers, where a remainder's division may round up.
  for (std::int64_t whole = 1; whole < std::int64_t{1} << 55; whole = 3 * whole + 1) {
    const T product = static_cast<T>(whole) * T(0.1);
    for (const T near : {std::nextafter(product, T{0}), product, -product, std::nextafter(product, 2 * product)}) {
      pairs.first.push_back(near);
      pairs.second.push_back(T(0.1));
    }
  }
  std::mt19937_64 random(7);
  std::uniform_real_distribution<T> unit(-1, 1);
  for (auto* list : {&pairs.first, &pairs.second}) {
    for (int i = 0; i < kSamples; ++i) {
      constexpr std::array<T, 12> kEnds{10, 27, 38.5, 45, 88, 104, 128, 150, 308, 710, 745, 1024};
      const T end = kEnds[i % kEnds.size()] + 2 * unit(random);
      const auto pattern = static_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(random());
      const T any = std::bit_cast<T>(pattern);
      list->insert(list->end(),
                   {unit(random), 4 * unit(random), 30 * unit(random), end, -end, std::isnan(any) ? 0 : any});
    }
  }
  return pairs;
}

/// Infinite where a NaN, an infinity or the sign of a zero is wrong.
template <class T>
Precise ulps_from(T actual, Precise exact) {
  using Limits = std::numeric_limits<T>;
  const auto rounded = static_cast<T>(exact);
  if (!std::isfinite(rounded) || !std::isfinite(actual) || exact == 0) return identical(actual, rounded) ? 0 : INFINITY;
  const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
  return std::abs(actual - exact) / std::ldexp(Precise{Limits::epsilon()}, exponent);
}

template <class T>
void check_error(const Function& function, const std::vector<T>& a, const std::vector<T>& b,
                 const std::vector<T>& actual) {
  Precise worst = 0;
  std::size_t at = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const Precise error = ulps_from(actual[i], function.exact(a[i], b[i]));
    if (error > worst) std::tie(worst, at) = std::pair(error, i);
  }
  const Precise bound = function.op == Op::Rem ? 0 : 2;
  CHECK_MESSAGE(worst <= bound, std::string(info(function.op).name), "(", a[at], ", ", b[at], ") gave ", actual[at]);
}

}  // namespace

TEST_CASE_TEMPLATE("math operations are within 2 ulp everywhere", T, float, double) {
  const auto [a, b] = operands<T>();
  for (const Function& function : kFunctions) {
    check_error(function, a, b,
                info(function.op).arity == 1 ? mapped<T>(function.op, a) : mapped<T>(function.op, a, b));
  }
}

TEST_CASE_TEMPLATE("math calls are as accurate with each instruction set, wherever an element lies", T, float, double) {
  const auto [a, b] = operands<T>();
  for (const cpu::Loops loops : cpu::supported_loops()) {
    for (const Function& function : kFunctions) {
      const jit::HostMath call = loops.math(function.op, dtype_of<T>());
      std::vector<T> together = a;
      call(together.data(), together.data(), b.data(), std::ssize(a));
      check_error(function, a, b, together);
      std::vector<T> apart(a.size());
      for (std::size_t i = 0; i < a.size(); ++i) call(&apart[i], &a[i], &b[i], 1);
      CHECK_MESSAGE(std::ranges::equal(together, apart, identical<T>), std::string(info(function.op).name));
    }
  }
}
