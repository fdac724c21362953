#include "tests/cpp/random_program.hpp"

#include <algorithm>
#include <format>
#include <functional>
#include <memory>
#include <numeric>
#include <random>

#include "engine/operations.hpp"

namespace fumo::test {
namespace {

using Words = std::vector<std::uint32_t>;

/// An array, and its model: the place in shared cells of each of its elements, in row-major order.
struct Pair {
  Array array;
  std::shared_ptr<Words> cells;
  std::vector<std::int64_t> places;

  [[nodiscard]] Words values() const {
    Words all;
    for (const auto place : places) all.push_back((*cells)[place]);
    return all;
  }
};

Pair fresh(Array array, Words values) {
  std::vector<std::int64_t> places(values.size());
  std::iota(places.begin(), places.end(), 0);
  return {std::move(array), std::make_shared<Words>(std::move(values)), std::move(places)};
}

/// For each element of `shape`, the number `offset + coordinates . strides`.
std::vector<std::int64_t> positions(const Dims& shape, const Dims& strides, std::int64_t offset) {
  std::vector<std::int64_t> all{offset};
  for (int axis = 0; axis < shape.size(); ++axis) {
    std::vector<std::int64_t> next;
    for (const auto start : all) {
      for (std::int64_t i = 0; i < shape[axis]; ++i) next.push_back(start + i * strides[axis]);
    }
    all = std::move(next);
  }
  return all;
}

/// Applies a view to the array, and to a row-major stand-in that shows which of the model's places it takes.
Pair view_of(const Pair& pair, const std::function<Array(const Array&)>& view) {
  const Array picked = view({{}, {}, pair.array.shape, row_major_strides(pair.array.shape), 0, pair.array.dtype});
  Pair result{view(pair.array), pair.cells, positions(picked.shape, picked.strides, picked.offset)};
  for (auto& place : result.places) place = pair.places[place];
  return result;
}

std::uint32_t apply_model(Op op, std::uint32_t a, std::uint32_t b) {
  const bool less = static_cast<std::int32_t>(a) < static_cast<std::int32_t>(b);
  switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Min: return less ? a : b;
    default: return less ? b : a;
  }
}

class Program {
 public:
  explicit Program(const ProgramOptions& options)
      : options_(options), choices_(options.seed), sizes_(options.seed * 1000 + options.variation) {}

  ProgramResult run() {
    Dims shape;
    for (auto rank = 1 + choose(3); rank > 0; --rank) shape.push_back(extent(options_.largest / element_count(shape)));
    for (int i = 0; i < 2; ++i) attempt([&] { create(shape); });
    for (auto steps = 6 + choose(20); steps > 0; --steps) attempt([&] { step(); });
    if (choose(2) == 0) attempt([&] { evaluate_some(); });
    for (const Pair& pair : pool_) attempt([&] { read(pair); });
    return result_;
  }

 private:
  void attempt(const std::function<void()>& work) {
    if (!options_.attempt) return work();
    const std::tuple start(choices_, sizes_);
    options_.attempt([&] {
      std::tie(choices_, sizes_) = start;
      work();
    });
  }

  std::int64_t choose(std::int64_t count) { return static_cast<std::int64_t>(choices_() % count); }
  std::int64_t vary(std::int64_t count) { return static_cast<std::int64_t>(sizes_() % count); }
  Pair any() { return pool_[pool_.size() - 1 - std::min(choose(std::ssize(pool_)), choose(std::ssize(pool_)))]; }
  int any_axis(const Array& array) { return static_cast<int>(choose(12) % array.rank()); }

  std::int64_t extent(std::int64_t limit) {
    static constexpr std::array<std::int64_t, 10> kAround{1, 3, 4, 7, 16, 40, 128, 600, 2500, 20000};
    const std::int64_t base = kAround[choose(kAround.size())];
    const bool varies = choose(2) == 0;
    return std::min(limit, base + (varies && options_.variation != 0 ? vary(base + 1) : 0));
  }

  void keep(const char* what, Pair pair) {
    result_.trace += std::format("{} {}\n", what, to_string(pair.array.shape));
    if (pair.array.rank() == 0) pair = view_of(pair, [](const Array& array) { return expand(array, 0); });
    pool_.push_back(std::move(pair));
    if (pool_.size() <= 5) return;
    const auto dropped = pool_.begin() + choose(4);
    if (options_.keeps_garbage) garbage_.push_back(dropped->array);
    pool_.erase(dropped);
  }

  Array temporary(Array array) {
    if (options_.keeps_garbage) garbage_.push_back(array);
    return array;
  }

