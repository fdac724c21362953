// The 16-bit floats on the host: HFloat is IEEE binary16, and BFloat the upper half of a float. Narrowing rounds to
// the nearest, with ties to even.
//
// The conversions have no branches, so loops over them vectorise. They are always inlined, because those loops are
// built for several instruction sets.
#pragma once

#include <cstdint>

#include "engine/dtype.hpp"

namespace fumo {

[[gnu::always_inline]] inline float widen_hfloat(std::uint16_t half) {
  constexpr std::uint32_t kRebias = (127 - 15) << 23;
  const std::uint32_t magnitude = half & 0x7FFFU;
  const std::uint32_t normal = (magnitude << 13) + kRebias;
  const float subnormal = static_cast<float>(static_cast<std::int32_t>(magnitude)) * 0x1p-24F;
  std::uint32_t bits = magnitude >= 0x7C00 ? normal + kRebias : normal;
  bits = magnitude < 0x0400 ? __builtin_bit_cast(std::uint32_t, subnormal) : bits;
  return __builtin_bit_cast(float, bits | (half & 0x8000U) << 16);
}

[[gnu::always_inline]] inline std::uint16_t narrow_to_hfloat(float value) {
  constexpr std::uint32_t kRebias = (127 - 15) << 23;
  constexpr std::uint32_t kLeastNormal = (127 - 14) << 23, kOverflow = (127 + 16) << 23, kInfinity = 255 << 23;
  const auto bits = __builtin_bit_cast(std::uint32_t, value);
  const std::uint32_t magnitude = bits & 0x7FFFFFFF;
  const std::uint32_t normal = (magnitude - kRebias + 0xFFF + (magnitude >> 13 & 1)) >> 13;
  // Floats near 0.5 are as far apart as subnormal halves, so the addition does the rounding.
  const auto subnormal = __builtin_bit_cast(std::uint32_t, __builtin_bit_cast(float, magnitude) + 0.5F) & 0x7FF;
  std::uint32_t half = magnitude < kLeastNormal ? subnormal : normal;
  half = magnitude >= kOverflow ? 0x7C00 : half;
  half = magnitude > kInfinity ? 0x7E00 : half;
  return static_cast<std::uint16_t>(half | (bits >> 16 & 0x8000));
}

[[gnu::always_inline]] inline float widen_bfloat(std::uint16_t half) {
  return __builtin_bit_cast(float, std::uint32_t{half} << 16);
}

[[gnu::always_inline]] inline std::uint16_t narrow_to_bfloat(float value) {
  const auto bits = __builtin_bit_cast(std::uint32_t, value);
  const bool is_nan = (bits & 0x7FFFFFFF) > 0x7F800000;
  return static_cast<std::uint16_t>((is_nan ? bits | 0x400000 : bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

inline float widen_half(DType type, std::uint16_t half) {
  return type == DType::HFloat ? widen_hfloat(half) : widen_bfloat(half);
}

inline std::uint16_t narrow_to_half(DType type, float value) {
  return type == DType::HFloat ? narrow_to_hfloat(value) : narrow_to_bfloat(value);
}

/// The bits after a half's binary point.
constexpr int half_fraction_bits(DType type) { return type == DType::HFloat ? 10 : 7; }

}  // namespace fumo
