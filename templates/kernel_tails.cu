// A kernel's launches never overlap, and each leaves this at 0.
static __device__ unsigned blocks_done = 0;

// __threadfence is sequentially consistent, which takes longer and is more than a count needs.
__device__ __forceinline__ void order_memory() {
#if __CUDA_ARCH__ >= 700
  asm volatile("fence.acq_rel.gpu;" ::: "memory");
#else
  __threadfence();
#endif
}

// True in the block that finishes last, which can then read what every block has written.
__device__ __forceinline__ bool is_last_block() {
  __syncthreads();
  if (gridDim.x == 1) return true;
  bool last = false;
  if (threadIdx.x == 0) {
    order_memory();
    last = atomicInc(&blocks_done, gridDim.x - 1) == gridDim.x - 1;
    if (last) order_memory();
  }
  return __syncthreads_or(last);
}
