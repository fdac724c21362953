// A group: the values that one kernel computes, and where in its loops each is needed.
#pragma once

#include "engine/plan/values.hpp"

namespace fumo {

inline constexpr int kNone = -1;

/// An element of some value, in terms of the group's axes.
struct Point {
  Affine position;
  /// One for each axis of the value, unless a reshape has made them other than affine.
  std::optional<std::vector<Affine>> coordinates;
  /// Where this mask is off, the element is not wanted and may not exist.
  int mask = kNone;
};

/// On where `parent` is on and every coordinate is in `0...extent`.
struct Mask {
  int parent = kNone;
  std::vector<std::pair<Affine, Int>> ranges;
};

struct Item {
  enum class Role : std::uint8_t {
    Read,     ///< From memory.
    Compute,  ///< From `operands`; a Reduce among these is unrolled.
    Own,      ///< Computed here once for everyone, and stored if anything outside the group needs it.
    Alias,    ///< The same as at the point `operands[0]`.
  };
  Role role;
  int value;
  int point;
  /// The points at which its operands are needed. An unrolled Reduce has one for each element that it combines.
  std::vector<int> operands;
  int mask = kNone;  ///< Of an Update: inside its box.
};

/// A group's need for a value. With no point, it needs all of it in memory.
struct Use {
  int group;
  int point;
  auto operator<=>(const Use&) const = default;
};

struct Group {
  /// The value of a library call, which has no loops or items.
  int call = kNone;

  Ints extents;
  AxisSet reduced = 0;
  BasicOrder<Int> order;
  int chunk_axis = kNone;
  /// A short axis that has no loop: each of its coordinates has items of its own.
  int unrolled_axis = kNone;
  /// The axes in the order of the shape that they came from, without the chunk axis.
  std::vector<int> layout;

  std::vector<Point> points;
  std::vector<Mask> masks;
  /// Readers come before their sources.
  std::vector<Item> items;

  /// Upper bounds, to keep kernels within limits.
  int cost = 0;
  int arguments = 0;
  int buffers = 0;
  int reductions = 0;

  [[nodiscard]] bool reduces() const { return reduced != 0; }
  [[nodiscard]] bool is_reduced(int axis) const { return has_axis(reduced, axis); }
  /// The axes of `layout` that are, or are not, reduced.
  [[nodiscard]] std::vector<int> axes(bool reduced_ones) const;
  [[nodiscard]] Ints extents_of(const std::vector<int>& some_axes) const;
  int add_axis(const Int& extent);
  int intern(Point point);
  int intern(Mask mask);
  void count_buffer() {
    ++buffers;
    ++arguments;
  }

  /// The points of a value of `shape` whose axes longer than 1 run along `some_axes`: one, or one for each
  /// coordinate of the unrolled axis.
  std::vector<int> place(const Ints& shape, const std::vector<int>& some_axes);
};

/// The point of `shape` that has these coordinates.
Point point_at(const Ints& shape, std::vector<Affine> coordinates, int mask);

/// The shape without its axes of length 1.
Ints squeeze(Ints shape);

}  // namespace fumo
