// A kernel's launches never overlap, and each leaves this at 0.
static __device__ unsigned blocks_done = 0;

// True in the block that finishes last, which can then read what every block has written.
__device__ __forceinline__ bool is_last_block() {
  __syncthreads();
  if (gridDim.x == 1) return true;
  bool last = false;
  if (threadIdx.x == 0) {
    __threadfence();
    last = atomicInc(&blocks_done, gridDim.x - 1) == gridDim.x - 1;
    if (last) __threadfence();
  }
  return __syncthreads_or(last);
}
