#include "engine/plan/operand_points.hpp"

#include <algorithm>

namespace fumo {
namespace {

/// The source's point, for the point `at` of the operand's shape.
int follow(Group& group, const std::vector<Value>& values, const Operand& operand, const Point& at) {
  const Value* source = operand.source < 0 ? nullptr : &values[operand.source];
  if (source != nullptr && source->is(NodeKind::Constant)) return group.intern(Point{});

  Point point{{operand.position.offset, {}}, std::nullopt, at.mask};
  if (operand.uniform()) {
    point.mask = kNone;
  } else if (operand.dense) {
    point.position.add(at.position, 1);
  } else {
    point.position = operand.position.at(at.coordinates.value());
  }
  if (source == nullptr || source->is(NodeKind::Stored)) return group.intern(std::move(point));

  if (operand.dense && equal(operand.shape, source->shape)) {
    point.coordinates = at.coordinates;
  } else if (at.coordinates || operand.uniform()) {
    point.coordinates = coordinates_of(operand.position, operand.shape, source->shape);
    const std::vector<Affine> from = at.coordinates.value_or(std::vector<Affine>(operand.shape.size()));
    for (std::size_t i = 0; point.coordinates && i < source->shape.size(); ++i) {
      (*point.coordinates)[i] = (*point.coordinates)[i].at(from);
    }
  }
  return group.intern(std::move(point));
}

void unroll(Group& group, const std::vector<Value>& values, Item& item, const Point& at) {
  const Value& value = values[item.value];
  const Operand& operand = value.operands[0];
  // A later stage of a split reduction keeps the first one's shape, so only the long axes correspond.
  std::vector<Affine> kept;
  for (std::size_t axis = 0; axis < value.shape.size(); ++axis) {
    if (!equal(value.shape[axis], 1)) kept.push_back(at.coordinates.value()[axis]);
  }
  for (std::int64_t step = 0; step < value.length.hint(); ++step) {
    std::vector<Affine> coordinates(operand.shape.size());
    auto next_kept = kept.rbegin();
    Int rest = step;
    for (auto axis = std::ssize(operand.shape) - 1; axis >= 0; --axis) {
      if (value.reduces(axis)) {
        coordinates[axis].offset = rest % operand.shape[axis];
        rest = rest / operand.shape[axis];
      } else if (!equal(operand.shape[axis], 1)) {
        coordinates[axis] = *next_kept++;
      }
    }
    item.operands.push_back(follow(group, values, operand, point_at(operand.shape, std::move(coordinates), at.mask)));
  }
}

void enter_box(Group& group, const std::vector<Value>& values, Item& item, const Point& at) {
  const Value& value = values[item.value];
  const Operand& patch = value.operands[1];
  const Ints corner = coordinates_of(value.corner, value.shape);
  std::vector<Affine> inside = at.coordinates.value();
  Mask mask{at.mask, {}};
  for (std::size_t axis = 0; axis < inside.size(); ++axis) {
    if (equal(patch.shape[axis], value.shape[axis])) continue;
    inside[axis].offset = inside[axis].offset - corner[axis];
    if (!inside[axis].stays_below(patch.shape[axis], group.extents)) {
      mask.ranges.emplace_back(inside[axis], patch.shape[axis]);
    }
  }
  item.mask = mask.ranges.empty() ? at.mask : group.intern(std::move(mask));
  item.operands = {follow(group, values, value.operands[0], at),
                   follow(group, values, patch, point_at(patch.shape, std::move(inside), item.mask))};
}

}  // namespace

bool needs_coordinates(const Value& value) {
  if (value.is(NodeKind::Reduce) || value.is(NodeKind::Update)) return true;
  return std::ranges::any_of(value.operands,
                             [](const Operand& operand) { return !operand.dense && !operand.uniform(); });
}

void find_operand_points(Group& group, const std::vector<Value>& values, Item& item, int domain) {
  const Value& value = values[item.value];
  const Point at = group.points[domain];
  if (value.is(NodeKind::Update)) return enter_box(group, values, item, at);
  if (value.is(NodeKind::Reduce) && item.role == Item::Role::Compute) return unroll(group, values, item, at);
  for (std::size_t i = 0; i < value.operands.size(); ++i) {
    const bool whole = (value.is(NodeKind::Take) && i == 1) || (value.is(NodeKind::Put) && i == 2);
    item.operands.push_back(whole ? kNone : follow(group, values, value.operands[i], at));
  }
}

}  // namespace fumo
