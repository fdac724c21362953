// Each exact operation on real numbers, against plain C++.
#include "jit/lowering.hpp"

#include "engine/error.hpp"
#include "tests/cpp/immediate_maps.hpp"

using namespace fumo;
using namespace fumo::test;

namespace {

/// Holds any operand of any integer type.
__extension__ using Wide = __int128;

template <class T>
void check_integers(Op op, Wide (*expected)(Wide, Wide)) {
  auto values = edge_values<T>();
  std::mt19937_64 random(1);
  for (int i = 0; i < 24; ++i) values.push_back(static_cast<T>(random()));
  check_exactly(op, values, values, [&](T a, T b) { return static_cast<T>(expected(a, b)); });
}

Wide floored_quotient(Wide a, Wide b) { return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0); }

std::uint64_t wrapped_power(std::uint64_t base, std::int32_t exponent) {
  if (exponent <= 0) return exponent == 0 ? 1 : 0;
  const std::uint64_t root = wrapped_power(base, exponent / 2);
  return root * root * (exponent % 2 == 1 ? base : 1);
}

Kernel one_operation(Op op, DType type) {
  Kernel kernel;
  kernel.extents = {Arg{4}};
  kernel.accesses = {Access{.offset = {}, .strides = {Arg{1}}}};
  kernel.code = {{.op = Op::Load, .type = type, .access = 0},
                 {.op = op, .type = type, .in = {0, kNoValue, kNoValue}},
                 {.op = Op::Store, .type = type, .in = {kNoValue, kNoValue, 1}, .access = 0, .data = 1}};
  return kernel;
}

auto count_of(const Kernel& kernel, Op op) { return std::ranges::count(kernel.code, op, &Instr::op); }

}  // namespace

TEST_CASE_TEMPLATE("integer operations wrap and never trap", T, std::int8_t, std::int16_t, std::int32_t, std::int64_t,
                   std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t) {
  constexpr int kBits = 8 * sizeof(T);
  const auto check = check_integers<T>;
  check(Op::Add, [](Wide a, Wide b) { return a + b; });
  check(Op::Sub, [](Wide a, Wide b) { return a - b; });
  check(Op::Mul, [](Wide a, Wide b) -> Wide { return std::uint64_t(a) * std::uint64_t(b); });
  check(Op::Div, [](Wide a, Wide b) { return b == 0 ? 0 : a / b; });
  check(Op::Rem, [](Wide a, Wide b) { return b == 0 ? 0 : a % b; });
  check(Op::FloorDiv, [](Wide a, Wide b) { return b == 0 ? 0 : floored_quotient(a, b); });
  check(Op::FloorMod, [](Wide a, Wide b) { return b == 0 ? 0 : a - b * floored_quotient(a, b); });
  check(Op::Shl, [](Wide a, Wide b) { return b < 0 || b >= kBits ? 0 : a << b; });
  check(Op::Shr, [](Wide a, Wide b) { return a >> (b < 0 || b >= kBits ? kBits : b); });
  check(Op::Pow, [](Wide a, Wide b) -> Wide { return wrapped_power(a, static_cast<std::int32_t>(b)); });
  check(Op::Min, [](Wide a, Wide b) { return a < b ? a : b; });
  check(Op::Max, [](Wide a, Wide b) { return a > b ? a : b; });
  check(Op::And, [](Wide a, Wide b) { return a & b; });
  check(Op::Or, [](Wide a, Wide b) { return a | b; });
  check(Op::Xor, [](Wide a, Wide b) { return a ^ b; });
  check(Op::Not, [](Wide a, Wide) { return ~a; });
  check(Op::Neg, [](Wide a, Wide) { return -a; });
  check(Op::Abs, [](Wide a, Wide) { return a < 0 ? -a : a; });
  check(Op::Sign, [](Wide a, Wide) -> Wide { return (a > 0) - (a < 0); });
  check(Op::Reciprocal, [](Wide a, Wide) { return a == 0 ? 0 : 1 / a; });
  check(Op::Round, [](Wide a, Wide) { return a; });
  auto exponents = edge_values<int>();
  for (int bit = 3; bit < 31; ++bit) exponents.insert(exponents.end(), {1 << bit, (1 << bit) + 5});
  check_exactly(Op::PowInt, edge_values<T>(), exponents, [](T a, int b) { return T(wrapped_power(a, b)); });
}

TEST_CASE_TEMPLATE("comparisons follow C", T, std::int8_t, std::uint32_t, std::int64_t, float, double) {
  const auto values = edge_values<T>();
  check_exactly(Op::Eq, values, values, std::equal_to<>());
  check_exactly(Op::Ne, values, values, std::not_equal_to<>());
  check_exactly(Op::Lt, values, values, std::less<>());
  check_exactly(Op::Le, values, values, std::less_equal<>());
  check_exactly(Op::Gt, values, values, std::greater<>());
  check_exactly(Op::Ge, values, values, std::greater_equal<>());
}

