#include "engine/plan/plan_cache.hpp"

#include <algorithm>
#include <flat_map>
#include <list>
#include <unordered_map>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "engine/plan/rehearsal.hpp"

namespace fumo {
namespace {

// About 100 bytes of plan stand for each node.
constexpr std::size_t kMaxCachedNodes = 1 << 18;
constexpr std::size_t kMaxEntries = 2048;
constexpr std::size_t kMaxVariants = 16;
// A value is stored in advance this many times after it was last needed. That covers the turns of a loop that need
// it, without burdening other code of the same structure for long.
constexpr int kPatience = 16;
// Most loops have few flushes, and comparing with the latest entries costs less than a hash.
constexpr int kTriedUnhashed = 4;

struct Variant {
  std::vector<std::uint32_t> extra_outputs;
  bool fused;
  std::vector<std::int64_t> integers;
  std::vector<bool> varying;
  /// The positions that are not `varying`, as runs.
  std::vector<Span> fixed;
  ReadyPlan ready;
  /// In a rehearsal, the plan that a GPU would run.
  std::unique_ptr<Plan> on_device{};

  /// The values of the tape for `integers`, which are the latest that the plan accepted.
  std::vector<std::int64_t> steps{};

  /// The layers of a model are flushes with the same integers, so those are not replayed again.
  bool accepts(const std::vector<std::int64_t>& given, std::vector<std::int64_t>& values) {
    if (given == integers) {
      values = steps;
      return true;
    }
    const auto same = [&](Span run) {
      return std::equal(given.begin() + run.begin, given.begin() + run.end, integers.begin() + run.begin);
    };
    return std::ranges::all_of(fixed, same) && replay(given, values);
  }

  bool replay(const std::vector<std::int64_t>& given, std::vector<std::int64_t>& values) {
    if ((on_device && !on_device->tape.replay(given, values)) || !ready.plan->tape.replay(given, values)) return false;
    integers = given;
    steps = values;
    return true;
  }
};

struct Entry {
  std::uint32_t id;
  std::uint64_t hash;
  std::vector<FlushNode> nodes;
  /// Nodes that later flushes needed, and for how many more flushes to store each.
  std::flat_map<std::uint32_t, int> wanted;
  std::list<Variant> variants;  ///< The newest, which is the most general, first.

  [[nodiscard]] std::size_t weight() const { return nodes.size() * variants.size(); }
};

class PlanCache {
 public:
  FoundPlan find(FlushGraph& graph, std::vector<std::int64_t>& steps) {
    Entry& entry = find_entry(graph);
    extra_outputs_.clear();
    std::erase_if(entry.wanted, [](const auto& wanted) { return wanted.second == 0; });
    for (auto&& [position, patience] : entry.wanted) {
      --patience;
      if (!std::exchange(graph.nodes[position].output, true)) extra_outputs_.push_back(position);
    }
    for (Variant& variant : entry.variants) {
      const bool suits = variant.extra_outputs == extra_outputs_ && variant.fused == settings().fusion;
      if (suits && variant.accepts(graph.integers, steps)) return {&variant.ready, entry.id};
    }
    Variant& variant = add_variant(entry, graph);
    check(variant.replay(graph.integers, steps), "a plan suits the graph that it was made for");
    return {&variant.ready, entry.id};
  }

  void note_needed_later(Origin origin) {
    if (const auto found = by_id_.find(origin.entry); found != by_id_.end())
      found->second->wanted[origin.position] = kPatience;
  }

 private:
  using Entries = std::list<Entry>;

