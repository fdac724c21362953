#include "engine/plan/partition.hpp"

#include <algorithm>

#include "engine/plan/operand_points.hpp"
#include "engine/plan/placement.hpp"
#include "engine/plan/recomputation.hpp"

namespace fumo {
namespace {

// What is left over covers the stores and extents that a group gains after it has filled up.
constexpr int kArgumentBudget = kMaxArguments - 64;
// Set aside for a source's address or scalar, until it is known whether the group reads or computes it.
constexpr int kWordsPerSource = 2;
// How many of the latest groups a value may share without being needed there.
constexpr int kNeighbours = 4;
// NVRTC's time grows faster than a kernel's count of reductions: a hundred take ten seconds.
constexpr int kMostDeviceReductions = 12;

struct StreamLimits {
  int related;    ///< The most buffers in a kernel.
  int unrelated;  ///< The most with which it still takes in independent work.
};
// A CPU prefetches only so many streams, and its launches are cheap.
constexpr StreamLimits kHostStreams{40, 5};
constexpr StreamLimits kDeviceStreams{96, 56};

class Partitioner {
 public:
  Partitioner(const std::vector<Value>& values, Target target, bool fuse)
      : values_(values),
        fuse_(fuse),
        streams_(target == Target::Cpu ? kHostStreams : kDeviceStreams),
        on_device_(target == Target::Cuda),
        recomputation_(values),
        uses_(values.size()),
        stored_(values.size()),
        cuts_(values.size()) {}

  Partition run() && {
    for (int id = static_cast<int>(values_.size()) - 1; id >= 0; --id) {
      for (const Use& use : uses_[id]) groups_[use.group].arguments -= kWordsPerSource;
      std::ranges::sort(uses_[id]);
      const auto repeats = std::ranges::unique(uses_[id]);
      uses_[id].erase(repeats.begin(), repeats.end());
      if (values_[id].is(NodeKind::Stored)) {
        read_elsewhere(id, kNone);
        continue;
      }
      cuts_[id] = obstacle(id);
      if (cuts_[id] == nullptr) {
        for (const Use& use : uses_[id]) compute(id, use, Item::Role::Compute, use.point);
      } else {
        own(id);
      }
    }
    std::ranges::reverse(groups_);
    return {std::move(groups_), std::move(stored_), std::move(cuts_)};
  }

 private:
  /// Whether the group can take `copies` more of the value, whose operands may each end up read from memory.
  [[nodiscard]] bool has_room(const Group& group, const Value& value, std::int64_t copies, bool unrolled) const {
    const std::int64_t reads = copies * (unrolled ? value.length.hint() : std::ssize(value.operands));
    const std::int64_t words = reads * (1 + kWordsPerSource + std::ssize(group.extents)) + 2 * std::ssize(value.shape);
    return group.cost + reads <= max_cost_ && group.arguments + words <= kArgumentBudget &&
           group.buffers < streams_.related;
  }

  /// Why the groups that need the value cannot each compute it. Null if they can.
  [[nodiscard]] const char* obstacle(int id) const {
    const Value& value = values_[id];
    const auto& uses = uses_[id];
    if (value.is(NodeKind::Call)) return "a library computes it";
    if (value.is(NodeKind::Put)) return "it is written through a list of positions";
    if (value.node.output) return uses.empty() ? "it was asked for" : "it is needed after this flush too";
    if (std::ranges::any_of(uses, [](const Use& use) { return use.point == kNone; })) {
      return "a library call, gather or scatter needs all of it in memory";
    }
    if (value.is(NodeKind::Constant)) return nullptr;
    if (value.chunked()) return "a long reduction is split into stages";
    if (value.is(NodeKind::Reduce) && !can_unroll(value)) return "its readers' loops do not fit the reduction";
    for (const Use& use : uses) {
      const Group& group = groups_[use.group];
      if (!group.points[use.point].coordinates && needs_coordinates(value)) return "it is read in another shape";
      const auto copies = std::ssize(std::ranges::equal_range(uses, use.group, {}, &Use::group));
      if (!has_room(group, value, copies, value.is(NodeKind::Reduce))) return "a kernel that reads it is full";
    }
    if (value.is(NodeKind::Iota)) return nullptr;
    if (!fuse_) return "fusion is off";
    return recomputation_.pays(id, uses, groups_) ? nullptr : "its readers would repeat too much work";
  }

