// The immediate path.
#include "tests/cpp/immediate_maps.hpp"
#include "tests/cpp/reduction_order.hpp"

using namespace fumo;
using namespace fumo::test;

TEST_CASE("an immediate map takes any operands as repeated, and may write over one") {
  constexpr int kCount = 1300;
  for (const Op op : {Op::Fma, Op::Clip}) {
    for (int repeated = 0; repeated < 8; ++repeated) {
      std::array<std::vector<double>, 3> values;
      std::array<HostOperand, 3> operands{};
      for (int i = 0; i < 3; ++i) {
        for (int point = 0; point < kCount; ++point) values[i].push_back((point * (7 - 2 * i)) % 50 + 20 * i);
        operands[i] = {values[i].data(), DType::DFloat, (repeated >> i & 1) != 0};
      }
      std::vector<double> expected;
      for (int point = 0; point < kCount; ++point) {
        const auto at = [&](int i) { return values[i][operands[i].repeated ? 0 : point]; };
        expected.push_back(op == Op::Fma ? at(0) * at(1) + at(2) : std::min(std::max(at(0), at(1)), at(2)));
      }
      REQUIRE(cpu_loops().map(op, DType::DFloat, operands, values[1].data(), kCount));
      CHECK(values[1] == expected);
    }
  }
}

TEST_CASE("an immediate complex map may write over its operand") {
  std::vector<std::complex<float>> values;
  std::vector<std::complex<float>> expected;
  const std::complex<float> factor(2, -3);
  for (int i = 0; i < 700; ++i) expected.push_back(values.emplace_back(i, 1 - i) * factor);
  const std::array operands{HostOperand{values.data(), DType::SComplex, false},
                            HostOperand{&factor, DType::SComplex, true}};
  REQUIRE(cpu_loops().map(Op::Mul, DType::SComplex, operands, values.data(), std::ssize(values)));
  CHECK(values == expected);
}

TEST_CASE("Bit operations give only 0 and 1") {
  using Bits = std::array<std::uint8_t, 4>;
  const Bits a{0, 0, 1, 1};
  const Bits b{0, 1, 0, 1};
  const std::array operands{HostOperand{a.data(), DType::Bit, false}, HostOperand{b.data(), DType::Bit, false}};
  for (const auto& [op, expected] : {std::pair{Op::Not, Bits{1, 1, 0, 0}},
                                     {Op::And, {0, 0, 0, 1}},
                                     {Op::Or, {0, 1, 1, 1}},
                                     {Op::Xor, {0, 1, 1, 0}},
                                     {Op::Eq, {1, 0, 0, 1}},
                                     {Op::Copy, a}}) {
    Bits out{};
    cpu_loops().map(op, DType::Bit, std::span(operands).first(info(op).arity), out.data(), 4);
    CHECK(out == expected);
  }
}

TEST_CASE("for a GPU, the host declines what would have other bits") {
  const auto loops = make_host_loops(Target::Cuda);
  const float in = 4;
  float out = -1;
  const std::array operands{HostOperand{&in, DType::SFloat, false}};
  CHECK_FALSE(loops->map(Op::Exp, DType::SFloat, operands, &out, 1));
  const Tensor matrix{&out, DType::SFloat, {1, 1, 1}, {1, 1, 1}};
  CHECK_FALSE(loops->call({Routine::MatMul, 0, std::array{matrix, matrix}, matrix}));
  CHECK(out == -1);
  CHECK(loops->map(Op::Sqrt, DType::SFloat, operands, &out, 1));
  CHECK(out == 2);
}

TEST_CASE("an immediate reduction follows any order") {
  std::mt19937 random(3);
  std::vector<std::complex<float>> data(1500);
  std::normal_distribution<float> normal;
  for (auto& value : data) value = {normal(random), normal(random)};
  const auto* floats = reinterpret_cast<const float*>(data.data());
  for (const Order order : {Order{}, Order{kHostLanes}, Order{2, 4}, Order{32, 2}, Order{1024, 4}}) {
    for (const auto& [length, step] : {std::pair{0, 1}, {1, 1}, {5, 2}, {16, 1}, {37, 1}, {333, 2}, {700, 1}}) {
      const auto expected = [&](int first, int stride) {
        std::vector<float> points;
        for (int i = 0; i < length; ++i) points.push_back(floats[first + i * stride]);
        return fold_in_order(points, order, 0.0F, std::plus<>());
      };
      std::array<float, 2> sums{};
      cpu_loops().reduce(Op::Add, {floats, DType::SFloat, 2, 700, length, step}, order, sums.data());
      CHECK(sums == std::array{expected(0, step), expected(700, step)});
      std::array<float, 4> parts{};
      cpu_loops().reduce(Op::Add, {floats, DType::SComplex, 2, 700, length, step}, order, parts.data());
      CHECK(parts == std::array{expected(0, 2 * step), expected(1, 2 * step), expected(1400, 2 * step),
                                expected(1401, 2 * step)});
    }
  }
}

TEST_CASE("an immediate minimum skips NaN unless there is nothing else") {
  const std::array<double, 6> data{NAN, 2, -1, NAN, NAN, NAN};
  std::array<double, 2> least{};
  cpu_loops().reduce(Op::Min, {data.data(), DType::DFloat, 2, 3, 3, 1}, Order{kHostLanes}, least.data());
  CHECK(least[0] == -1);
  CHECK(std::isnan(least[1]));
}
