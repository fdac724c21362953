#include <cub/device/device_radix_sort.cuh>

#include "runtime/cuda/routines/sort_module.hpp"

namespace {

template <class Key>
cudaError_t sort_as(FumoRadixSort& sort) {
  const int spare = 1 - sort.current;
  cub::DoubleBuffer<Key> keys(static_cast<Key*>(sort.keys[sort.current]), static_cast<Key*>(sort.keys[spare]));
  cub::DoubleBuffer<std::uint32_t> values(sort.values[sort.current], sort.values[spare]);
  const cudaError_t status = sort.values[0] == nullptr
                                 ? cub::DeviceRadixSort::SortKeys(sort.scratch, sort.scratch_bytes, keys, sort.count, 0,
                                                                  sort.bits, sort.stream)
                                 : cub::DeviceRadixSort::SortPairs(sort.scratch, sort.scratch_bytes, keys, values,
                                                                   sort.count, 0, sort.bits, sort.stream);
  // CUB flips the keys and the values together.
  sort.current ^= keys.selector;
  return status;
}

}  // namespace

const char* fumo_radix_sort(FumoRadixSort* sort) {
  const cudaError_t status = sort->key_bytes == 8 ? sort_as<std::uint64_t>(*sort) : sort_as<std::uint32_t>(*sort);
  sort->ran_out_of_memory = status == cudaErrorMemoryAllocation;
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}
