// What every generated kernel may use. It includes nothing, since headers are most of NVRTC's time.

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using f32 = float;
using f64 = double;

// A scalar argument, in the low bytes of its word.
template <class T>
struct __align__(8) Word {
  T value;
};

// Four neighbours that are moved with one instruction, or two if they are 64-bit.
template <class T>
struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) Four {
  T at[4];
};

template <class To, class From>
__device__ __forceinline__ To bit_cast(From value) {
  To result;
  memcpy(&result, &value, sizeof result);
  return result;
}

template <class T>
__device__ __forceinline__ T lesser(T a, T b) {
  return b < a || a != a ? b : a;
}

template <class T>
__device__ __forceinline__ T greater(T a, T b) {
  return b > a || a != a ? b : a;
}

// The two instructions would order zeros by sign and pass on a limit's NaN, so the limits must be neither.
__device__ __forceinline__ f32 clamp(f32 value, f32 low, f32 high) {
#if __CUDA_ARCH__ >= 800
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(value) : "f"(low));
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(value) : "f"(high));
  return value;
#else
  value = value < low ? low : value;
  return high < value ? high : value;
#endif
}
