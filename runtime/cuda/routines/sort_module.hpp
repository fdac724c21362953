// The interface of libfumo_sort.so. CUB needs nvcc and the CUDA runtime, so it lives apart from the extension and
// is loaded at the first large sort.
#pragma once

#include <cstddef>
#include <cstdint>

struct CUstream_st;

extern "C" {

/// A stable sort by the keys' low `bits`. The data is in buffer `current` of each pair, before and after.
struct FumoRadixSort {
  void* keys[2];
  std::uint32_t* values[2];  ///< Null to sort the keys alone.
  int current;
  int key_bytes;  ///< 4 or 8.
  int bits;
  std::uint64_t count;
  void* scratch;  ///< If null, `scratch_bytes` is set and nothing is sorted.
  std::size_t scratch_bytes;
  CUstream_st* stream;
  bool ran_out_of_memory = false;  ///< Loading the module's code takes some.
};

/// Queues the sort in the calling thread's context. Returns null, or what went wrong.
__attribute__((visibility("default"))) const char* fumo_radix_sort(FumoRadixSort* sort);
}