  void create(const Dims& shape) {
    Words values(element_count(shape));
    const auto kind = choose(4);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = kind == 0 ? 3 : kind == 1 ? i : sizes_() % 201 - 100;
    Array array = kind == 0   ? filled(Number::from_int(options_.dtype, 3), shape)
                  : kind == 1 ? cast(iota(shape, row_major_strides(shape)), options_.dtype)
                              : cast(from_host(DType::Int32, shape, values.data()), options_.dtype);
    // Inexact values make the order of a sum show.
    if (!is_integer(array.dtype)) array = map(Op::Mul, array, Number::from_double(array.dtype, 0.013));
    keep("create", fresh(array, values));
  }

  Pair random_view(const Pair& pair) {
    const int axis = any_axis(pair.array);
    const std::int64_t length = pair.array.shape[axis];
    const std::int64_t start = vary(length);
    switch (choose(7)) {
      case 0: return view_of(pair, [&](const Array& a) { return slice(a, axis, length - 1, length, -1); });
      case 1:
        return view_of(pair,
                       [&](const Array& a) { return slice(a, axis, start % 2, (length - start % 2 + 1) / 2, 2); });
      case 2: return view_of(pair, [&](const Array& a) { return slice(a, axis, start, 1); });
      case 3: {
        Dims axes;
        for (int i = 0; i < pair.array.rank(); ++i) axes.push_back((i + 1) % pair.array.rank());
        return view_of(pair, [&](const Array& a) { return permute(a, axes); });
      }
      case 4: return view_of(pair, [&](const Array& a) { return slice(a, axis, start, 1 + (length - start) / 8); });
      default: {
        const std::int64_t count = std::max<std::int64_t>(1, length - 2);
        const std::int64_t shift = choose(3) % (length - count + 1);
        return view_of(pair, [&](const Array& a) { return slice(a, axis, shift, count); });
      }
    }
  }

  /// Picks along one axis by a list, which may repeat.
  Pair indexed_view(const Pair& pair) {
    const Array& array = pair.array;
    const int axis = any_axis(array);
    Dims shape = array.shape;
    shape[axis] = 1 + vary(choose(2) == 0 ? shape[axis] : 1 + shape[axis] / 8);
    std::vector<std::int64_t> list(shape[axis]);
    for (auto& item : list) item = vary(array.shape[axis]);
    Dims list_shape(array.rank(), 1);
    list_shape[axis] = shape[axis];
    Dims strides = array.strides;
    const Array jumps = map(Op::Mul, from_host(DType::Int64, list_shape, list.data()),
                            Number::from_int(DType::Int64, std::exchange(strides[axis], 0)));
    Dims model_strides = row_major_strides(array.shape);
    const std::int64_t inner = std::exchange(model_strides[axis], 0);
    Pair result{view_at(array, map(Op::Add, iota(shape, strides, array.offset), jumps), false), pair.cells,
                positions(shape, model_strides, 0)};
    for (std::int64_t i = 0; i < std::ssize(result.places); ++i) {
      result.places[i] = pair.places[result.places[i] + list[i / inner % shape[axis]] * inner];
    }
    return result;
  }

  /// A view of some array that broadcasts to `shape`, with its model stretched to that shape.
  Pair partner(const Dims& shape) {
    Pair pair = any();
    while (pair.array.rank() > shape.size()) pair = view_of(pair, [](const Array& a) { return pick(a, 0, 0); });
    for (int axis = 0; axis < pair.array.rank(); ++axis) {
      const std::int64_t length = pair.array.shape[axis];
      const std::int64_t wanted = shape[shape.size() - pair.array.rank() + axis];
      const std::int64_t count = choose(8) != 0 && length >= wanted ? wanted : 1;
      const std::int64_t start = vary(length - count + 1);
      pair = view_of(pair, [&](const Array& a) { return slice(a, axis, start, count); });
    }
    pair.places = view_of(pair, [&](const Array& a) { return broadcast(a, shape); }).places;
    return pair;
  }

  Pair combine(const Pair& a, const Pair& b) {
    const Op op =
        std::array{Op::Add, Op::Sub, Op::Mul, Op::Add, Op::Min, Op::Max}[choose(is_complex(options_.dtype) ? 4 : 6)];
    Words values = a.values();
    const Words others = b.values();
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = apply_model(op, values[i], others[i]);
    Array array = temporary(map(op, a.array, b.array));
    if (choose(4) == 0 && is_float(array.dtype)) array = temporary(map(Op::Tanh, array));
    return fresh(array, values);
  }

