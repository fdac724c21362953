// Kernels of every shape with random extents and layouts, and what they must store, worked out point by point.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <map>
#include <numeric>
#include <random>
#include <utility>

#include "tests/cpp/reduction_order.hpp"

namespace fumo::test {

enum class KernelShape : std::uint8_t { Map, Scatter, Reduce, Chunked, Row };

class RandomKernel {
 public:
  RandomKernel(KernelShape shape, unsigned seed) : random_(seed) {
    choose_extents(shape);
    const AxisSet outer = all_axes(kernel.outer_rank);
    const AxisSet points = all_axes(kernel.rank()) & ~AxisSet{shape == KernelShape::Chunked};
    const int value = mixed_value(points);
    if (shape == KernelShape::Map) {
      store(value, outer);
      store(load(some_of(outer)), outer);
    } else if (shape == KernelShape::Scatter) {
      const int position = add({.op = Op::Index, .type = DType::Int64, .access = layout(outer)});
      add({.op = Op::Store,
           .type = DType::SFloat,
           .in = {mask(outer), position, value},
           .access = layout(0),
           .data = output()});
    } else if (shape == KernelShape::Row) {
      const int shifted = apply(Op::Sub, value, reduce(Op::Max, value));
      const int total = reduce(Op::Add, shifted);
      store(apply(Op::Mul, shifted, total), points);
      store(apply(Op::Add, total, load(some_of(outer))), outer);
    } else {
      store(reduce(Op::Add, value), outer);
      store(reduce(one_of({Op::Add, Op::Min}), load(some_of(points))), outer);
    }
    kernel.argument_count = static_cast<int>(arguments.size());
  }
  RandomKernel(const RandomKernel&) = delete;
  RandomKernel& operator=(const RandomKernel&) = delete;

  /// What was stored since the last call, as bit patterns.
  std::vector<std::uint32_t> take_outputs() {
    std::vector<std::uint32_t> bits;
    for (auto& buffer : outputs_) {
      for (float& value : buffer) bits.push_back(std::bit_cast<std::uint32_t>(std::exchange(value, kUntouched)));
    }
    return bits;
  }

  void run_point_by_point() {
    Dims at(kernel.rank());
    for (std::int64_t outer = 0; outer < kernel.outer_points(arguments); ++outer) {
      unravel(outer, 0, kernel.outer_rank, at);
      totals_.clear();
      for (const Instr& instr : kernel.code) {
        if (instr.op != Op::Store) continue;
        for_each_reduced_point(at, [&](const Dims& point) {
          if (is_on(instr, point)) *element(instr, point) = static_cast<float>(evaluate(instr.in[2], point));
        });
      }
    }
  }

  Kernel kernel;
  std::vector<std::int64_t> arguments;

 private:
  static constexpr float kUntouched = -77;
  static constexpr std::int64_t kMostPoints = 3000;

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }
  AxisSet some_of(AxisSet axes) { return axes & random_(); }
  std::int64_t pass(std::int64_t word) {
    arguments.push_back(word);
    return std::ssize(arguments) - 1;
  }
  Arg arg(std::int64_t value) { return value >= -1 && value <= 5 ? Arg{value} : Arg{pass(value), false}; }
  int add(const Instr& instr) {
    kernel.code.push_back(instr);
    return static_cast<int>(kernel.code.size()) - 1;
  }
  int apply(Op op, int a, int b) {
    return add({.op = op, .type = op == Op::Lt ? DType::Bit : DType::SFloat, .in = {a, b, kNoValue}});
  }
  int reduce(Op combine, int value) {
    return add({.op = Op::Reduce,
                .type = DType::SFloat,
                .in = {value, kNoValue, kNoValue},
                .data = static_cast<int>(combine)});
  }

  void choose_extents(KernelShape shape) {
    kernel.outer_rank = one_of({1, 2, 3});
    const int rank = kernel.outer_rank + (shape >= KernelShape::Reduce ? one_of({1, 1, 2}) : 0);
    do {
      extents_ = Dims(rank);
      for (auto& extent : extents_) extent = one_of({1, 2, 3, 5, 16, 37, 100, 600, 1100});
      if (shape == KernelShape::Chunked) extents_[0] = 1;
    } while (element_count(extents_) > kMostPoints || extents_.back() == 1);
    if (shape >= KernelShape::Reduce) {
      kernel.order.across = one_of({false, true});
      kernel.order.lanes = {one_of({1, kHostLanes})};
    }
    if (shape == KernelShape::Chunked) {
      const std::int64_t chunk = one_of({16, 48, 560});
      const auto points =
          std::accumulate(extents_.begin() + kernel.outer_rank, extents_.end(), 1L, std::multiplies<>());
      kernel.order.chunk = arg(chunk);
      // As in planned kernels, a single output has lanes.
      if (kernel.outer_rank == 1) kernel.order.lanes = {kHostLanes};
      extents_[0] = (points + chunk - 1) / chunk;
    }
    for (const auto extent : extents_) kernel.extents.push_back(arg(extent));
    buffer_size_ = 2 * element_count(extents_);
  }

  /// Distinct positions along `axes`, perhaps transposed, reversed or with gaps.
  int layout(AxisSet axes) {
    std::vector<int> order(kernel.rank());
    std::iota(order.rbegin(), order.rend(), 0);
    if (one_of({false, false, true})) std::ranges::shuffle(order, random_);
    Access access{.offset = {}, .strides = std::vector<Arg>(kernel.rank())};
    std::int64_t stride = one_of({1, 1, 1, 2});
    std::int64_t offset = 0;
    for (const int axis : order) {
      if (!has_axis(axes, axis)) continue;
      const bool reversed = random_() % 8 == 0;
      access.strides[axis] = arg(reversed ? -stride : stride);
      if (reversed) offset += (extents_[axis] - 1) * stride;
      stride *= extents_[axis];
    }
    access.offset = arg(offset);
    kernel.accesses.push_back(access);
    return static_cast<int>(kernel.accesses.size()) - 1;
  }

