#include "engine/plan/placement.hpp"

#include <algorithm>

namespace fumo {
namespace {

/// A reduction's operand without its axes of length 1.
struct Domain {
  explicit Domain(const Value& value) {
    const Ints& shape = value.operands[0].shape;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (equal(shape[axis], 1)) continue;
      extents.push_back(shape[axis]);
      is_reduced.push_back(value.reduces(axis));
      (value.reduces(axis) ? reduced : kept).push_back(shape[axis]);
    }
  }

  /// Merges a group's outer and reduced axes in this domain's order.
  [[nodiscard]] std::vector<int> interleave(const std::vector<int>& outer, const std::vector<int>& inner) const {
    std::vector<int> axes;
    auto next_outer = outer.begin();
    auto next_inner = inner.begin();
    for (const bool reduces : is_reduced) axes.push_back(reduces ? *next_inner++ : *next_outer++);
    return axes;
  }

  /// Outputs along a short last axis tend to share most of their work, and are too few to fill a vector.
  [[nodiscard]] bool wants_unrolling() const {
    constexpr std::size_t kMaxRank = 8;
    return !is_reduced.back() && extents.size() <= kMaxRank && !kept.back().varies() &&
           kept.back().hint() <= kShortExtent;
  }

  Ints extents, kept, reduced;
  std::vector<bool> is_reduced;
};

std::vector<int> add_axes(Group& group, const Ints& extents) {
  std::vector<int> axes;
  for (const Int& extent : extents) axes.push_back(group.add_axis(extent));
  return axes;
}

/// Makes the group, whose layout is the domain's, reduce as `value` does.
void adopt_reduction(Group& group, const Value& value, const Domain& domain) {
  group.order = value.order;
  for (std::size_t i = 0; i < group.layout.size(); ++i) {
    if (domain.is_reduced[i]) group.reduced |= axis_bit(group.layout[i]);
  }
}

Placement place_reduction(Group& group, const Value& value, const Domain& domain) {
  std::vector<int> kept = group.axes(false);
  const std::vector<int> all = domain.interleave(kept, group.axes(true));
  if (value.chunked()) kept.insert(value.order.across ? kept.begin() : kept.end(), group.chunk_axis);
  return {group.place(value.shape, kept), group.place(value.operands[0].shape, all)};
}

bool covers(const Group& group, const std::vector<int>& points, const std::vector<int>& uses) {
  return std::ranges::all_of(uses, [&](int use) { return matching_point(group, points, use) != kNone; });
}

std::optional<Placement> join_map(Group& group, const Value& value, const std::vector<int>& uses) {
  const Ints shape = squeeze(value.shape);
  std::vector<std::vector<int>> choices{group.layout};
  // Work done once per row is a poor use of a reduction's threads, so it needs a reason.
  if (group.reduces() && group.chunk_axis == kNone && !uses.empty()) choices.push_back(group.axes(false));
  for (const auto& axes : choices) {
    if (!equal(shape, group.extents_of(axes))) continue;
    const std::vector<int> points = group.place(value.shape, axes);
    if (covers(group, points, uses)) return Placement{points, points};
  }
  return std::nullopt;
}

std::optional<Placement> join_reductions(Group& group, const Value& value, const std::vector<int>& uses) {
  const Domain domain(value);
  const auto& order = group.order;
  const bool fits = order.run == value.order.run && order.across == value.order.across &&
                    equal(domain.kept, group.extents_of(group.axes(false))) &&
                    equal(domain.reduced, group.extents_of(group.axes(true))) &&
                    equal(Ints{order.lanes, order.chunk}, Ints{value.order.lanes, value.order.chunk});
  if (!fits || (value.chunked() && !uses.empty())) return std::nullopt;
  Placement placement = place_reduction(group, value, domain);
  if (!covers(group, placement.points, uses)) return std::nullopt;
  return placement;
}

std::optional<Placement> give_reduction(Group& group, const Value& value, const std::vector<int>& uses) {
  const Domain domain(value);
  if (value.chunked() || uses.empty()) return std::nullopt;
  const Ints extents = group.extents_of(group.layout);
  const bool is_row = equal(domain.extents, extents);
  const bool is_long = value.length.hint() > kSequentialPoints;
  if (!is_row && (!equal(domain.kept, extents) || (is_long && domain.wants_unrolling()))) return std::nullopt;

  std::vector<int> kept;
  for (std::size_t i = 0; i < group.layout.size(); ++i) {
    if (!is_row || !domain.is_reduced[i]) kept.push_back(group.layout[i]);
  }
  if (!covers(group, group.place(value.shape, kept), uses)) return std::nullopt;
  if (!is_row) group.layout = domain.interleave(kept, add_axes(group, domain.reduced));
  adopt_reduction(group, value, domain);
  return place_reduction(group, value, domain);
}

}  // namespace

Placement start_group(Group& group, const Value& value) {
  if (!value.is(NodeKind::Reduce)) {
    const Ints& shape = value.is(NodeKind::Put) ? value.operands[0].shape : value.shape;
    group.layout = add_axes(group, squeeze(shape));
    const std::vector<int> points = group.place(shape, group.layout);
    return {points, points};
  }
  const Domain domain(value);
  group.layout = add_axes(group, domain.extents);
  adopt_reduction(group, value, domain);
  if (domain.wants_unrolling()) group.unrolled_axis = group.layout.back();
  if (value.chunked()) group.chunk_axis = group.add_axis(value.order.across ? value.shape.front() : value.shape.back());
  return place_reduction(group, value, domain);
}

std::optional<Placement> join_group(Group& group, const Value& value, const std::vector<int>& uses) {
  if (group.call != kNone || value.is(NodeKind::Put)) return std::nullopt;
  if (!value.is(NodeKind::Reduce)) return join_map(group, value, uses);
  return group.reduces() ? join_reductions(group, value, uses) : give_reduction(group, value, uses);
}

int matching_point(const Group& group, const std::vector<int>& points, int use) {
  const auto found = std::ranges::find_if(
      points, [&](int point) { return equal(group.points[point].position, group.points[use].position); });
  return found == points.end() ? kNone : *found;
}

}  // namespace fumo
