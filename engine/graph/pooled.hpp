// Recycled records, for the types that every operation creates.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

namespace fumo {

/// A recycled record was last touched a whole collection ago, so it is fetched one allocation ahead. Null is harmless.
template <class T>
void prefetch_record(const void* record) {
  constexpr std::size_t kLine = 64;
  const auto start = reinterpret_cast<std::uintptr_t>(record);
#pragma GCC unroll 8
  for (std::size_t at = 0; at < sizeof(T) + kLine - alignof(T); at += kLine) {
    __builtin_prefetch(reinterpret_cast<const void*>(start + at), 1);
  }
}

/// Gives `T` a free list. Create and delete such objects under the engine's lock.
template <class T>
class Pooled {
 public:
#ifndef __SANITIZE_ADDRESS__
  static void* operator new(std::size_t bytes) {
    if (free_ == nullptr) return ::operator new(bytes);
    Link* record = free_;
    free_ = record->next;
    --count_;
    prefetch_record<T>(free_);
    return record;
  }

  static void operator delete(void* record) {
    if (count_ == kMaxKept) return ::operator delete(record);
    free_ = ::new (record) Link{free_};
    ++count_;
  }
#endif

 private:
  // About what one collection frees at once.
  static constexpr int kMaxKept = 1 << 16;
  struct Link {
    Link* next;
  };
  static inline Link* free_ = nullptr;
  static inline int count_ = 0;
};

}  // namespace fumo
