#include "engine/graph/layout.hpp"

namespace fumo {

Span Layout::span() const {
  Span reached{offset, offset + 1};
  for (int axis = 0; axis < shape.size(); ++axis) reached.stretch((shape[axis] - 1) * strides[axis]);
  return reached;
}

Dims Layout::distinct_shape() const {
  Dims distinct = shape;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (strides[axis] == 0) distinct[axis] = 1;
  }
  return distinct;
}

void copy_strided(DType dtype, const Dims& shape, char* to, const Dims& to_strides, const char* from,
                  const Dims& from_strides) {
  // Axes that continue one another on both sides make one longer run.
  Dims extents{1};
  Dims to_steps{0};
  Dims from_steps{0};
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    if (extents.back() != 1 &&
        (to_steps.back() != to_strides[axis] * shape[axis] || from_steps.back() != from_strides[axis] * shape[axis])) {
      extents.push_back(1);
      to_steps.push_back(0);
      from_steps.push_back(0);
    }
    extents.back() *= shape[axis];
    to_steps.back() = to_strides[axis];
    from_steps.back() = from_strides[axis];
  }
  const std::int64_t length = extents.back();
  const std::int64_t to_step = to_steps.back();
  const std::int64_t from_step = from_steps.back();
  with_element_size(dtype, [&](auto size) {
    static constexpr auto kBytes = static_cast<std::int64_t>(decltype(size)::value);
    for_each_row(extents, to_steps, from_steps, [=](std::int64_t to_at, std::int64_t from_at) {
      char* target = to + to_at * kBytes;
      const char* source = from + from_at * kBytes;
      if (to_step == 1 && from_step == 1) {
        std::memcpy(target, source, length * kBytes);
        return;
      }
#pragma GCC unroll 4
      for (std::int64_t i = 0; i < length; ++i) {
        std::memcpy(target + i * to_step * kBytes, source + i * from_step * kBytes, kBytes);
      }
    });
  });
}

void gather(DType dtype, char* to, const char* from, const std::int64_t* positions, std::int64_t count) {
  with_element_size(dtype, [=](auto size) {
    for (std::int64_t i = 0; i < count; ++i) std::memcpy(to + i * size, from + positions[i] * size, size);
  });
}

void scatter(DType dtype, char* to, const std::int64_t* positions, const char* from, std::int64_t count) {
  with_element_size(dtype, [=](auto size) {
    for (std::int64_t i = 0; i < count; ++i) std::memcpy(to + positions[i] * size, from + i * size, size);
  });
}

}  // namespace fumo