TEST_CASE_TEMPLATE("exact float operations follow C", T, float, double) {
  const auto values = edge_values<T>();
  const auto check = [&](Op op, T (*expected)(T, T)) { check_exactly(op, values, values, expected); };
  check(Op::Add, [](T a, T b) { return a + b; });
  check(Op::Sub, [](T a, T b) { return a - b; });
  check(Op::Mul, [](T a, T b) { return a * b; });
  check(Op::Div, [](T a, T b) { return a / b; });
  check(Op::Rem, [](T a, T b) { return std::fmod(a, b); });
  check(Op::Min, [](T a, T b) { return b < a || std::isnan(a) ? b : a; });
  check(Op::Max, [](T a, T b) { return b > a || std::isnan(a) ? b : a; });
  check(Op::CopySign, [](T a, T b) { return std::copysign(a, b); });
  check(Op::Neg, [](T a, T) { return -a; });
  check(Op::Abs, [](T a, T) { return std::abs(a); });
  check(Op::Sqrt, [](T a, T) { return std::sqrt(a); });
  check(Op::Square, [](T a, T) { return a * a; });
  check(Op::Reciprocal, [](T a, T) { return 1 / a; });
  check(Op::Floor, [](T a, T) { return std::floor(a); });
  check(Op::Ceil, [](T a, T) { return std::ceil(a); });
  check(Op::Trunc, [](T a, T) { return std::trunc(a); });
  check(Op::Rint, [](T a, T) { return std::rint(a); });
  check(Op::Round, [](T a, T) { return std::round(a); });
  check(Op::Sign, [](T a, T) { return std::isnan(a) ? a : T((a > 0) - (a < 0)); });
  const auto test = [&](Op op, bool (*expected)(T, T)) { check_exactly(op, values, values, expected); };
  test(Op::IsNan, [](T a, T) { return std::isnan(a); });
  test(Op::IsInf, [](T a, T) { return std::isinf(a); });
  test(Op::IsPosInf, [](T a, T) { return std::isinf(a) && a > 0; });
  test(Op::IsNegInf, [](T a, T) { return std::isinf(a) && a < 0; });
  test(Op::IsFinite, [](T a, T) { return std::isfinite(a); });
  test(Op::SignBit, [](T a, T) { return std::signbit(a); });
}

TEST_CASE_TEMPLATE("ldexp and frexp follow C, through the subnormals", T, float, double) {
  const auto values = edge_values<T>();
  auto exponents = edge_values<int>();
  for (const int base : {126, 149, 254, 277, 1022, 1074, 2046, 2098}) {
    for (int step = -1; step <= 2; ++step) exponents.insert(exponents.end(), {base + step, -base - step});
  }
  check_exactly(Op::Ldexp, values, exponents, [](T a, int b) { return std::ldexp(a, b); });
  check_exactly(Op::FrexpFraction, values, std::vector{0}, [](T a, int b) { return std::frexp(a, &b); });
  check_exactly(Op::FrexpExponent, values, std::vector{0}, [](T a, int b) {
    if (std::isfinite(a)) std::frexp(a, &b);
    return b;
  });
}

TEST_CASE_TEMPLATE("compound float operations give Ruby's and Numo's values", T, float, double) {
  using List = std::vector<T>;
  constexpr T kInfinity = std::numeric_limits<T>::infinity();
  constexpr T kEpsilon = std::numeric_limits<T>::epsilon();
  const List dividends{7.5, -7.5, 7.5, -7.5, 6, -5, kInfinity};
  const List divisors{2, 2, -2, -2, -3, kInfinity, 2};
  CHECK(mapped<T>(Op::FloorDiv, dividends, divisors) == List{3, -4, -4, 3, -2, -1, kInfinity});
  CHECK(mapped<T>(Op::FloorMod, List{7.5, -7.5, 7.5, -7.5, -5}, List{2, 2, -2, -2, kInfinity}) ==
        List{1.5, 0.5, -0.5, -1.5, kInfinity});
  CHECK(mapped<T>(Op::PowInt, List{NAN, -3, 2, 0, 2, -2, -1, 2},
                  std::vector{0, 5, -3, -1, 64, 101, INT32_MAX, INT32_MIN}) ==
        List{1, -243, 0.125, kInfinity, 0x1p64, -0x1p101, -1, 0});
  CHECK(mapped<std::uint8_t>(Op::NearlyEq, List{1, 1, 0, NAN}, List{1 + 4 * kEpsilon, 1 + 5 * kEpsilon, 0, NAN}) ==
        std::vector<std::uint8_t>{1, 0, 1, 0});
  const auto clipped = mapped<T>(Op::Clip, List{-1, 0.5, 9, NAN}, List(4, 0), List(4, 1));
  CHECK(List(clipped.begin(), clipped.end() - 1) == List{0, 0.5, 1});
  CHECK(std::isnan(clipped.back()));
  CHECK(mapped<T>(Op::Fma, List{1 + kEpsilon}, List{1 - kEpsilon}, List{-1}) == List{-kEpsilon * kEpsilon});
  CHECK(std::isnan(mapped<T>(Op::FloorDiv, List{1}, List{0})[0]));
  CHECK(mapped<T>(Op::Sinc, List{0})[0] == 1);
  CHECK(mapped<T>(Op::Sinc, List{2})[0] == doctest::Approx(std::sin(2) / 2));
}

