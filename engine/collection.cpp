#include "engine/collection.hpp"

#include <ctime>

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

// Writing this many bytes to warm memory instead of cold saves about a nanosecond.
constexpr std::int64_t kWarmBytesPerNanosecond = 32;
constexpr std::int64_t kLeastWarmBudget = std::int64_t{1} << 20;
// A program that frees nothing is asked this much less often, at most.
constexpr std::int64_t kMaxReluctance = 16;

/// What a minor collection costs depends on the program's whole heap, so it is measured. No result depends on it.
struct WarmBudget {
  std::int64_t bytes = 4 * kLeastWarmBudget;
  std::int64_t reluctance = 1;
  std::int64_t stored_before = 0;
  std::int64_t in_use_before = 0;
} warm_budget;

std::int64_t thread_nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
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

void collect_for_warm_memory() {
  const std::int64_t stored = counters.bytes_stored - warm_budget.stored_before;
  if (stored < warm_budget.bytes * warm_budget.reluctance || !Lock::outermost() || kernel_place() != Place::Host)
    return;
  const std::int64_t start = thread_nanoseconds();
  run_collector(false);
  const std::int64_t cost = std::max((thread_nanoseconds() - start) * kWarmBytesPerNanosecond, kLeastWarmBudget);
  // One slow collection, such as one that Ruby made a major one, says little about the next.
  warm_budget.bytes = std::min(cost, 2 * warm_budget.bytes);
  const bool grows = counters.bytes_in_use - warm_budget.in_use_before > stored * 3 / 4;
  warm_budget.reluctance = grows ? std::min(2 * warm_budget.reluctance, kMaxReluctance) : 1;
  warm_budget.stored_before = counters.bytes_stored;
  warm_budget.in_use_before = counters.bytes_in_use;
}

void free_all_possible() {
  run_collector(true);
  empty_pools();
}

}  // namespace fumo
