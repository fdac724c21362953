#include "engine/plan/stencil_run.hpp"

#include <algorithm>
#include <cmath>

namespace fumo {
namespace {

constexpr int kFarthestStep = 2;
// Dearer steps are bound by arithmetic, of which a tile's margin only adds more.
constexpr int kStepCost = 80;
// These bound a kernel's registers and the time that it takes to compile.
constexpr int kRunCost = 200;
constexpr int kRunArguments = kMaxArguments - 64;
// A thread holds four rows of each value if those take at most this many bytes a point.
constexpr int kLightBytes = 4;
constexpr std::int64_t kWideRow = 1024;
constexpr int kMostBytes = 32;

struct TileLimits {
  Tile tile;
  Step2d margin;
};

TileLimits limits_for(const Group& group, std::int64_t bytes) {
  if (group.extents.size() == 1) return {{.threads{1, 256}, .rows = 1}, {0, 32}};
  if (bytes > kLightBytes) return {{.threads{16, 16}, .rows = 2}, {3, 4}};
  // Less of a wide tile is margin.
  return {{.threads{16, group.extents.back().hint() >= kWideRow ? 32 : 16}, .rows = 4}, {5, 5}};
}

bool suits_tiles(const Group& group, const std::vector<Value>& values) {
  if (group.call != kNone || group.reduces() || group.extents.empty() || group.extents.size() > 2) return false;
  const Step2d size = limits_for(group, 0).tile.size();
  // What a tile computes in its margin is arbitrary, so it must never become an address.
  const auto is_indirect = [&](const Item& item) {
    const Value& value = values[item.value];
    return item.role != Item::Role::Read && (value.is(NodeKind::Take) || value.is(NodeKind::Put));
  };
  // A margin that passes the end of a row must stay within the next.
  return group.cost <= kStepCost && std::ranges::none_of(group.items, is_indirect) &&
         (group.extents.size() == 1 || group.extents[0].hint() >= size[0]) && at_most(size[1], group.extents.back());
}

/// Which values a group reads from its tile, and how far away.
struct TileReads {
  std::set<int> values;
  Step2d reach{};
  bool chained = false;  ///< One is a result of the run, and is read at another point.
};

/// Empty if the group needs a result of the run at a point that may lie outside the tile. An input that is read at
/// other points is loaded once, and then shared like a result.
std::optional<TileReads> tile_reads(const Group& group, const std::vector<Value>& values, const std::set<int>& owned) {
  TileReads reads;
  for (const Item& item : group.items) {
    if (item.role != Item::Role::Read) continue;
    const Value& value = values[item.value];
    const bool is_result = owned.contains(item.value);
    const auto step = step_to(group.points[item.point].position, group);
    if (!step && is_result) return std::nullopt;
    const bool moves = step && *step != Step2d{};
    if (!step || (!is_result && !(moves && equal(value.size, product(group.extents))))) continue;
    reads.values.insert(item.value);
    reads.chained = reads.chained || (is_result && moves);
    for (const int axis : {0, 1}) reads.reach[axis] = std::max(reads.reach[axis], std::abs((*step)[axis]));
  }
  return reads;
}

/// It ends with a group that reads an earlier one's result at another point, or else is just the first.
Run longest_run(std::span<const Group> groups, const std::vector<Value>& values) {
  Run run{groups.first(1)};
  std::set<int> owned;
  Step2d margin{};
  std::int64_t bytes = 0;
  int cost = 0;
  int arguments = 0;
  std::vector<std::set<int>> on_chip;
  for (const Group& group : groups) {
    cost += group.cost;
    arguments += group.arguments;
    if (cost > kRunCost || arguments > kRunArguments || !suits_tiles(group, values)) break;
    const auto reads = equal(group.extents, groups[0].extents) ? tile_reads(group, values, owned) : std::nullopt;
    if (!reads) break;
    std::int64_t own_bytes = 0;
    for (const int id : reads->values) own_bytes += size_of(values[id].node.dtype);
    bytes = std::max(bytes, own_bytes);
    margin = {margin[0] + reads->reach[0], margin[1] + reads->reach[1]};
    auto [tile, most] = limits_for(group, bytes);
    if (bytes > kMostBytes || margin[0] > most[0] || margin[1] > most[1]) break;
    for (const Item& item : group.items) {
      if (item.role == Item::Role::Own) owned.insert(item.value);
    }
    on_chip.push_back(reads->values);
    tile.margin = {margin[0], (margin[1] + kDeviceWidth - 1) / kDeviceWidth * kDeviceWidth};
    if (reads->chained) run = {groups.first(on_chip.size()), tile, on_chip};
  }
  return run;
}

/// Per value, the last group that reads it from memory.
std::vector<const Group*> last_readers(const std::vector<Group>& groups, const std::vector<Value>& values) {
  std::vector<const Group*> readers(values.size(), groups.data());
  for (const Group& group : groups) {
    const auto read_operands = [&](int id) {
      for (const Operand& operand : values[id].operands) {
        if (operand.source >= 0) readers[operand.source] = &group;
      }
    };
    if (group.call != kNone) read_operands(group.call);
    for (const Item& item : group.items) {
      if (item.role != Item::Role::Read) read_operands(item.value);
    }
  }
  return readers;
}

}  // namespace

std::vector<Run> find_runs(Partition& partition, const std::vector<Value>& values, bool may_tile) {
  std::vector<Run> runs;
  const auto readers = last_readers(partition.groups, values);
  for (std::span<const Group> rest = partition.groups; !rest.empty(); rest = rest.subspan(runs.back().groups.size())) {
    runs.push_back(may_tile ? longest_run(rest, values) : Run{rest.first(1)});
    const auto groups = runs.back().groups;
    if (groups.size() == 1) continue;
    for (const Group& group : groups) {
      for (const Item& item : group.items) {
        const bool stays = !values[item.value].node.output && readers[item.value] <= &groups.back();
        if (item.role == Item::Role::Own && stays) partition.stored[item.value] = false;
      }
    }
  }
  return runs;
}

std::optional<Step2d> step_to(const Affine& position, const Group& group) {
  const Int& columns = group.extents.back();
  const std::int64_t offset = position.offset.hint();
  const std::int64_t down = group.extents.size() == 1 ? 0 : std::lround(double(offset) / double(columns.hint()));
  const std::int64_t right = offset - down * columns.hint();
  if (std::max(std::abs(down), std::abs(right)) > kFarthestStep) return std::nullopt;
  if (!equal(position, Affine{columns * down + right, own_position(group).strides})) return std::nullopt;
  return Step2d{static_cast<int>(down), static_cast<int>(right)};
}

Affine own_position(const Group& group) { return {0, row_major_strides(group.extents)}; }

}  // namespace fumo