TEST_CASE("every cast agrees with that of a single number") {
  std::vector<Number> numbers;
  for (const double value : edge_values<double>()) numbers.push_back(Number::from_double(DType::DComplex, value, 2));
  for (const double value : edge_values<double>()) numbers.push_back(Number::from_double(DType::DFloat, value));
  for (const auto value : edge_values<std::int64_t>()) numbers.push_back(Number::from_int(DType::Int64, value));
  for (std::size_t pair = 0; pair < kDTypes.size() * kDTypes.size(); ++pair) {
    const auto from = static_cast<DType>(pair / kDTypes.size());
    const auto to = static_cast<DType>(pair % kDTypes.size());
    const auto differs = [&](const Number& number) {
      const Number source = number.to(from);
      const Number expected = source.to(to);
      Number actual{.dtype = to};
      cpu_loops().map(Op::Cast, to, std::array{HostOperand{source.bytes.data(), from, false}}, actual.bytes.data(), 1);
      return actual.bytes != expected.bytes && !(std::isnan(actual.real()) && std::isnan(expected.real()));
    };
    CHECK_MESSAGE(std::ranges::count_if(numbers, differs) == 0, std::string(info(from).name), " to ",
                  std::string(info(to).name));
  }
}

TEST_CASE("random bits are Philox4x32-10") {
  using Words = std::vector<std::uint64_t>;
  // The published answer for a counter and a key of zero begins with the words 6627e8d5 and e169c58d.
  CHECK(mapped<std::uint64_t>(Op::RandomBits, Words{0}, Words{0}) == Words{0xe169c58d6627e8d5});
  const auto values = edge_values<std::uint64_t>();
  check_exactly(Op::RandomBits, values, values, [](std::uint64_t counter, std::uint64_t key) {
    using Word = std::uint32_t;
    std::array<Word, 4> x{Word(counter), Word(counter >> 32), 0, 0};
    for (Word round = 0; round < 10; ++round) {
      const std::uint64_t p = 0xD2511F53ULL * x[0];
      const std::uint64_t q = 0xCD9E8D57ULL * x[2];
      x = {Word(q >> 32) ^ x[1] ^ (Word(key) + round * 0x9E3779B9), Word(q),
           Word(p >> 32) ^ x[3] ^ (Word(key >> 32) + round * 0xBB67AE85), Word(p)};
    }
    return x[0] | std::uint64_t{x[1]} << 32;
  });
}

TEST_CASE("lowering shares equal values and drops unused ones") {
  Kernel kernel = one_operation(Op::Sin, DType::DFloat);
  kernel.code.insert(kernel.code.begin() + 2, {kernel.code[1],
                                               {.op = Op::Cos, .type = DType::DFloat, .in = {0, kNoValue, kNoValue}},
                                               {.op = Op::Add, .type = DType::DFloat, .in = {1, 2, kNoValue}}});
  kernel.code.back().in[2] = 4;
  const Kernel lowered = jit::lower(kernel, Target::Cpu);
  CHECK(count_of(lowered, Op::Sin) == 1);
  CHECK(lowered.code.size() == 4);
}

TEST_CASE("only the CPU has functions written out") {
  for (const Op op : {Op::Exp, Op::Log, Op::Tanh, Op::Erf}) {
    CHECK(count_of(jit::lower(one_operation(op, DType::SFloat), Target::Cpu), op) == 0);
    CHECK(count_of(jit::lower(one_operation(op, DType::SFloat), Target::Cuda), op) == 1);
  }
}

TEST_CASE("an operation that a dtype lacks is a type error") {
  CHECK_THROWS_WITH_AS(jit::lower(one_operation(Op::Sqrt, DType::Int32), Target::Cpu), "Sqrt is not defined for Int32",
                       Error);
  CHECK_THROWS_AS(jit::lower(one_operation(Op::Not, DType::DFloat), Target::Cpu), Error);
  CHECK_THROWS_AS(jit::lower(one_operation(Op::Erf, DType::SComplex), Target::Cpu), Error);
}
