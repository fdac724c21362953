// Unsigned keys in device memory, and perhaps a position beside each, for CUB to sort.
#pragma once

#include <array>
#include <cstdint>

#include "engine/memory.hpp"
#include "runtime/cuda/device.hpp"

namespace fumo::cuda {

class RadixSorter {
 public:
  /// With an order, throws a range error unless `count` fits in 32 bits.
  RadixSorter(std::int64_t count, int key_bytes, bool with_order);

  /// Each sort may move these.
  [[nodiscard]] void* keys() const { return keys_[current_].data(); }
  /// Unsigned 32-bit positions, or null.
  [[nodiscard]] void* order() const { return order_[current_].data(); }

  /// Stable. The keys may be narrower than those that the sorter was made for, and only their low `bits` count.
  void sort(Device& device, int key_bytes, int bits);

 private:
  std::int64_t count_;
  std::array<Buffer, 2> keys_;
  std::array<Buffer, 2> order_;
  std::size_t current_ = 0;
};

/// Throws a range error unless `count` fits in 32 bits.
void require_sortable(std::int64_t count);
/// The bits that tell `count` keys, from 0 up, apart.
int bits_for(std::int64_t count);

}  // namespace fumo::cuda
