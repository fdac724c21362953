// Recycled records, for the types that every operation creates.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <new>

namespace fumo {

/// Uninitialised memory that is aligned to its size, a power of two up to 64 KB, and is never given back.
class GroupSource {
 public:
  void* take(std::size_t bytes);

 private:
  char* next_ = nullptr;
  char* end_ = nullptr;
};

/// A record lives until a collection, by when it has left the nearest caches. So records are handed out in the order
/// of their addresses, a group at a time: they die in about that order too, and the CPU can fetch ahead. Like Ruby's
/// own heap of objects, a pool keeps the size that it has grown to.
template <class Record>
class RecordPool {
 public:
  void* take() {
    if (open_ == nullptr) [[unlikely]]
      open_ = ::new (source_.take(kGroupBytes)) Group;
    Group& group = *open_;
    char* record = reinterpret_cast<char*>(&group) + kHead + std::countr_zero(group.free) * kBytes;
    group.free &= group.free - 1;
    if (group.free == 0) open_ = group.next;
    return record;
  }

  void give(void* record) {
    const auto within = reinterpret_cast<std::uintptr_t>(record) % kGroupBytes;
    auto& group = *reinterpret_cast<Group*>(static_cast<char*>(record) - within);
    if (group.free == 0) {
      group.next = open_;
      open_ = &group;
    }
    group.free |= std::uint64_t{1} << (within - kHead) / kBytes;
  }

 private:
  static constexpr std::size_t kBytes = sizeof(Record);
  static constexpr std::size_t kHead = std::max<std::size_t>(64, alignof(Record));
  static constexpr std::size_t kGroupBytes = std::bit_floor(64 * kBytes);
  static constexpr std::size_t kRecords = (kGroupBytes - kHead) / kBytes;
  /// The head of a group.
  struct Group {
    std::uint64_t free = (std::uint64_t{1} << kRecords) - 1;
    Group* next = nullptr;  ///< Among those with a free record.
  };

  Group* open_ = nullptr;
  GroupSource source_;
};

/// Gives `T` a pool. Create and delete such objects under the engine's lock.
template <class T>
class Pooled {
#ifndef __SANITIZE_ADDRESS__
 public:
  static void* operator new(std::size_t /*bytes*/) { return pool().take(); }
  static void operator delete(void* record) { pool().give(record); }

 private:
  static auto& pool() {
    static constinit RecordPool<T> records;
    return records;
  }
#endif
};

}  // namespace fumo
