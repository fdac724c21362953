#include "engine/plan/affine.hpp"

#include <algorithm>

namespace fumo {

Affine Affine::axis(int index) {
  Affine result{0, Ints(index + 1)};
  result.strides[index] = 1;
  return result;
}

void Affine::add(const Affine& other, const Int& factor) {
  offset = offset + other.offset * factor;
  if (strides.size() < other.strides.size()) strides.resize(other.strides.size());
  for (std::size_t i = 0; i < other.strides.size(); ++i) strides[i] = strides[i] + other.strides[i] * factor;
}

Affine Affine::at(const std::vector<Affine>& coordinates) const {
  Affine result{offset, {}};
  for (std::size_t i = 0; i < strides.size(); ++i) result.add(coordinates[i], strides[i]);
  return result;
}

bool Affine::stays_below(const Int& limit, const Ints& extents) const {
  Int low = offset;
  Int high = offset;
  for (std::size_t i = 0; i < strides.size(); ++i) {
    const Int reach = strides[i] * (extents[i] - 1);
    low = low + min(reach, 0);
    high = high + max(reach, 0);
  }
  return low.hint() >= 0 && at_most(high + 1, limit) && at_most(0, low);
}

bool equal(const Affine& a, const Affine& b) {
  const std::size_t axes = std::max(a.strides.size(), b.strides.size());
  if (a.offset.hint() != b.offset.hint()) return false;
  for (std::size_t i = 0; i < axes; ++i) {
    if (a.stride(i).hint() != b.stride(i).hint()) return false;
  }
  for (std::size_t i = 0; i < axes; ++i) equal(a.stride(i), b.stride(i));
  return equal(a.offset, b.offset);
}

Ints coordinates_of(Int position, const Ints& shape) {
  Ints coordinates(shape.size());
  for (auto axis = std::ssize(shape) - 1; axis > 0; --axis) {
    coordinates[axis] = position % shape[axis];
    position = position / shape[axis];
  }
  if (!shape.empty()) coordinates[0] = position;
  return coordinates;
}

std::optional<std::vector<Affine>> coordinates_of(const Affine& view, const Ints& extents, const Ints& shape) {
  // One step along each axis shows the only affine map that could do. If that stays inside the shape it is right,
  // because a position has just one set of coordinates.
  const Ints start = coordinates_of(view.offset, shape);
  std::vector<Affine> coordinates;
  for (const Int& value : start) coordinates.push_back({value, Ints(extents.size())});
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (view.ignores(axis) || equal(extents[axis], 1)) continue;
    const Ints next = coordinates_of(view.offset + view.stride(axis), shape);
    for (std::size_t i = 0; i < shape.size(); ++i) {
      const Int step = next[i] - start[i];
      // Steps hardly ever vary, and kernels need to know which are 0 or 1.
      equal(step, step.hint());
      coordinates[i].strides[axis] = step.hint();
    }
  }
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (!coordinates[i].stays_below(shape[i], extents)) return std::nullopt;
  }
  return coordinates;
}

}  // namespace fumo
