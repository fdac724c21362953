
// Conversions between float and the bits of a 16-bit float, which round to the nearest with ties to even.
// Without __CUDA_ARCH__ this is being built for the host, as the tests do.

__device__ __forceinline__ float widen_hfloat(unsigned short half) {
#ifdef __CUDA_ARCH__
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half));
  return value;
#else
  return __builtin_bit_cast(_Float16, half);
#endif
}

__device__ __forceinline__ unsigned short narrow_to_hfloat(float value) {
#ifdef __CUDA_ARCH__
  unsigned short half;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
  return half;
#else
  return __builtin_bit_cast(unsigned short, static_cast<_Float16>(value));
#endif
}

__device__ __forceinline__ float widen_bfloat(unsigned short half) { return __uint_as_float(unsigned(half) << 16); }

__device__ __forceinline__ unsigned short narrow_to_bfloat(float value) {
#if __CUDA_ARCH__ >= 800
  unsigned short half;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(half) : "f"(value));
  return half;
#else
  const unsigned bits = __float_as_uint(value);
  return value != value ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
#endif
}

// An element that computes as a float, for templates that are written for any type.
template <bool kBrain>
struct Half {
  Half() = default;
  __device__ explicit Half(float value) : bits(kBrain ? narrow_to_bfloat(value) : narrow_to_hfloat(value)) {}
  __device__ operator float() const { return kBrain ? widen_bfloat(bits) : widen_hfloat(bits); }

  unsigned short bits;
};
