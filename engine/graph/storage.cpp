#include "engine/graph/storage.hpp"

#include <algorithm>

namespace fumo {
namespace {

std::atomic<Storage*> abandoned = nullptr;
/// Two lists, by `had_buffer`, so that finding the pending writes does not pass every pending result.
std::array<Storage*, 2> newest_pending{};

void list(Storage& storage) {
  storage.listed = true;
  storage.previous = nullptr;
  storage.next = std::exchange(newest_pending[storage.had_buffer], &storage);
  if (storage.next != nullptr) storage.next->previous = &storage;
}

void unlist(Storage& storage) {
  storage.listed = false;
  (storage.previous != nullptr ? storage.previous->next : newest_pending[storage.had_buffer]) = storage.next;
  if (storage.next != nullptr) storage.next->previous = storage.previous;
}

void adopt(Storage& storage, NodeRef&& version) {
  if (version) {
    ++version->storages;
    if (!version->stored() && !storage.listed) list(storage);
  }
  storage.version = std::move(version);
}

void add_pending(Storage* next, bool (*test)(const Storage&), std::vector<NodeRef>& versions) {
  const auto before = std::ssize(versions);
  while (next != nullptr) {
    Storage& storage = *std::exchange(next, next->next);
    if (!storage.version || storage.version->stored()) {
      unlist(storage);
    } else if (test(storage)) {
      versions.push_back(storage.version);
    }
  }
  std::reverse(versions.begin() + before, versions.end());
}

/// Freeing follows pointers to records that have left the cache. Asked for together, their waits overlap.
void prefetch_version(const Storage& storage) {
  constexpr std::size_t kLine = 64;
  const auto* node = reinterpret_cast<const char*>(storage.version.get());
  if (node == nullptr) return;
#pragma GCC unroll 8
  for (std::size_t at = 0; at < sizeof(Node); at += kLine) __builtin_prefetch(node + at, 1);
}

[[gnu::noinline]] void free_queue() noexcept {
  constexpr std::size_t kBatch = 32;
  for (Storage* next = abandoned.exchange(nullptr, std::memory_order_acquire); next != nullptr;) {
    std::array<Storage*, kBatch> batch;
    std::size_t count = 0;
    for (; next != nullptr && count < kBatch; next = next->next_abandoned) prefetch_version(*(batch[count++] = next));
    for (Storage* storage : std::span(batch.data(), count)) {
      if (storage->listed) unlist(*storage);
      if (storage->version) --storage->version->storages;
      delete storage;
    }
  }
}

}  // namespace

void StorageRef::abandon(StorageHeader* storage) noexcept {
  auto* dropped = static_cast<Storage*>(storage);
  dropped->next_abandoned = abandoned.load(std::memory_order_relaxed);
  while (!abandoned.compare_exchange_weak(dropped->next_abandoned, dropped, std::memory_order_release)) {
  }
}

void free_abandoned_storages() noexcept {
  if (abandoned.load(std::memory_order_relaxed) != nullptr) free_queue();
}

void set_version(Storage& storage, NodeRef version) {
  if (storage.version) {
    --storage.version->storages;
    if (!storage.had_buffer && storage.version->stored()) {
      if (storage.listed) unlist(storage);
      storage.had_buffer = true;
    }
  }
  adopt(storage, std::move(version));
}

[[gnu::flatten]] Array make_array(DType dtype, const Dims& shape, NodeRef version) {
  static std::uint64_t made = 0;
  auto* storage = new Storage(dtype, shape);
  storage->serial = ++made;
  // Member by member: a braced list would clear the whole array first.
  Array array;
  array.storage = StorageRef(storage);
  array.shape = shape;
  array.strides = shape;
  make_strides(array.strides);
  array.dtype = dtype;
  adopt(*storage, std::move(version));
  return array;
}

bool is_whole(const Array& array) {
  return array.offset == 0 && array.contiguous() && array.size() == element_count(storage_of(array.storage).shape);
}

std::vector<NodeRef> pending_versions(bool (*test)(const Storage&)) {
  std::vector<NodeRef> versions;
  for (Storage* newest : newest_pending) add_pending(newest, test, versions);
  return versions;
}

std::vector<NodeRef> pending_writes() {
  std::vector<NodeRef> versions;
  add_pending(newest_pending[1], [](const Storage&) { return true; }, versions);
  return versions;
}

}  // namespace fumo
