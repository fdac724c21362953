#include "engine/collection.hpp"

#include "engine/backend.hpp"
#include "engine/flush.hpp"
#include "engine/graph/storage.hpp"

namespace fumo {
namespace {

// On the CPU a small budget keeps recycled buffers in the cache. A device has more room, and its work per byte is
// so brief that collections must be rarer.
constexpr std::int64_t kHostBudget = std::int64_t{24} << 20;
constexpr std::int64_t kDeviceBudget = std::int64_t{1} << 30;
constexpr std::int64_t kDeviceShare = 16;

/// In use after the latest collection that was sure to have found all garbage, or less since.
std::int64_t bytes_alive = 0;

std::int64_t fixed_budget() {
  DeviceMemory* memory = backend().memory();
  if (memory == nullptr) return kHostBudget;
  static const auto share = static_cast<std::int64_t>(memory->capacity()) / kDeviceShare;
  return std::min(kDeviceBudget, share);
}

void run_collector(bool major) {
  if (hooks().collect != nullptr) {
    ++counters.collections;
    hooks().collect(major);
  }
  free_abandoned_storages();
}

void compute_costly_recipes() {
  std::vector<Node*> recipe;
  std::vector<NodeRef> versions = pending_versions([](const Storage&) { return true; });
  for (NodeRef& listed : versions) {
    const NodeRef version = std::move(listed);
    walk_recipes(std::array{version.get()}, recipe);
    std::size_t pinned = 0;
    for (const Node* node : recipe) pinned += node->stored() && node->storages == 0 ? node->bytes() : 0;
    if (pinned > version->bytes()) flush(*version);
  }
}

}  // namespace

std::int64_t collection_threshold = kHostBudget;

void collect_garbage() {
  const std::int64_t budget = fixed_budget() + bytes_alive;
  const auto over = [&](std::int64_t allowed) { return counters.bytes_in_use > bytes_alive + allowed; };
  if (over(budget)) {
    run_collector(false);
    if (over(budget / 2)) run_collector(true);
    if (over(budget / 2)) {
      compute_costly_recipes();
      bytes_alive = counters.bytes_in_use;
    }
    bytes_alive = std::min(bytes_alive, counters.bytes_in_use);
  }
  collection_threshold = 2 * bytes_alive + fixed_budget();
}

void free_all_possible() {
  run_collector(true);
  empty_pools();
}

}  // namespace fumo
