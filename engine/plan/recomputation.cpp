#include "engine/plan/recomputation.hpp"

#include <algorithm>

namespace fumo {
namespace {

// Writing an element and reading it back takes about as long as this many operations.
constexpr double kStoreCost = 10;
// A recipe this cheap costs no more than the load that would replace it.
constexpr int kTrivialCost = 2;
// A source with this many readers for each element counts as broadcast.
constexpr int kBroadcast = 16;
// A large write covers at least this part of its array.
constexpr int kMaskedExcess = 4;
// Up to these costs, work is repeated once per row, or once per kernel, rather than given a launch.
constexpr int kRowCost = 40;
constexpr int kScalarCost = 200;
// The most that an unrolled reduction may cost, and where costs stop being counted.
constexpr int kUnrolledCost = 600;
constexpr int kHugeCost = 10000;

/// How often the group evaluates something at `point`. Work that does not change along the innermost loops can be
/// moved out of them.
double evaluations(const Group& group, const Point& point, bool hoisted) {
  const std::vector<int> inner = group.reduces() ? group.axes(true) : group.layout;
  AxisSet skipped = group.unrolled_axis == kNone ? 0 : axis_bit(group.unrolled_axis);
  for (auto axis = inner.rbegin(); hoisted && axis != inner.rend() && point.position.ignores(*axis); ++axis) {
    skipped |= axis_bit(*axis);
  }
  double count = 1;
  for (const int axis : group.layout) {
    if (!has_axis(skipped, axis)) count *= static_cast<double>(group.extents[axis].hint());
  }
  return count;
}

/// A reduction's epilogue runs once per row whatever it costs.
bool is_per_row(const Group& group, const Point& point) {
  return group.reduces() &&
         std::ranges::all_of(group.axes(true), [&](int axis) { return point.position.ignores(axis); });
}

}  // namespace

bool can_unroll(const Value& value) {
  return !value.streams && !value.length.varies() && value.length.hint() <= kSequentialPoints;
}

int own_cost(const Value& value, bool unrolled) {
  switch (value.node.kind) {
    case NodeKind::Map: return static_cast<int>(info(value.node.op).cost) * (is_complex(value.node.dtype) ? 4 : 1);
    case NodeKind::Reduce: return unrolled ? static_cast<int>(value.length.hint()) : 1;
    case NodeKind::Take:
    case NodeKind::Update: return 3;
    default: return 0;
  }
}

Recomputation::Recomputation(const std::vector<Value>& values) : values_(values) {
  const auto in_memory = [&](int id) {
    const Value& value = values[id];
    return value.node.output || value.is(NodeKind::Call) || value.is(NodeKind::Put) ||
           (value.is(NodeKind::Reduce) && (!can_unroll(value) || costs_[id] > kUnrolledCost));
  };
  for (const Value& value : values) {
    const bool unrolled = value.is(NodeKind::Reduce) && can_unroll(value);
    std::int64_t cost = 0;
    int counted = kNone;
    for (const Operand& operand : value.operands) {
      if (operand.source < 0 || std::exchange(counted, operand.source) == operand.source) continue;
      // A source that is broadcast repeats in any case, so it will be stored if it is dear.
      const bool broadcast = values[operand.source].size.hint() * kBroadcast <= value.size.hint();
      if (!broadcast && !in_memory(operand.source)) cost += costs_[operand.source];
    }
    cost = cost * (unrolled ? value.length.hint() : 1) + own_cost(value, unrolled);
    costs_.push_back(static_cast<int>(std::min<std::int64_t>(cost, kHugeCost)));
  }
}

bool Recomputation::pays(int id, const std::vector<Use>& uses, const std::vector<Group>& groups) const {
  const Value& value = values_[id];
  const int cost = costs_[id];
  const bool reduces = value.is(NodeKind::Reduce);
  if (reduces && cost > kUnrolledCost) return false;
  if (value.node.addresses || (cost <= kTrivialCost && !reduces)) return true;
  const auto size = static_cast<double>(value.size.hint());
  // A reduction that its readers spread along a row does better as a row kernel.
  const bool hoisted = !reduces && cost <= (size == 1 ? kScalarCost : kRowCost);
  double count = 0;
  for (const Use& use : uses) {
    const Group& group = groups[use.group];
    const Point& point = group.points[use.point];
    const double own = evaluations(group, point, hoisted || is_per_row(group, point));
    // Under a mask, no more than the value's own elements are wanted. The rest is the Update's cost, if it is not most.
    count += point.mask == kNone || own > kMaskedExcess * size ? own : std::min(own, size);
  }
  return (size == 1 && hoisted) || (count - size) * cost <= size * kStoreCost;
}

}  // namespace fumo
