// libfumo_sort.so for the stand-in: a sort on the host, which waits for the queue.
#include "runtime/cuda/routines/sort_module.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "tests/cuda_stand_in/gpu.hpp"

namespace {

constexpr std::size_t kScratchBytes = 1000;

template <class Key>
void sort_once(FumoRadixSort& sort, int low_bit, int high_bit) {
  const int from = sort.current;
  const int to = sort.current ^= 1;
  const auto* keys = static_cast<const Key*>(sort.keys[from]);
  const auto digit = [&](std::uint32_t i) {
    return std::uint64_t{keys[i]} << (64 - high_bit) >> (64 - high_bit + low_bit);
  };
  std::vector<std::uint32_t> order(sort.count);
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::stable_sort(order, {}, digit);
  for (std::uint32_t i = 0; i < sort.count; ++i) {
    static_cast<Key*>(sort.keys[to])[i] = keys[order[i]];
    if (sort.values[0] != nullptr) sort.values[to][i] = sort.values[from][order[i]];
  }
}

}  // namespace

// As with CUB, the number of passes decides which buffer holds the result.
const char* fumo_radix_sort(FumoRadixSort* sort) {
  if (sort->bits < 1 || sort->bits > 8 * sort->key_bytes) return "invalid argument";
  if (sort->scratch == nullptr) {
    sort->scratch_bytes = kScratchBytes;
    return nullptr;
  }
  if (sort->scratch_bytes < kScratchBytes) return "invalid argument";
  stand_in::enqueue({sort->keys[0], sort->keys[1], sort->values[0], sort->values[1], sort->scratch}, [sort] {
    std::memset(sort->scratch, 0xA5, kScratchBytes);
    constexpr int kDigitBits = 16;
    for (int low = 0; low < sort->bits; low += kDigitBits) {
      const int high = std::min(low + kDigitBits, sort->bits);
      sort->key_bytes == 8 ? sort_once<std::uint64_t>(*sort, low, high) : sort_once<std::uint32_t>(*sort, low, high);
    }
  });
  stand_in::finish();
  return nullptr;
}
