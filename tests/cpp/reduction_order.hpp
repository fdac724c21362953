// The order of a reduction, word for word as engine/kernel.hpp defines it.
#pragma once

#include <vector>

#include "engine/kernel.hpp"

namespace fumo::test {

template <class T, class Combine>
T fold_in_order(const std::vector<T>& points, const Order& order, T identity, const Combine& combine) {
  std::vector<T> lanes(order.lanes, identity);
  for (std::int64_t r = 0; r < std::ssize(points); ++r) {
    T& lane = lanes[r / order.run % order.lanes];
    lane = combine(lane, points[r]);
  }
  for (auto count = lanes.size() / 2; count > 0; count /= 2) {
    for (std::size_t i = 0; i < count; ++i) lanes[i] = combine(lanes[2 * i], lanes[2 * i + 1]);
  }
  return lanes[0];
}

}  // namespace fumo::test
