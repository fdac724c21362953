// Histograms. Counts use integer atomics. Weights cannot, since the order of float additions must be fixed: they
// are sorted by bin, and each bin sums its stretch with the help of a tree of partial sums.
//
// Defined before this text: Value (unsigned), Weight, kSharedBins, kFanOut.

using Index = long long;

__device__ inline Index this_thread() { return Index(blockIdx.x) * blockDim.x + threadIdx.x; }

// `bins` starts at zero. Threads contend for few bins, so each block counts those in a copy of its own.
extern "C" __global__ void count_values(const Value* __restrict__ values, Index size, unsigned* bins, Index bin_count) {
  __shared__ unsigned own[kSharedBins];
  const int own_count = int(bin_count < kSharedBins ? bin_count : kSharedBins);
  for (int bin = threadIdx.x; bin < own_count; bin += blockDim.x) own[bin] = 0;
  __syncthreads();
  for (Index position = this_thread(); position < size; position += Index(gridDim.x) * blockDim.x) {
    const Index bin = Index(values[position]);
    if (bin < own_count) {
      atomicAdd(&own[bin], 1U);
    } else {
      atomicAdd(&bins[bin], 1U);
    }
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < own_count; bin += blockDim.x) {
    if (own[bin] != 0) atomicAdd(&bins[bin], own[bin]);
  }
}

extern "C" __global__ void make_keys(const Value* __restrict__ values, unsigned* __restrict__ keys,
                                     unsigned* __restrict__ order, Index size) {
  const Index position = this_thread();
  if (position >= size) return;
  keys[position] = unsigned(values[position]);
  order[position] = unsigned(position);
}

extern "C" __global__ void gather_weights(const Weight* __restrict__ weights, const unsigned* __restrict__ order,
                                          Weight* __restrict__ leaves, Index size) {
  const Index position = this_thread();
  if (position < size) leaves[position] = weights[order[position]];
}

// The tree's levels follow one another. Each holds the sums of the whole groups of the one before.
extern "C" __global__ void sum_groups(const Weight* __restrict__ level, Weight* __restrict__ sums, Index groups) {
  const Index group = this_thread();
  if (group >= groups) return;
  Weight sum = 0;
  for (int i = 0; i < kFanOut; ++i) sum += level[group * kFanOut + i];
  sums[group] = sum;
}

__device__ inline Index first_not_below(const unsigned* keys, Index low, Index high, Index key) {
  while (low < high) {
    const Index middle = (low + high) / 2;
    if (keys[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

extern "C" __global__ void sum_bins(const unsigned* __restrict__ keys, const Weight* __restrict__ tree, Index size,
                                    Weight* __restrict__ bins, Index bin_count) {
  const Index bin = this_thread();
  if (bin >= bin_count) return;
  Index begin = first_not_below(keys, 0, size, bin);
  Index end = first_not_below(keys, begin, size, bin + 1);
  Weight sum = 0;
  for (; begin < end; tree += size, size /= kFanOut, begin /= kFanOut, end /= kFanOut) {
    while (begin < end && begin % kFanOut != 0) sum += tree[begin++];
    while (begin < end && end % kFanOut != 0) sum += tree[--end];
  }
  bins[bin] = sum;
}
