#include "engine/dims.hpp"

#include <cstdlib>
#include <format>

#include "engine/error.hpp"

namespace fumo {

std::int64_t* Dims::heap_copy() const {
  auto* heap = new std::int64_t[kMaxRank];
  std::ranges::copy(*this, heap);
  return heap;
}

void Dims::assign_spilled(const Dims& other) {
  if (this == &other) return;
  while (!empty()) pop_back();
  for (const auto value : other) push_back(value);
}

void Dims::push_spilled(std::int64_t value) {
  if (size_ == kMaxRank) fail(ErrorKind::Dimension, std::format("too many dimensions; the limit is {}", kMaxRank));
  if (!spilled()) heap_ = heap_copy();
  heap_[size_++] = value;
}

void Dims::pop_spilled() {
  if (--size_ > kLocal) return;
  const std::int64_t* heap = heap_;
  local_ = {heap[0], heap[1], heap[2], heap[3]};
  delete[] heap;
}

std::int64_t checked_count(const Dims& shape) {
  std::int64_t count = 1;
  bool empty = false;
  for (const auto extent : shape) {
    if (extent < 0) fail(ErrorKind::Argument, "size must be non-negative");
    // An empty array's other extents still make its strides.
    empty = empty || extent == 0;
    if (extent != 0 && (__builtin_mul_overflow(count, extent, &count) || count > kMaxElements)) {
      fail(ErrorKind::Range, std::format("shape {} has too many elements; the limit is 2**56", to_string(shape)));
    }
  }
  return empty ? 0 : count;
}

int fastest_axis(const Dims& shape, const Dims& strides) {
  int fastest = -1;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1 || strides[axis] == 0) continue;
    if (fastest < 0 || std::abs(strides[axis]) <= std::abs(strides[fastest])) fastest = axis;
  }
  return fastest;
}

Dims broadcast_shapes(const Dims& first, const Dims& second) {
  const bool first_is_longer = first.size() >= second.size();
  Dims shape = first_is_longer ? first : second;
  const Dims& shorter = first_is_longer ? second : first;
  for (int axis = 0, at = shape.size() - shorter.size(); axis < shorter.size(); ++axis, ++at) {
    if (shape[at] == 1) {
      shape[at] = shorter[axis];
    } else if (shorter[axis] != 1 && shorter[axis] != shape[at]) {
      fail(ErrorKind::Shape, std::format("shapes {} and {} do not match", to_string(first), to_string(second)));
    }
  }
  return shape;
}

std::string to_string(const Dims& dims) {
  std::string text;
  for (const auto value : dims) text += std::format("{}{}", text.empty() ? "" : ", ", value);
  return "[" + text + "]";
}

}  // namespace fumo
