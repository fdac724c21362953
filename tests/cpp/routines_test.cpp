// Each routine against a plain loop. The shapes are chosen to reach every path of the host's and the GPU's code.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <limits>
#include <numeric>
#include <random>
#include <set>
#include <vector>

#include "engine/operations.hpp"

using namespace fumo;

namespace {

template <class T>
std::vector<T> elements(const Array& array) {
  std::vector<T> values(static_cast<std::size_t>(array.size()));
  read_all(array, values.data());
  return values;
}

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0;
}

template <class Draw>
auto drawn(std::int64_t count, const Draw& draw) {
  std::mt19937_64 random(static_cast<std::uint64_t>(count));
  std::vector<decltype(draw(random()))> values(static_cast<std::size_t>(count));
  for (auto& value : values) value = draw(random());
  return values;
}

/// Any bits at all, with many ties and every awkward value.
template <class T>
T awkward(std::uint64_t word) {
  using Limits = std::numeric_limits<T>;
  const T special[] = {T(0),
                       T(-0.0),
                       Limits::max(),
                       Limits::lowest(),
                       Limits::infinity(),
                       T(1),
                       Limits::quiet_NaN(),
                       T(-Limits::infinity()),
                       T(-Limits::quiet_NaN())};
  if (word % 3 == 0) return special[word / 3 % std::size(special)];
  T value;
  std::memcpy(&value, &word, sizeof value);
  return value;
}

template <class T>
void check_sort(DType dtype, const Dims& shape, DType place_type = DType::Int32) {
  CAPTURE(info(dtype).name);
  CAPTURE(to_string(shape));
  const auto values = drawn(element_count(shape), awkward<T>);
  const Array input = from_host(dtype, shape, values.data());
  const auto sorted = elements<T>(call(Routine::Sort, 0, dtype, shape, {&input, 1}));
  const Array places = call(Routine::ArgSort, 0, place_type, shape, {&input, 1});

  std::vector<std::int64_t> expected(values.size());
  std::int64_t misplaced = 0;
  for (std::int64_t start = 0; start < input.size(); start += shape[1]) {
    const T* row = values.data() + start;
    const T* result = sorted.data() + start;
    std::int64_t* order = expected.data() + start;
    std::iota(order, order + shape[1], 0);
    std::stable_sort(order, order + shape[1],
                     [&](auto a, auto b) { return row[a] < row[b] || (!std::isnan(row[a]) && std::isnan(row[b])); });
    std::int64_t minus_zeros = std::count_if(row, row + shape[1], [](T x) { return x == 0 && std::signbit(x); });
    for (std::int64_t i = 0; i < shape[1]; ++i) {
      const T wanted = row[order[i]];
      misplaced += std::isnan(wanted) ? !std::isnan(result[i]) : result[i] != wanted;
      if (wanted == 0) misplaced += std::signbit(result[i]) != (minus_zeros-- > 0);
    }
  }
  CHECK(misplaced == 0);
  CHECK(same_bits(elements<std::int64_t>(cast(places, DType::Int64)), expected));
}

/// `draw` gives values that no order of `combine` rounds.
template <class Draw>
void check_scan(Op combine, DType dtype, const Dims& shape, const Draw& draw) {
  CAPTURE(info(dtype).name);
  CAPTURE(to_string(shape));
  auto values = drawn(element_count(shape), draw);
  using T = typename decltype(values)::value_type;
  const Array input = from_host(dtype, shape, values.data());
  const auto result = elements<T>(call(Routine::Scan, static_cast<std::int64_t>(combine), dtype, shape, {&input, 1}));
  T* const running = values.data();
  for (std::int64_t i = 0; i < input.size(); ++i) {
    if (i / shape[2] % shape[1] == 0) continue;
    const T before = running[i - shape[2]];
    running[i] = static_cast<T>(combine == Op::Add ? before + running[i] : before * running[i]);
  }
  CHECK((result == values));
}

template <class T>
T small(std::uint64_t word) {
  return static_cast<T>(static_cast<int>(word % 9) - 4);
}