  Entry& find_entry(const FlushGraph& graph) {
    const std::size_t bytes = graph.nodes.size() * sizeof(FlushNode);
    const auto moves_to_front = [&](Entries::iterator entry) {
      const auto& nodes = entry->nodes;
      if (nodes.size() != graph.nodes.size() || std::memcmp(nodes.data(), graph.nodes.data(), bytes) != 0) return false;
      entries_.splice(entries_.begin(), entries_, entry);
      return true;
    };
    auto recent = entries_.begin();
    for (int tried = 0; tried < kTriedUnhashed && recent != entries_.end(); ++tried) {
      if (moves_to_front(recent++)) return entries_.front();
    }
    const std::uint64_t hash = XXH3_64bits(graph.nodes.data(), bytes);
    if (const auto found = by_hash_.find(hash); found != by_hash_.end()) {
      if (moves_to_front(found->second)) return entries_.front();
      drop(found->second);
    }
    entries_.push_front({++last_id_, hash, graph.nodes, {}, {}});
    by_hash_[hash] = by_id_[last_id_] = entries_.begin();
    return entries_.front();
  }

  /// An integer is compiled into the plan until it is first seen to change.
  Variant& add_variant(Entry& entry, const FlushGraph& graph) {
    Variant variant{
        extra_outputs_, settings().fusion, graph.integers, std::vector<bool>(graph.integers.size()), {}, {}};
    for (std::int64_t i = 0; i < std::ssize(graph.integers); ++i) {
      const Variant* newest = entry.variants.empty() ? nullptr : &entry.variants.front();
      variant.varying[i] = newest != nullptr && (newest->varying[i] || newest->integers[i] != graph.integers[i]);
      if (variant.varying[i]) continue;
      if (variant.fixed.empty() || variant.fixed.back().end != i) variant.fixed.push_back({i, i});
      ++variant.fixed.back().end;
    }
    if (backend().target() == Target::Cpu && kernel_place() == Place::Device) {
      variant.on_device = make_plan(graph, variant.varying, Target::Cuda, variant.fused);
      variant.ready.plan = imitate(*variant.on_device, graph, variant.varying, variant.fused);
    } else {
      variant.ready.plan = make_plan(graph, variant.varying, backend().target(), variant.fused);
    }
    for (const Step& step : variant.ready.plan->steps) {
      variant.ready.executables.push_back(step.kernel ? executable_for(*step.kernel) : nullptr);
    }
    ++counters.plans;

    weight_ -= entry.weight();
    entry.variants.push_front(std::move(variant));
    if (entry.variants.size() > kMaxVariants) entry.variants.pop_back();
    weight_ += entry.weight();
    while (entries_.size() > kMaxEntries || (weight_ > kMaxCachedNodes && entries_.size() > 1))
      drop(std::prev(entries_.end()));
    return entry.variants.front();
  }

  std::shared_ptr<Executable> executable_for(const Kernel& kernel) {
    if (kernels_.size() >= sweep_at_) {
      std::erase_if(kernels_, [](const auto& known) { return known.second.expired(); });
      sweep_at_ = 2 * kernels_.size() + kMaxEntries;
    }
    auto& known = kernels_[kernel.key()];
    std::shared_ptr<Executable> executable = known.lock();
    if (!executable) known = executable = backend().adopt(kernel);
    return executable;
  }

  void drop(Entries::iterator entry) {
    weight_ -= entry->weight();
    by_hash_.erase(entry->hash);
    by_id_.erase(entry->id);
    entries_.erase(entry);
  }

  Entries entries_;
  std::unordered_map<std::uint64_t, Entries::iterator> by_hash_;
  std::unordered_map<std::uint32_t, Entries::iterator> by_id_;
  std::unordered_map<std::string, std::weak_ptr<Executable>> kernels_;
  std::vector<std::uint32_t> extra_outputs_;
  std::size_t weight_ = 0;
  std::size_t sweep_at_ = kMaxEntries;
  std::uint32_t last_id_ = 0;
};

PlanCache& cache() {
  static PlanCache& instance = *new PlanCache;
  return instance;
}

}  // namespace

FoundPlan find_plan(FlushGraph& graph, std::vector<std::int64_t>& steps) { return cache().find(graph, steps); }

void note_needed_later(Origin origin) { cache().note_needed_later(origin); }

}  // namespace fumo