  /// Adds the value's item at `use`, and asks for its operands. `domain` is where a looping Reduce or a Put works.
  void compute(int id, const Use& use, Item::Role role, int domain) {
    const Value& value = values_[id];
    Group& group = groups_[use.group];
    Item item{role, id, use.point, {}};
    find_operand_points(group, values_, item, domain);
    for (std::size_t i = 0; i < item.operands.size(); ++i) {
      const int source = value.operands[value.is(NodeKind::Reduce) ? 0 : i].source;
      if (source >= 0) need(source, {use.group, item.operands[i]});
    }
    group.cost += own_cost(value, role == Item::Role::Compute);
    // Every point of a scalar shares one argument.
    if (value.is(NodeKind::Constant) && (group.items.empty() || group.items.back().value != id)) {
      group.arguments += is_complex(value.node.dtype) ? 2 : 1;
    }
    group.items.push_back(std::move(item));
  }

  void need(int source, const Use& use) {
    groups_[use.group].arguments += kWordsPerSource;
    uses_[source].push_back(use);
  }

  void read_elsewhere(int id, int owner) {
    int counted = kNone;
    for (const Use& use : uses_[id]) {
      if (use.group == owner) continue;
      stored_[id] = true;
      Group& group = groups_[use.group];
      if (std::exchange(counted, use.group) != use.group) group.count_buffer();
      if (use.point != kNone) group.items.push_back({Item::Role::Read, id, use.point, {}});
    }
  }

  void own(int id) {
    const Value& value = values_[id];
    stored_[id] = value.node.output;
    if (value.is(NodeKind::Call)) {
      groups_.emplace_back().call = id;
      for (const Operand& operand : value.operands) need(operand.source, {latest(), kNone});
      return read_elsewhere(id, kNone);
    }
    const auto [owner, placement] = find_owner(id);
    read_elsewhere(id, owner);
    Group& group = groups_[owner];
    for (const int use : points_in(id, owner)) {
      const int point = matching_point(group, placement.points, use);
      if (point != use) group.items.push_back({Item::Role::Alias, id, use, {point}});
    }
    for (std::size_t i = 0; i < placement.points.size(); ++i) {
      compute(id, {owner, placement.points[i]}, Item::Role::Own, placement.domain[i]);
    }
    if (stored_[id]) group.count_buffer();
    if (value.is(NodeKind::Reduce)) ++group.reductions;
  }

  /// Groups run in the reverse of the order in which they are made, so the latest that needs a value runs first.
  std::pair<int, Placement> find_owner(int id) {
    const Value& value = values_[id];
    const int first_user = uses_[id].empty() ? kNone : uses_[id].back().group;
    const auto try_group = [&](int index) -> std::optional<Placement> {
      const std::vector<int> points = points_in(id, index);
      Group& group = groups_[index];
      if (on_device_ && value.is(NodeKind::Reduce) && group.reductions >= kMostDeviceReductions) return std::nullopt;
      const bool usable = points.empty() ? group.buffers <= streams_.unrelated : points.front() != kNone;
      const std::int64_t copies = group.unrolled_axis == kNone ? 2 : 2 * kShortExtent;
      return fuse_ && usable && has_room(group, value, copies, false) ? join_group(group, value, points) : std::nullopt;
    };
    if (first_user != kNone) {
      if (auto placement = try_group(first_user)) return {first_user, *placement};
    }
    for (int index = latest(); index > std::max(first_user, latest() - kNeighbours); --index) {
      if (auto placement = try_group(index)) return {index, *placement};
    }
    Placement placement = start_group(groups_.emplace_back(), value);
    return {latest(), std::move(placement)};
  }

  [[nodiscard]] std::vector<int> points_in(int id, int group) const {
    std::vector<int> points;
    for (const Use& use : uses_[id]) {
      if (use.group == group) points.push_back(use.point);
    }
    return points;
  }

  [[nodiscard]] int latest() const { return static_cast<int>(groups_.size()) - 1; }

  const std::vector<Value>& values_;
  bool fuse_;
  std::int64_t max_cost_ = settings().fusion_cost;
  StreamLimits streams_;
  bool on_device_;
  Recomputation recomputation_;
  std::vector<std::vector<Use>> uses_;
  std::vector<Group> groups_;
  std::vector<bool> stored_;
  std::vector<const char*> cuts_;
};

}  // namespace

Partition partition(const std::vector<Value>& values, Target target, bool fuse) {
  return Partitioner(values, target, fuse).run();
}

}  // namespace fumo
