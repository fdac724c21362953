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

}  // namespace

void StorageRef::abandon(StorageHeader* storage) noexcept {
  auto* dropped = static_cast<Storage*>(storage);
  dropped->next_abandoned = abandoned.load(std::memory_order_relaxed);
  while (!abandoned.compare_exchange_weak(dropped->next_abandoned, dropped, std::memory_order_release)) {
  }
}

void free_abandoned_storages() noexcept {
  if (abandoned.load(std::memory_order_relaxed) == nullptr) return;
  for (Storage* storage = abandoned.exchange(nullptr, std::memory_order_acquire); storage != nullptr;) {
    if (storage->listed) unlist(*storage);
    if (storage->version) --storage->version->storages;
    delete std::exchange(storage, storage->next_abandoned);
  }
}

Node& version_of(const StorageRef& reference) {
  const Storage& storage = storage_of(reference);
  if (!storage.version) [[unlikely]]
    fail(ErrorKind::Runtime, "cannot read unallocated NArray");
  return *storage.version;
}

void set_version(Storage& storage, NodeRef version) {
  if (storage.version) {
    --storage.version->storages;
    if (!storage.had_buffer && storage.version->stored()) {
      if (storage.listed) unlist(storage);
      storage.had_buffer = true;
    }
  }
  if (version) {
    ++version->storages;
    if (!version->stored() && !storage.listed) list(storage);
  }
  storage.version = std::move(version);
}

Array make_array(DType dtype, const Dims& shape, NodeRef version) {
  static std::uint64_t made = 0;
  auto* storage = new Storage(dtype, shape);
  storage->serial = ++made;
  Array array{StorageRef(storage), StorageRef(), shape, row_major_strides(shape), 0, dtype};
  set_version(*storage, std::move(version));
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
