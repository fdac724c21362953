// CUDA's built-in names for a host compiler. It precedes each kernel's source, and includes no system header so
// that a kernel builds in a few hundredths of a second.
#pragma once

#include "tests/cuda_stand_in/kernel_interface.hpp"

#define __global__
#define __device__
#define __host__
#define __constant__ const
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_assume(condition) ((condition) ? void() : __builtin_trap())
// Blocks run one at a time. These are the module's only variables without a value, so they make up its .bss.
#define __shared__ static
extern "C" [[gnu::visibility("hidden")]] char __bss_start[], _end[];

#define threadIdx (stand_in::running->thread)
#define blockIdx (stand_in::running->block)
#define blockDim (stand_in::running->block_size)
#define gridDim (stand_in::running->grid_size)
#define memcpy __builtin_memcpy
#define memset __builtin_memset

using size_t = decltype(sizeof 0);
constexpr int warpSize = 32;

namespace stand_in {

[[gnu::section(".data")]] static const Running* running = nullptr;

template <class To, class From>
To same_bits(From from) {
  To to{};
  memcpy(&to, &from, sizeof from < sizeof to ? sizeof from : sizeof to);
  return to;
}

inline int lane() { return static_cast<int>(threadIdx.x % warpSize); }
inline int barrier(bool vote) { return static_cast<int>(running->meet(Collective::Barrier, 0, vote, 0)); }

/// From the lane at `position` in this lane's group of `width`, or from itself if there is none.
template <class T>
T shuffle(unsigned mask, T value, int position, int width) {
  const int source = position >= 0 && position < width ? lane() / width * width + position : lane();
  return same_bits<T>(running->meet(Collective::Shuffle, mask, same_bits<Word>(value), source));
}

template <int... Positions, class... Parameters>
void unpack(void (*kernel)(Parameters...), void* const* parameters) {
  constexpr int kNext = sizeof...(Positions);
  if constexpr (kNext < sizeof...(Parameters)) {
    unpack<Positions..., kNext>(kernel, parameters);
  } else {
    kernel(*static_cast<Parameters*>(parameters[Positions])...);
  }
}

template <auto Kernel, class... Parameters>
constexpr Entry entry_for(void (*)(Parameters...)) {
  const auto run = [](void* const* parameters) { unpack(Kernel, parameters); };
  return {run, sizeof...(Parameters), {sizeof(Parameters)...}, &running, __bss_start, _end};
}

}  // namespace stand_in

#define STAND_IN_ENTRY(name) \
  extern "C" [[gnu::visibility("default")]] const auto stand_in_entry_##name = stand_in::entry_for<name>(name);

inline void __syncthreads() { stand_in::barrier(false); }
inline int __syncthreads_count(int vote) { return stand_in::barrier(vote); }
inline int __syncthreads_or(int vote) { return stand_in::barrier(vote) != 0; }
inline int __syncthreads_and(int vote) { return stand_in::barrier(!vote) == 0; }
inline void __threadfence() {}

inline unsigned __ballot_sync(unsigned mask, int vote) {
  return stand_in::running->meet(stand_in::Collective::Ballot, mask, vote != 0, 0);
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
inline void __syncwarp(unsigned mask = ~0U) { __ballot_sync(mask, 0); }
template <class T>
unsigned __match_any_sync(unsigned mask, T value) {
  return stand_in::running->meet(stand_in::Collective::Match, mask, stand_in::same_bits<stand_in::Word>(value), 0);
}

// As on the device, a type narrower than int is promoted.
template <class T>
auto __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
  return stand_in::shuffle(mask, +value, source & (width - 1), width);
}
template <class T>
auto __shfl_up_sync(unsigned mask, T value, int distance, int width = warpSize) {
  return stand_in::shuffle(mask, +value, stand_in::lane() % width - distance, width);
}
template <class T>
auto __shfl_down_sync(unsigned mask, T value, int distance, int width = warpSize) {
  return stand_in::shuffle(mask, +value, stand_in::lane() % width + distance, width);
}
template <class T>
auto __shfl_xor_sync(unsigned mask, T value, int flipped, int width = warpSize) {
  return stand_in::shuffle(mask, +value, stand_in::lane() % width ^ flipped, width);
}

// Threads take turns only at collectives, so any update is atomic. Floats are refused, as their order would show.
#define STAND_IN_ATOMIC(name, result) \
  template <class T, class U>         \
  T name(T* address, U operand) {     \
    const T old = *address | 0;       \
    const T value = operand;          \
    return *address = (result), old;  \
  }
STAND_IN_ATOMIC(atomicAdd, old + value)
STAND_IN_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
STAND_IN_ATOMIC(atomicMin, value < old ? value : old)
STAND_IN_ATOMIC(atomicMax, value > old ? value : old)
STAND_IN_ATOMIC(atomicOr, old | value)
STAND_IN_ATOMIC(atomicAnd, value bitand old)
STAND_IN_ATOMIC(atomicExch, value)
template <class T, class U, class V>
T atomicCAS(T* address, U expected, V value) {
  return *address == static_cast<T>(expected) ? atomicExch(address, value) : *address;
}

inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __clz(int bits) { return bits == 0 ? 32 : __builtin_clz(bits); }
inline unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned long long>(a) * b >> 32; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned __int128>(a) * b >> 64;
}
template <class T>
T __ldg(const T* address) {
  return *address;
}

#define __float_as_int(value) __builtin_bit_cast(int, static_cast<float>(value))
#define __float_as_uint(value) __builtin_bit_cast(unsigned, static_cast<float>(value))
#define __int_as_float(value) __builtin_bit_cast(float, static_cast<int>(value))
#define __uint_as_float(value) __builtin_bit_cast(float, static_cast<unsigned>(value))
#define __double_as_longlong(value) __builtin_bit_cast(long long, static_cast<double>(value))
#define __longlong_as_double(value) __builtin_bit_cast(double, static_cast<long long>(value))

// The host's math library, with C++'s overloads for float. Its last bits may differ from the device's.
#define STAND_IN_MATH(name, operands)        \
  extern "C" double name(operands(double));  \
  extern "C" float name##f(operands(float)); \
  float name(operands(float)) asm(#name "f");
#define STAND_IN_1(T) T
#define STAND_IN_2(T) T, T
#define STAND_IN_3(T) T, T, T
// clang-format off
#define STAND_IN_UNARY(X)                                                                                    \
  X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(ceil) X(cos) X(cosh) X(erf) X(erfc) X(exp)    \
  X(exp10) X(exp2) X(expm1) X(fabs) X(floor) X(lgamma) X(log) X(log10) X(log1p) X(log2) X(nearbyint) X(rint) \
  X(round) X(sin) X(sinh) X(sqrt) X(tan) X(tanh) X(tgamma) X(trunc)
#define STAND_IN_BINARY(X) X(atan2) X(copysign) X(fmax) X(fmin) X(fmod) X(hypot) X(nextafter) X(pow)
#define STAND_IN_MATH_1(name) STAND_IN_MATH(name, STAND_IN_1)
#define STAND_IN_MATH_2(name) STAND_IN_MATH(name, STAND_IN_2)
STAND_IN_UNARY(STAND_IN_MATH_1)
STAND_IN_BINARY(STAND_IN_MATH_2)
STAND_IN_MATH(fma, STAND_IN_3)
// clang-format on
