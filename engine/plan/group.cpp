#include "engine/plan/group.hpp"

#include <algorithm>

namespace fumo {
namespace {

bool equal(const Point& a, const Point& b) {
  const auto same = [](const Affine& x, const Affine& y) { return equal(x, y); };
  if (a.mask != b.mask || a.coordinates.has_value() != b.coordinates.has_value()) return false;
  return equal(a.position, b.position) && (!a.coordinates || std::ranges::equal(*a.coordinates, *b.coordinates, same));
}

/// At most, if it becomes an access.
int words_for(const Affine& position) {
  int words = 1;
  for (std::size_t axis = 0; axis < position.strides.size(); ++axis) words += position.ignores(axis) ? 0 : 1;
  return words;
}

}  // namespace

std::vector<int> Group::axes(bool reduced_ones) const {
  std::vector<int> chosen = layout;
  std::erase_if(chosen, [&](int axis) { return is_reduced(axis) != reduced_ones; });
  return chosen;
}

Ints Group::extents_of(const std::vector<int>& some_axes) const {
  Ints chosen;
  for (const int axis : some_axes) chosen.push_back(extents[axis]);
  return chosen;
}

int Group::add_axis(const Int& extent) {
  extents.push_back(extent);
  ++arguments;
  return static_cast<int>(extents.size()) - 1;
}

int Group::intern(Point point) {
  for (int id = 0; id < std::ssize(points); ++id) {
    if (equal(points[id], point)) return id;
  }
  arguments += words_for(point.position);
  points.push_back(std::move(point));
  return static_cast<int>(points.size()) - 1;
}

int Group::intern(Mask mask) {
  const auto same = [](const auto& a, const auto& b) { return equal(a.first, b.first) && equal(a.second, b.second); };
  for (int id = 0; id < std::ssize(masks); ++id) {
    if (masks[id].parent == mask.parent && std::ranges::equal(masks[id].ranges, mask.ranges, same)) return id;
  }
  for (const auto& range : mask.ranges) arguments += 1 + words_for(range.first);
  masks.push_back(std::move(mask));
  return static_cast<int>(masks.size()) - 1;
}

std::vector<int> Group::place(const Ints& shape, const std::vector<int>& some_axes) {
  const bool unrolled = std::ranges::count(some_axes, unrolled_axis) != 0;
  std::vector<int> placed;
  for (std::int64_t step = 0; step < (unrolled ? extents[unrolled_axis].hint() : 1); ++step) {
    std::vector<Affine> coordinates;
    auto axis = some_axes.begin();
    for (const Int& extent : shape) {
      if (equal(extent, 1)) {
        coordinates.emplace_back();
      } else {
        coordinates.push_back(*axis == unrolled_axis ? Affine{step, {}} : Affine::axis(*axis));
        ++axis;
      }
    }
    placed.push_back(intern(point_at(shape, std::move(coordinates), kNone)));
  }
  return placed;
}

Point point_at(const Ints& shape, std::vector<Affine> coordinates, int mask) {
  Affine position = Affine{0, row_major_strides(shape)}.at(coordinates);
  return {std::move(position), std::move(coordinates), mask};
}

Ints squeeze(Ints shape) {
  std::erase_if(shape, [](const Int& extent) { return equal(extent, 1); });
  return shape;
}

}  // namespace fumo
