// The shape of a reduction's result.
#pragma once

#include "engine/dims.hpp"

namespace fumo {

inline Dims reduced_shape(const Dims& shape, AxisSet axes, bool keep_dims) {
  Dims result;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (keep_dims || !has_axis(axes, axis)) result.push_back(has_axis(axes, axis) ? 1 : shape[axis]);
  }
  return result;
}

}  // namespace fumo