  int load(AxisSet axes, int mask = kNoValue, int extra = kNoValue) {
    auto& buffer = inputs_.emplace_back(2 * buffer_size_);
    for (float& value : buffer) value = std::uniform_real_distribution<float>(-1, 1)(random_);
    const std::int64_t address = pass(reinterpret_cast<std::int64_t>(buffer.data()));
    return add({.op = Op::Load,
                .type = DType::SFloat,
                .in = {mask, extra, kNoValue},
                .access = layout(axes),
                .data = address});
  }
  std::int64_t output() {
    return pass(reinterpret_cast<std::int64_t>(outputs_.emplace_back(buffer_size_, kUntouched).data()));
  }
  void store(int value, AxisSet axes) {
    add({.op = Op::Store,
         .type = DType::SFloat,
         .in = {kNoValue, kNoValue, value},
         .access = layout(axes),
         .data = output()});
  }
  int mask(AxisSet axes) {
    const int value = load(some_of(axes));
    return apply(Op::Lt, value,
                 add({.op = Op::Param, .type = DType::SFloat, .data = pass(std::bit_cast<std::uint32_t>(0.25F))}));
  }

  /// A broadcast product, plus a masked load or gather. Points that the mask turns off are far out of bounds.
  int mixed_value(AxisSet axes) {
    const int whole = load(axes);
    const int product = apply(Op::Mul, whole, load(some_of(axes)));
    const int condition = mask(axes);
    int extra = kNoValue;
    if (one_of({false, true})) {
      const int index = add({.op = Op::Index, .type = DType::Int64, .access = layout(some_of(axes))});
      const int far = add({.op = Op::Literal, .type = DType::Int64, .data = std::int64_t{1} << 50});
      extra = add({.op = Op::Select, .type = DType::Int64, .in = {condition, index, far}});
    }
    const int masked = load(some_of(axes), condition, extra);
    return apply(Op::Add, product, add({.op = Op::Select, .type = DType::SFloat, .in = {condition, masked, whole}}));
  }

  void unravel(std::int64_t point, int first, int last, Dims& at) const {
    for (int axis = last - 1; axis >= first; point /= extents_[axis--]) at[axis] = point % extents_[axis];
  }

  template <class Body>
  void for_each_reduced_point(Dims at, const Body& body) const {
    const std::int64_t count = kernel.reduced_points(arguments);
    const std::int64_t chunk = kernel.order.chunk.get(arguments);
    const std::int64_t end = chunk == 0 ? count : std::min(count, (at[0] + 1) * chunk);
    for (std::int64_t point = at[0] * chunk; point < end; ++point) {
      unravel(point, kernel.outer_rank, kernel.rank(), at);
      body(at);
    }
  }

  bool is_on(const Instr& instr, const Dims& at) { return instr.in[0] == kNoValue || evaluate(instr.in[0], at) != 0; }

  [[nodiscard]] std::int64_t position(const Instr& instr, const Dims& at) const {
    const Access& access = kernel.accesses[instr.access];
    std::int64_t sum = access.offset.get(arguments);
    for (int axis = 0; axis < kernel.rank(); ++axis) sum += at[axis] * access.strides[axis].get(arguments);
    return sum;
  }

  float* element(const Instr& instr, const Dims& at) {
    const auto extra = static_cast<std::int64_t>(instr.in[1] == kNoValue ? 0 : evaluate(instr.in[1], at));
    return std::bit_cast<float*>(arguments[instr.data]) + position(instr, at) + extra;
  }

  static float combine(Op op, float a, float b) {
    switch (op) {
      case Op::Add: return a + b;
      case Op::Sub: return a - b;
      case Op::Mul: return a * b;
      case Op::Min: return std::fmin(a, b);
      case Op::Max: return std::fmax(a, b);
      default: return a < b ? 1 : 0;
    }
  }

  float total(int id, const Dims& at) {
    if (totals_.contains(id)) return totals_[id];
    const auto op = static_cast<Op>(kernel.code[id].data);
    std::vector<float> points;
    for_each_reduced_point(
        at, [&](const Dims& point) { points.push_back(static_cast<float>(evaluate(kernel.code[id].in[0], point))); });
    return totals_[id] = fold_in_order(points, {kernel.order.lanes.value}, op == Op::Add ? 0.0F : NAN,
                                       [&](float a, float b) { return combine(op, a, b); });
  }

  double evaluate(int id, const Dims& at) {
    const Instr& instr = kernel.code[id];
    const auto operand = [&](int i) { return evaluate(instr.in[i], at); };
    switch (instr.op) {
      case Op::Literal: return static_cast<double>(instr.data);
      case Op::Param: return std::bit_cast<float>(static_cast<std::uint32_t>(arguments[instr.data]));
      case Op::Index: return static_cast<double>(position(instr, at));
      case Op::Load: return *element(instr, at);
      case Op::Select: return operand(operand(0) != 0 ? 1 : 2);
      case Op::Reduce: return total(id, at);
      default: return combine(instr.op, static_cast<float>(operand(0)), static_cast<float>(operand(1)));
    }
  }

  std::mt19937 random_;
  Dims extents_;
  std::int64_t buffer_size_ = 0;
  std::deque<std::vector<float>> inputs_, outputs_;
  std::map<int, float> totals_;
};

}  // namespace fumo::test