template <class Part>
std::complex<Part> unit(std::uint64_t word) {
  const std::complex<Part> units[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
  return units[word % 4];
}

template <class Position>
void check_positions(DType dtype, std::int64_t size, std::uint64_t one_in) {
  CAPTURE(size);
  auto bits = drawn(size, [&](std::uint64_t word) { return static_cast<std::uint8_t>(word % one_in == 0); });
  bits.back() = 1;
  const Array input = from_host(DType::Bit, {size}, bits.data());
  for (const int wanted : {0, 1}) {
    std::vector<Position> expected;
    for (std::size_t i = 0; i < bits.size(); ++i) {
      if (bits[i] == wanted) expected.push_back(static_cast<Position>(i));
    }
    if (expected.empty()) continue;
    CHECK(same_bits(elements<Position>(call(Routine::Positions, wanted, dtype, {std::ssize(expected)}, {&input, 1})),
                    expected));
  }
}

template <class Value, class Weight>
void check_bins(DType dtype, DType weight_type, std::int64_t size, std::int64_t bins) {
  CAPTURE(size);
  CAPTURE(bins);
  // Half fall in one bin.
  const auto count = static_cast<std::uint64_t>(bins);
  const auto values =
      drawn(size, [&](std::uint64_t word) { return static_cast<Value>(word % 2 == 0 ? count / 2 : word / 2 % count); });
  const auto weights = drawn(size, small<Weight>);
  std::vector<std::uint32_t> counts(count);
  std::vector<Weight> sums(count);
  for (std::size_t i = 0; i < values.size(); ++i) {
    ++counts[static_cast<std::size_t>(values[i])];
    sums[static_cast<std::size_t>(values[i])] += weights[i];
  }
  const Array inputs[] = {from_host(dtype, {size}, values.data()), from_host(weight_type, {size}, weights.data())};
  CHECK(same_bits(elements<std::uint32_t>(call(Routine::BinCount, 0, DType::UInt32, {bins}, {inputs, 1})), counts));
  CHECK(same_bits(elements<Weight>(call(Routine::BinCount, 0, weight_type, {bins}, inputs)), sums));
}

}  // namespace

TEST_CASE("routines: sorts order every dtype") {
  for (const Dims& shape : {Dims{150, 9}, Dims{70, 19}, Dims{1, 2500}, Dims{1, 9001}}) {
    check_sort<std::int8_t>(DType::Int8, shape);
    check_sort<std::uint16_t>(DType::UInt16, shape);
    check_sort<std::int32_t>(DType::Int32, shape, DType::Int64);
    check_sort<std::uint64_t>(DType::UInt64, shape);
    check_sort<double>(DType::DFloat, shape);
  }
}