  Pair reduced(const Pair& pair) {
    const Op op = std::array{Op::Add, Op::Add, Op::Min, Op::Max}[choose(is_complex(options_.dtype) ? 2 : 4)];
    const AxisSet axes = 1 + choose(1000) % all_axes(pair.array.rank());
    const Array array = temporary(reduce(op, pair.array, axes, true));
    const auto outputs = positions(pair.array.shape, broadcast_strides(array, pair.array.shape), 0);
    Words values(array.size(), identity_of(op, DType::Int32).as<std::uint32_t>());
    const Words points = pair.values();
    for (std::size_t i = 0; i < points.size(); ++i) values[outputs[i]] = apply_model(op, values[outputs[i]], points[i]);
    return fresh(array, values);
  }

  static Pair stretched(Pair pair, const Dims& shape) {
    pair.places = view_of(pair, [&](const Array& a) { return broadcast(a, shape); }).places;
    return pair;
  }

  void write(const Pair& target) {
    const auto kind = choose(4);
    Pair value = partner(target.array.shape);
    if (kind <= 1) value = combine(target, value);
    const Words values = kind == 3 ? Words(target.places.size(), 7) : value.values();
    if (kind == 3) {
      assign(target.array, Number::from_int(options_.dtype, 7));
    } else {
      assign(target.array, value.array);
    }
    for (std::size_t i = 0; i < values.size(); ++i) (*target.cells)[target.places[i]] = values[i];
    result_.trace += std::format("write {} kind {}\n", to_string(target.array.shape), kind);
  }

  void write_one(const Pair& pair) {
    const std::int64_t at = vary(pair.array.size());
    const std::int64_t address = positions(pair.array.shape, pair.array.strides, pair.array.offset)[at];
    write_element(pair.array, address, Number::from_int(options_.dtype, 11));
    (*pair.cells)[pair.places[at]] = 11;
  }

  void reshaped(const Pair& pair) {
    const std::int64_t size = pair.array.size();
    const std::int64_t part = std::gcd(size, std::array{1, 2, 12, 16}[choose(4)]);
    const Dims shape = choose(2) == 0 ? Dims{size / part, part} : Dims{part, size / part};
    if (choose(2) == 0) return keep("reshape", fresh(reshape(pair.array, shape), pair.values()));
    keep("view_as", {view_as(pair.array, shape), pair.cells, pair.places});
  }

  void step() {
    const Pair pair = any();
    const Dims& shape = pair.array.shape;
    switch (choose(16)) {
      case 0: return create(shape);
      case 1:
      case 2: return keep("view", random_view(pair));
      case 3: return keep("indexed", indexed_view(pair));
      case 4: return keep("reduce", reduced(pair));
      case 5:
      case 6: return keep("normalise", combine(pair, stretched(reduced(pair), shape)));
      case 7: return write(pair);
      case 8:
      case 9: return write(random_view(pair));
      case 10: return choose(2) == 0 ? write_one(pair) : write(indexed_view(pair));
      case 11: return reshaped(pair);
      case 12: return choose(2) == 0 ? read(pair) : evaluate_some();
      default: return keep("map", combine(pair, partner(shape)));
    }
  }

  void evaluate_some() {
    result_.trace += "evaluate\n";
    evaluate(std::array{any().array, any().array, any().array});
  }

  void read(const Pair& pair) {
    std::string bytes(pair.array.size() * size_of(pair.array.dtype), '\0');
    read_all(pair.array, bytes.data());
    const bool wrong =
        pair.array.dtype == DType::Int32 && std::memcmp(bytes.data(), pair.values().data(), bytes.size()) != 0;
    result_.mismatches += wrong ? 1 : 0;
    result_.trace += std::format("read {}{}\n", to_string(pair.array.shape), wrong ? " WRONG" : "");
    // The sign and payload of a NaN are unspecified.
    with_real_type(pair.array.dtype, [&]<class T>(T) {
      for (T& value : std::span(reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T))) {
        if (std::isnan(value)) value = std::numeric_limits<T>::quiet_NaN();
      }
    });
    result_.reads.push_back(std::move(bytes));
  }

  ProgramOptions options_;
  std::mt19937_64 choices_;
  std::mt19937_64 sizes_;
  std::vector<Pair> pool_;
  std::vector<Array> garbage_;
  ProgramResult result_;
};

}  // namespace

ProgramResult run_random_program(const ProgramOptions& options) { return Program(options).run(); }

}  // namespace fumo::test
