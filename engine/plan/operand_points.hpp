// Follows a value's edges: given the element wanted, which elements of its sources it needs.
#pragma once

#include "engine/plan/group.hpp"

namespace fumo {

/// Whether a position alone is too little to compute the value from.
bool needs_coordinates(const Value& value);

/// Fills in `item.operands` and `item.mask`. `domain` is the point at which a looping Reduce or a Put does its
/// work. An Iota's one point is its value, and a source that is needed whole gets `kNone`.
void find_operand_points(Group& group, const std::vector<Value>& values, Item& item, int domain);

}  // namespace fumo
