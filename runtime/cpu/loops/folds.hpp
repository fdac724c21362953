// Reductions in the order that `BasicOrder` defines. See elementwise.hpp for the rules of this folder.
//
// A lane that takes no point is left out of the final tree: combining with the identity changes no lane's value.
#pragma once

#include "runtime/cpu/loops/elementwise.hpp"

namespace fumo::cpu {
namespace {  // NOLINT(google-build-namespaces,cert-dcl59-cpp,misc-anonymous-namespace-in-header)

// NOLINTBEGIN(modernize-avoid-c-arrays)

template <Op kOp, class T>
T fold_in_turn(T total, const T* points, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) total = apply<kOp>(total, points[i]);
  return total;
}

template <Op kOp, class T>
void take_one_each(T* __restrict lanes, const T* __restrict points, std::int64_t count) {
#pragma GCC unroll 1
  for (std::int64_t lane = 0; lane < count; ++lane) lanes[lane] = apply<kOp>(lanes[lane], points[lane]);
}

template <Op kOp, class T>
void take(void* lane_memory, int lane_count, int phase, const void* point_memory, std::int64_t count) {
  auto* lanes = static_cast<T*>(lane_memory);
  const auto* points = static_cast<const T*>(point_memory);
  // Integers give one result in any order.
  if (lane_count == 1 || std::is_integral_v<T>) {
    lanes[0] = fold_in_turn<kOp>(lanes[0], points, count);
    return;
  }
  std::int64_t done = 0;
  if (phase != 0) {
    done = count < kHostLanes - phase ? count : kHostLanes - phase;
    take_one_each<kOp>(lanes + phase, points, done);
  }
  T held[kHostLanes];
  __builtin_memcpy(held, lanes, sizeof held);
  for (; done + kHostLanes <= count; done += kHostLanes) take_one_each<kOp>(held, points + done, kHostLanes);
  __builtin_memcpy(lanes, held, sizeof held);
  take_one_each<kOp>(lanes, points + done, count - done);
}

template <Op kOp, int kCount, class T>
T tree(const T* lanes) {
  if constexpr (kCount == 1) {
    return lanes[0];
  } else {
    return apply<kOp>(tree<kOp, kCount / 2>(lanes), tree<kOp, kCount / 2>(lanes + kCount / 2));
  }
}

template <Op kOp, class T>
void finish(void* lane_memory, int lane_count) {
  auto* lanes = static_cast<T*>(lane_memory);
  if (lane_count != 1 && !std::is_integral_v<T>) lanes[0] = tree<kOp, kHostLanes>(lanes);
}

/// Finishes one lane after another, and combines subtrees as soon as they are whole, so any number of lanes fits.
template <Op kOp, class T>
T fold_in_any_order(T identity, const T* points, std::int64_t step, std::int64_t count, const Order& order) {
  T subtrees[64];
  int depth = 0;
  for (std::int64_t lane = 0; lane < order.lanes && lane * order.run < count; ++lane) {
    T total = identity;
    for (std::int64_t first = lane * order.run; first < count; first += order.lanes * order.run) {
      for (auto i = first; i < first + order.run && i < count; ++i) total = apply<kOp>(total, points[i * step]);
    }
    for (auto carry = lane; (carry & 1) != 0; carry >>= 1) total = apply<kOp>(subtrees[--depth], total);
    subtrees[depth++] = total;
  }
  T total = depth == 0 ? identity : subtrees[--depth];
  while (depth > 0) total = apply<kOp>(subtrees[--depth], total);
  return total;
}

template <Op kOp, class T>
void fold_row(void* out, const void* point_memory, std::int64_t step, std::int64_t count, const Order& order,
              const void* identity) {
  const auto* points = static_cast<const T*>(point_memory);
  T total = *static_cast<const T*>(identity);
  if (order.lanes == 1 || std::is_integral_v<T>) {
    if (step == 1) {
      total = fold_in_turn<kOp>(total, points, count);
    } else {
      for (std::int64_t i = 0; i < count; ++i) total = apply<kOp>(total, points[i * step]);
    }
  } else if (order.lanes == kHostLanes && order.run == 1) {
    T lanes[kHostLanes];
    for (T& lane : lanes) lane = total;
    if (step == 1) {
      take<kOp, T>(lanes, kHostLanes, 0, points, count);
    } else {
      for (std::int64_t i = 0; i < count; ++i) {
        lanes[i % kHostLanes] = apply<kOp>(lanes[i % kHostLanes], points[i * step]);
      }
    }
    total = tree<kOp, kHostLanes>(lanes);
  } else {
    total = fold_in_any_order<kOp>(total, points, step, count, order);
  }
  *static_cast<T*>(out) = total;
}

// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace
}  // namespace fumo::cpu
