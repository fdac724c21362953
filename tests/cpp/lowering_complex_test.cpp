// Complex operations, against the standard library's in extended precision.
#include <numbers>

#include "tests/cpp/immediate_maps.hpp"

using namespace fumo;
using namespace fumo::test;

namespace {

using Exact = std::complex<long double>;

/// Off the axes, where the branch cuts are.
template <class T>
std::vector<std::complex<T>> plane_points() {
  const std::vector<T> parts{-2.25, -1.125, -0.375, 0.25, 0.75, 1.75};
  std::vector<std::complex<T>> points;
  for (const T real : parts) {
    for (const T imaginary : parts) points.emplace_back(real, imaginary);
  }
  return points;
}

template <class T>
void check_near(Op op, Exact (*expected)(Exact, Exact)) {
  using Z = std::complex<T>;
  const auto [a, b] = all_pairs(plane_points<T>(), plane_points<T>());
  const auto actual = info(op).arity == 1 ? mapped<Z>(op, a) : mapped<Z>(op, a, b);
  int far = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const Exact exact = expected(a[i], b[i]);
    if (!(std::abs(Exact(actual[i]) - exact) <= 16 * std::numeric_limits<T>::epsilon() * std::abs(exact))) ++far;
  }
  CHECK_MESSAGE(far == 0, std::string(info(op).name));
}

}  // namespace

TEST_CASE_TEMPLATE("complex functions are near their true values", T, float, double) {
  const auto check = check_near<T>;
  check(Op::Add, [](Exact a, Exact b) { return a + b; });
  check(Op::Sub, [](Exact a, Exact b) { return a - b; });
  check(Op::Mul, [](Exact a, Exact b) { return a * b; });
  check(Op::Div, [](Exact a, Exact b) { return a / b; });
  check(Op::Pow, [](Exact a, Exact b) { return std::pow(a, b); });
  check(Op::Square, [](Exact a, Exact) { return a * a; });
  check(Op::Reciprocal, [](Exact a, Exact) { return 1.0L / a; });
  check(Op::Conj, [](Exact a, Exact) { return std::conj(a); });
  check(Op::TimesI, [](Exact a, Exact) { return a * Exact(0, 1); });
  check(Op::Sqrt, [](Exact a, Exact) { return std::sqrt(a); });
  check(Op::Cbrt, [](Exact a, Exact) { return std::pow(a, 1.0L / 3); });
  check(Op::Exp, [](Exact a, Exact) { return std::exp(a); });
  check(Op::Exp2, [](Exact a, Exact) { return std::pow(2.0L, a); });
  check(Op::Exp10, [](Exact a, Exact) { return std::pow(10.0L, a); });
  check(Op::Log, [](Exact a, Exact) { return std::log(a); });
  check(Op::Log2, [](Exact a, Exact) { return std::log(a) / std::log(2.0L); });
  check(Op::Log10, [](Exact a, Exact) { return std::log10(a); });
  check(Op::Sin, [](Exact a, Exact) { return std::sin(a); });
  check(Op::Cos, [](Exact a, Exact) { return std::cos(a); });
  check(Op::Tan, [](Exact a, Exact) { return std::tan(a); });
  check(Op::Sinc, [](Exact a, Exact) { return std::sin(a) / a; });
  check(Op::Sinh, [](Exact a, Exact) { return std::sinh(a); });
  check(Op::Cosh, [](Exact a, Exact) { return std::cosh(a); });
  check(Op::Tanh, [](Exact a, Exact) { return std::tanh(a); });
  check(Op::Asin, [](Exact a, Exact) { return std::asin(a); });
  check(Op::Acos, [](Exact a, Exact) { return std::acos(a); });
  check(Op::Atan, [](Exact a, Exact) { return std::atan(a); });
  check(Op::Asinh, [](Exact a, Exact) { return std::asinh(a); });
  check(Op::Atanh, [](Exact a, Exact) { return std::atanh(a); });
  // Numo's branch has the other sign in the left half plane.
  check(Op::Acosh, [](Exact a, Exact) { return a.real() > 0 ? std::acosh(a) : -std::acosh(a); });
}

TEST_CASE_TEMPLATE("complex operations keep their special cases", T, float, double) {
  using Z = std::complex<T>;
  using List = std::vector<Z>;
  using Bits = std::vector<std::uint8_t>;
  constexpr T kHuge = std::numeric_limits<T>::max() / 2;
  CHECK(mapped<Z>(Op::PowInt, List(5, {1, 1}), std::vector{0, 1, 2, 11, -2}) ==
        List{{1, 0}, {1, 1}, {0, 2}, {-32, 32}, {0, -0.5}});
  CHECK(identical(mapped<Z>(Op::PowInt, List{{-2, 0}}, std::vector{2})[0], Z{4, -0.0}));
  CHECK(mapped<Z>(Op::Pow, List{0, 0}, List{0, 2}) == List{1, 0});
  CHECK(mapped<Z>(Op::Sqrt, List{0, -4, 9}) == List{0, {0, 2}, 3});
  CHECK(mapped<Z>(Op::Sinc, List{0}) == List{1});
  CHECK(mapped<Z>(Op::Tanh, List{{800, 1}}) == List{1});
  CHECK(mapped<Z>(Op::Div, List{{0, kHuge}}, List{kHuge}) == List{{0, 1}});
  CHECK(mapped<Z>(Op::Round, List{{0.5, -2.5}}) == List{{1, -3}});
  CHECK(mapped<Z>(Op::Sign, List{{-4, 3}}) == List{{-1, 1}});
  CHECK(mapped<T>(Op::Abs, List{{3, -4}, {NAN, -INFINITY}, kHuge}) == std::vector<T>{5, INFINITY, kHuge});
  CHECK(mapped<T>(Op::Arg, List{-1}) == std::vector{std::numbers::pi_v<T>});
  CHECK(mapped<T>(Op::Imag, List{{1, 2}}) == std::vector<T>{2});
  CHECK(mapped<Z>(Op::MakeComplex, std::vector<T>{1}, std::vector<T>{2}) == List{{1, 2}});
  CHECK(mapped<std::uint8_t>(Op::Eq, List(3, {1, 2}), List{{1, 2}, {1, 3}, {0, 2}}) == Bits{1, 0, 0});
  CHECK(mapped<std::uint8_t>(Op::NearlyEq, List(2, {1, 0}), List{{1, 1e-20}, {1, 1e-3}}) == Bits{1, 0});
  CHECK(mapped<std::uint8_t>(Op::IsNan, List{{1, NAN}, {NAN, 1}, 1}) == Bits{1, 1, 0});
  CHECK(mapped<std::uint8_t>(Op::IsFinite, List{{1, INFINITY}, 1}) == Bits{0, 1});
}
