#include "engine/array.hpp"

#include <format>

#include "engine/error.hpp"

namespace fumo {

Array slice(Array array, int axis, std::int64_t start, std::int64_t count, std::int64_t step) {
  if (count > 0) array.offset += start * array.strides[axis];
  if (count > 1) array.strides[axis] *= step;
  array.shape[axis] = count;
  return array;
}

Array pick(Array array, int axis, std::int64_t position) {
  array.offset += position * array.strides[axis];
  array.shape.erase(axis);
  array.strides.erase(axis);
  return array;
}

Array expand(Array array, int axis) {
  array.shape.insert(axis, 1);
  array.strides.insert(axis, 0);
  return array;
}

Array permute(Array array, const Dims& axes) {
  const Dims shape = array.shape;
  const Dims strides = array.strides;
  for (int axis = 0; axis < axes.size(); ++axis) {
    array.shape[axis] = shape[static_cast<int>(axes[axis])];
    array.strides[axis] = strides[static_cast<int>(axes[axis])];
  }
  return array;
}

Dims broadcast_strides(const Array& array, const Dims& shape) {
  Dims strides(shape.size());
  for (int axis = 0, at = shape.size() - array.rank(); axis < array.rank(); ++axis, ++at) {
    if (array.shape[axis] == 1) continue;
    if (at < 0 || array.shape[axis] != shape[at]) {
      fail(ErrorKind::Shape, std::format("shape {} does not fit {}", to_string(array.shape), to_string(shape)));
    }
    strides[at] = array.strides[axis];
  }
  return strides;
}

Array broadcast(Array array, const Dims& shape) {
  array.strides = broadcast_strides(array, shape);
  array.shape = shape;
  return array;
}

bool restride(Array& array, const Dims& shape) {
  Dims strides = row_major_strides(shape);
  if (array.size() > 1) {
    // From the last axis, each new one takes its length out of a run of old axes that continue one another.
    int old_axis = array.rank();
    std::int64_t left = 1;
    std::int64_t stride = 0;
    for (int axis = shape.size() - 1; axis >= 0; --axis) {
      while (left % shape[axis] != 0) {
        if (--old_axis < 0) return false;
        if (array.shape[old_axis] == 1) continue;
        if (left == 1) stride = array.strides[old_axis];
        if (array.strides[old_axis] != stride * left) return false;
        left *= array.shape[old_axis];
      }
      strides[axis] = stride;
      stride *= shape[axis];
      left /= shape[axis];
    }
  }
  array.shape = shape;
  array.strides = strides;
  return true;
}

}  // namespace fumo
