// Successive maps that read each other's results at neighbouring points, such as the steps of a stencil. On a GPU they
// share one launch: each block takes a tile through all the steps, and computes a margin around it a second time.
#pragma once

#include <optional>
#include <set>
#include <span>

#include "engine/plan/partition.hpp"

namespace fumo {

/// The groups of one launch.
struct Run {
  std::span<const Group> groups;
  /// Only if there are several groups.
  Tile tile{};
  /// For each of those, the values that it reads from the tile wherever `step_to` allows.
  std::vector<std::set<int>> on_chip{};
};

/// Covers all groups, in order. A value that never leaves its tile is no longer `stored`.
std::vector<Run> find_runs(Partition& partition, const std::vector<Value>& values, bool may_tile);

/// Where `position` lies from the point itself in a row-major array of the group's extents, if it is that near.
std::optional<Step2d> step_to(const Affine& position, const Group& group);

/// The position of the point itself.
Affine own_position(const Group& group);

}  // namespace fumo
