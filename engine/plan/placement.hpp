// Fitting a value that is computed exactly once into a group's loops.
#pragma once

#include "engine/plan/group.hpp"

namespace fumo {

/// Where a value sits in a group: its own points, and for each of them the point of its domain (a Reduce's or
/// Put's operand, or else the value itself) at which the work is done.
struct Placement {
  std::vector<int> points;
  std::vector<int> domain;
};

/// Gives a new group the loops that `value` needs.
Placement start_group(Group& group, const Value& value);

/// Fits `value` into the loops of `group`, if every point in `uses`, where the group reads it, is the one being
/// computed there. A map group may gain a reduction this way: as its prologue, or along its own axes to make a row
/// kernel.
std::optional<Placement> join_group(Group& group, const Value& value, const std::vector<int>& uses);

/// The one of `points` that is at the same position as `use`, or `kNone`.
int matching_point(const Group& group, const std::vector<int>& points, int use);

}  // namespace fumo
