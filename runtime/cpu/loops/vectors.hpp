// This instruction set's vectors of floats. See elementwise.hpp for the rules of this folder.
#pragma once

#include "runtime/cpu/loops/elementwise.hpp"

#ifdef __AVX512F__
#define FUMO_VECTOR_BYTES 64
#elif defined(__AVX2__) && defined(__FMA__)
#define FUMO_VECTOR_BYTES 32
#else
#define FUMO_VECTOR_BYTES 16
#endif
#if FUMO_VECTOR_BYTES > 16
#include <immintrin.h>
#endif

namespace fumo::cpu {
namespace {  // NOLINT(google-build-namespaces,cert-dcl59-cpp,misc-anonymous-namespace-in-header)

using Singles = float __attribute__((vector_size(FUMO_VECTOR_BYTES)));
using Doubles = double __attribute__((vector_size(FUMO_VECTOR_BYTES)));
template <class T>
using Vector = std::conditional_t<sizeof(T) == 4, Singles, Doubles>;
template <class T>
constexpr int kWidth = FUMO_VECTOR_BYTES / sizeof(T);

template <class Lanes>
bool is_all_zero(Lanes lanes) {
  const Lanes zeros{};
  return __builtin_memcmp(&lanes, &zeros, sizeof lanes) == 0;
}

/// Without it, `multiply_add` is declared only.
constexpr bool kHasFma = FUMO_VECTOR_BYTES > 16;

#if FUMO_VECTOR_BYTES == 64
inline Singles multiply_add(Singles a, Singles b, Singles c) { return _mm512_fmadd_ps(a, b, c); }
inline Doubles multiply_add(Doubles a, Doubles b, Doubles c) { return _mm512_fmadd_pd(a, b, c); }
#elif FUMO_VECTOR_BYTES == 32
inline Singles multiply_add(Singles a, Singles b, Singles c) { return _mm256_fmadd_ps(a, b, c); }
inline Doubles multiply_add(Doubles a, Doubles b, Doubles c) { return _mm256_fmadd_pd(a, b, c); }
#else
template <class Lanes>
Lanes multiply_add(Lanes a, Lanes b, Lanes c);
#endif

}  // namespace
}  // namespace fumo::cpu