TEST_CASE("routines: sorts take rows of any length and number") {
  for (const Dims& shape : {Dims{1, 1}, Dims{300, 1}, Dims{3, 700}, Dims{1, 40'001}, Dims{2, 5001}, Dims{301, 131}}) {
    check_sort<float>(DType::SFloat, shape);
  }
  check_sort<double>(DType::DFloat, {5, 3001});
  check_sort<std::int8_t>(DType::Int8, {5, 3001});
  check_sort<double>(DType::DFloat, {3, 9001});
  check_sort<std::int8_t>(DType::Int8, {2, 1 << 20});
}

TEST_CASE("routines: sorts take rows at each limit of a thread and of a block") {
  for (const std::int64_t length : {10, 11, 16, 17, 32, 33, 48, 263}) check_sort<float>(DType::SFloat, {531, length});
  for (const std::int64_t length : {2048, 2049, 4099, 7680, 7681, 8192, 8193}) {
    check_sort<float>(DType::SFloat, {3, length});
  }
  for (const std::int64_t length : {4608, 4609, 5632, 5633}) check_sort<double>(DType::DFloat, {2, length});
}

TEST_CASE("routines: scans take lines of any length and spacing") {
  for (const Dims& shape :
       {Dims{1, 1, 1}, Dims{300, 7, 1}, Dims{5, 32, 3}, Dims{3, 33, 1}, Dims{2, 1024, 1}, Dims{2, 2100, 3},
        Dims{1, 140'001, 1}, Dims{2, 1100, 9}, Dims{2, 70, 601}, Dims{4100, 35, 1}, Dims{2100, 3, 1}, Dims{1, 3, 2100},
        Dims{1, 30'001, 3}, Dims{700, 3, 3}, Dims{1, 700, 70}, Dims{7, 9000, 1}, Dims{3300, 300, 1}}) {
    check_scan(Op::Add, DType::SFloat, shape, small<float>);
  }
}

TEST_CASE("routines: a scan's segments may hold several tiles") {
  check_scan(Op::Add, DType::Int64, {1, 1'100'001, 1}, small<std::int64_t>);
  check_scan(Op::Add, DType::DFloat, {3, 4200, 130}, small<double>);
}

TEST_CASE("routines: scans add and multiply every kind of number") {
  for (const Dims& shape : {Dims{2, 1300, 1}, Dims{1, 70, 9}, Dims{1100, 3, 1}, Dims{1, 9001, 3}}) {
    check_scan(Op::Add, DType::Int8, shape, small<std::int8_t>);
    check_scan(Op::Add, DType::Int64, shape, small<std::int64_t>);
    check_scan(Op::Add, DType::DComplex, shape, unit<double>);
    check_scan(Op::Mul, DType::Int16, shape, [](std::uint64_t word) { return static_cast<std::int16_t>(word | 1); });
    check_scan(Op::Mul, DType::UInt32, shape, [](std::uint64_t word) { return static_cast<std::uint32_t>(word | 1); });
    check_scan(Op::Mul, DType::DFloat, shape, [](std::uint64_t word) { return word % 2 == 0 ? 2.0 : -0.5; });
    check_scan(Op::Mul, DType::SComplex, shape, unit<float>);
  }
}

TEST_CASE("routines: a short scan rounds as a loop does") {
  const auto fraction = [](std::uint64_t word) { return static_cast<float>(word % 1000 + 500) / 999; };
  check_scan(Op::Add, DType::SFloat, {50, kSerialScanLength, 1}, fraction);
  check_scan(Op::Mul, DType::SFloat, {50, kSerialScanLength, 1}, fraction);
}

TEST_CASE("routines: positions come in order, however dense") {
  for (const std::int64_t size : {1, 33, 2048, 2049, 140'001}) check_positions<std::int32_t>(DType::Int32, size, 2);
  check_positions<std::int64_t>(DType::Int64, 140'001, 50'000);
  check_positions<std::int64_t>(DType::Int64, 5000, 1);
}

TEST_CASE("routines: a position is superseded by any later one that equals it") {
  for (const std::int64_t size : {1, 2, 257, 4096, 40'001}) {
    for (const std::uint64_t choices : {1, 100, 50'000}) {
      for (const std::int64_t stride : {1L, 3L << 30}) {
        const auto positions = drawn(size, [&](std::uint64_t word) { return std::int64_t(word % choices) * stride; });
        std::set<std::int64_t> later;
        std::vector<std::uint8_t> expected(positions.size());
        for (std::size_t i = positions.size(); i-- > 0;) expected[i] = later.insert(positions[i]).second ? 0 : 1;
        const Array input = from_host(DType::Int64, {size}, positions.data());
        CHECK(
            same_bits(elements<std::uint8_t>(call(Routine::Superseded, 0, DType::Bit, {size}, {&input, 1})), expected));
      }
    }
  }
}

TEST_CASE("routines: bins are counted and weighed") {
  check_bins<std::int8_t, float>(DType::Int8, DType::SFloat, 1, 1);
  check_bins<std::int8_t, float>(DType::Int8, DType::SFloat, 1024, 1);
  check_bins<std::int8_t, float>(DType::Int8, DType::SFloat, 40'001, 100);
  check_bins<std::int64_t, double>(DType::Int64, DType::DFloat, 40'001, 70'000);
}
