// What a thread has reduced so far, for each of its outputs.
template <class T, int kOutputs>
struct Totals {
  T at[kOutputs];
};

template <int kOutputs, class T>
__device__ __forceinline__ Totals<T, kOutputs> repeated(T value) {
  Totals<T, kOutputs> totals;
  for (T& total : totals.at) total = value;
  return totals;
}

// The totals of another thread of the same warp. Shuffles take nothing narrower than an int.
template <class T, int kOutputs>
__device__ __forceinline__ Totals<T, kOutputs> from_thread(Totals<T, kOutputs> totals, unsigned thread) {
  for (T& total : totals.at) total = static_cast<T>(__shfl_sync(0xffffffffU, +total, thread & 31));
  return totals;
}

// Combines the lanes of a reduction, neighbours first, and gives each lane the result. An output's lanes are
// `stride` threads apart. Both numbers are powers of two, and every thread of the block makes the call. `scratch` is
// shared memory with room for each thread's totals.
template <class T, int kOutputs, class Combine>
__device__ __forceinline__ Totals<T, kOutputs> combine_lanes(Totals<T, kOutputs> value, unsigned lanes, unsigned stride,
                                                             char* scratch, Combine combine_one) {
  using Value = Totals<T, kOutputs>;
  const auto combine = [&](Value a, const Value& b) {
    for (int i = 0; i < kOutputs; ++i) a.at[i] = combine_one(a.at[i], b.at[i]);
    return a;
  };
  if (lanes == 1) return value;
  const unsigned span = lanes * stride;
  const unsigned first = (threadIdx.x & ~(span - 1)) + (threadIdx.x & (stride - 1));
  unsigned step = stride;
  for (; step < span && step < 32; step *= 2) value = combine(value, from_thread(value, threadIdx.x + step));
  if (span <= 32) return from_thread(value, first);

  Value* shared = reinterpret_cast<Value*>(scratch);
  shared[threadIdx.x] = value;
  __syncthreads();
  // Three levels at a time save barriers.
  const auto combine_parts = [&](const Value* part) {
    Value total = combine(part[0], part[step]);
    if (span > 2 * step) total = combine(total, combine(part[2 * step], part[3 * step]));
    if (span > 4 * step) {
      total = combine(total, combine(combine(part[4 * step], part[5 * step]), combine(part[6 * step], part[7 * step])));
    }
    return total;
  };
  for (; 8 * step < span; step *= 8) {
    if ((threadIdx.x & (8 * step - 1)) < stride) shared[threadIdx.x] = combine_parts(shared + threadIdx.x);
    __syncthreads();
  }
  value = combine_parts(shared + first);
  __syncthreads();
  return value;
}
