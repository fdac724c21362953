// Fills, gathers and scatters. See elementwise.hpp for the rules of this folder.
#pragma once

#include "runtime/cpu/loops/elementwise.hpp"

namespace fumo::cpu {
namespace {  // NOLINT(google-build-namespaces,cert-dcl59-cpp,misc-anonymous-namespace-in-header)

template <class T>
void fill(void* out, const void* element, std::int64_t count) {
  const T value = *static_cast<const T*>(element);
  for (std::int64_t i = 0; i < count; ++i) static_cast<T*>(out)[i] = value;
}

template <class T>
void split(void* __restrict out, const void* __restrict base, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) static_cast<T*>(out)[i] = static_cast<const T*>(base)[2 * i];
}

template <class T>
void join(void* __restrict out, const void* __restrict even, const void* __restrict odd, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    static_cast<T*>(out)[2 * i] = static_cast<const T*>(even)[i];
    static_cast<T*>(out)[2 * i + 1] = static_cast<const T*>(odd)[i];
  }
}

/// Calls `move(point, position)` for each point that the mask leaves on.
template <class Move>
void for_each_position(const std::int64_t* positions, const std::uint8_t* mask, std::int64_t count, const Move& move) {
  if (positions == nullptr) {
    FUMO_INDEPENDENT
    for (std::int64_t i = 0; i < count; ++i) {
      if (mask[i] != 0) move(i, i);
    }
  } else if (mask == nullptr) {
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < count; ++i) move(i, positions[i]);
  } else {
    for (std::int64_t i = 0; i < count; ++i) {
      if (mask[i] != 0) move(i, positions[i]);
    }
  }
}

template <class T>
void gather(void* out, const void* base, const std::int64_t* positions, const std::uint8_t* mask, std::int64_t count) {
  if (positions == nullptr && mask == nullptr) return void(__builtin_memmove(out, base, count * sizeof(T)));
  if (mask != nullptr) __builtin_memset(out, 0, count * sizeof(T));
  for_each_position(positions, mask, count, [=](std::int64_t point, std::int64_t position) {
    static_cast<T*>(out)[point] = static_cast<const T*>(base)[position];
  });
}

template <class T>
void scatter(void* base, const void* values, const std::int64_t* positions, const std::uint8_t* mask,
             std::int64_t count) {
  if (positions == nullptr && mask == nullptr) return void(__builtin_memmove(base, values, count * sizeof(T)));
  for_each_position(positions, mask, count, [=](std::int64_t point, std::int64_t position) {
    static_cast<T*>(base)[position] = static_cast<const T*>(values)[point];
  });
}

}  // namespace
}  // namespace fumo::cpu
