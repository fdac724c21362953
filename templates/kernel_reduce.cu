// Combines the lanes of a reduction, neighbours first, and gives each lane the result. An output's lanes are
// `stride` threads apart. Both numbers are powers of two, and every thread of the block makes the call.
template <int kThreads, class T, class Combine>
__device__ __forceinline__ T combine_lanes(T value, unsigned lanes, unsigned stride, Combine combine) {
  // Shuffles take nothing narrower than an int.
  using Wide = decltype(+value);
  constexpr unsigned kAll = 0xffffffffU;
  if (lanes == 1) return value;
  const unsigned span = lanes * stride;
  const unsigned first = (threadIdx.x & ~(span - 1)) + (threadIdx.x & (stride - 1));
  unsigned step = stride;
  for (; step < span && step < 32; step *= 2) {
    value = combine(value, static_cast<T>(__shfl_down_sync(kAll, static_cast<Wide>(value), step)));
  }
  if (span <= 32) return static_cast<T>(__shfl_sync(kAll, static_cast<Wide>(value), first & 31));

  __shared__ T shared[kThreads];
  shared[threadIdx.x] = value;
  for (; 8 * step < span; step *= 2) {
    __syncthreads();
    if ((threadIdx.x & (2 * step - 1)) < stride) {
      shared[threadIdx.x] = combine(shared[threadIdx.x], shared[threadIdx.x + step]);
    }
  }
  __syncthreads();
  // Every thread does the last three levels for itself, which saves their barriers.
  const T* part = shared + first;
  value = combine(part[0], part[step]);
  if (span > 2 * step) value = combine(value, combine(part[2 * step], part[3 * step]));
  if (span > 4 * step) {
    value = combine(value, combine(combine(part[4 * step], part[5 * step]), combine(part[6 * step], part[7 * step])));
  }
  __syncthreads();
  return value;
}
