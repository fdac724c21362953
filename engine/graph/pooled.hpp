// Recycled records, for the types that every operation creates.
#pragma once

#include <cstddef>
#include <new>

namespace fumo {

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
