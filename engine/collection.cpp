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

// Beside a device, the host holds what is on its way there, and may have far less room.
constexpr std::int64_t kStagedBudget = std::int64_t{128} << 20;
/// Ruby's own collections keep up with smaller arrays.
constexpr std::size_t kLeastStagedBytes = 16 << 10;

/// Some of the bytes in use, and how far they may grow between collections.
struct Account {
  std::int64_t (*in_use)();
  std::int64_t (*budget)(std::int64_t alive);
  /// In use after the latest collection that was sure to have found all garbage, or less since.
  std::int64_t alive = 0;
};

std::int64_t usual_budget(std::int64_t alive) {
  DeviceMemory* memory = backend().memory();
  static const auto capacity = memory != nullptr ? static_cast<std::int64_t>(memory->capacity()) : 0;
  const std::int64_t budget =
      alive + (memory != nullptr ? std::min(kDeviceBudget, capacity / kDeviceShare) : kHostBudget);
  // Computing what pins memory takes room of its own. Past the limit, most of what is alive must be on the host.
  const std::int64_t limit = settings().memory_limit != 0 ? settings().memory_limit : capacity;
  return limit > alive ? std::min(budget, std::max((limit - alive) / 4, limit / 64)) : budget;
}

Account everything{[] { return counters.bytes_in_use; }, usual_budget};
Account staged{[] { return static_cast<std::int64_t>(pool_usage(Place::Host).used_bytes); },
               [](std::int64_t alive) { return alive + kStagedBudget; }};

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
  if (const auto collect = major ? hooks().collect_all : hooks().collect_young) {
    ++counters.collections;
    major ? collect() : Lock::suspend(collect);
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

void settle(Account& account) {
  const std::int64_t budget = account.budget(account.alive);
  const auto over = [&](std::int64_t allowed) { return account.in_use() > account.alive + allowed; };
  if (!over(budget)) return;
  if (Lock::outermost()) run_collector(false);
  if (over(budget / 2)) run_collector(true);
  if (over(budget / 2)) {
    compute_costly_recipes();
    account.alive = account.in_use();
  }
  account.alive = std::min(account.alive, account.in_use());
}

}  // namespace

std::int64_t collection_threshold = 0;

void collect_garbage() {
  settle(everything);
  collection_threshold = everything.alive + everything.budget(everything.alive);
}

void collect_before_staging(std::size_t bytes) {
  if (bytes < kLeastStagedBytes || !Lock::outermost()) return;
  if (kernel_place() == Place::Device) return settle(staged);
  collect_for_warm_memory();
}

void collect_for_warm_memory() {
  // Immediate results and data that is copied in show only as growth.
  warm_budget.in_use_before = std::min(warm_budget.in_use_before, counters.bytes_in_use);
  const std::int64_t stored =
      std::max(counters.bytes_stored - warm_budget.stored_before, counters.bytes_in_use - warm_budget.in_use_before);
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
  if (!is_blocking()) run_collector(true);
  empty_pools();
}

}  // namespace fumo
