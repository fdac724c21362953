// Index arithmetic: how views compose when one recipe is computed inside another's loop.
#pragma once

#include <optional>

#include "engine/plan/traced.hpp"

namespace fumo {

/// `offset` plus each axis's coordinate times its stride. Missing strides are 0.
struct Affine {
  Int offset;
  Ints strides;

  static Affine axis(int index);
  [[nodiscard]] Int stride(std::size_t index) const { return index < strides.size() ? strides[index] : Int(0); }
  /// Never true of a stride that may be other than 0 in some replay.
  [[nodiscard]] bool ignores(std::size_t index) const { return !stride(index).varies() && stride(index).hint() == 0; }
  /// Adds `other` times `factor`.
  void add(const Affine& other, const Int& factor);
  /// Puts `coordinates` in place of the axes.
  [[nodiscard]] Affine at(const std::vector<Affine>& coordinates) const;
  /// Whether the value stays in `0...limit` over the box `extents`.
  [[nodiscard]] bool stays_below(const Int& limit, const Ints& extents) const;
};

bool equal(const Affine& a, const Affine& b);

/// The coordinates, in a row-major array of `shape`, of a position.
Ints coordinates_of(Int position, const Ints& shape);

/// The same for every position that `view` gives over the box `extents`, if those coordinates are affine too.
std::optional<std::vector<Affine>> coordinates_of(const Affine& view, const Ints& extents, const Ints& shape);

}  // namespace fumo
