// What each instruction depends on, from which every tier derives its loops.
#pragma once

#include <vector>

#include "engine/kernel.hpp"

namespace fumo::jit {

struct Dependence {
  explicit Dependence(const Kernel& kernel);

  /// Per instruction, the axes along which its value changes. A Reduce changes along every outer axis.
  std::vector<AxisSet> axes;
  /// Per instruction, how many passes over the reduced axes must finish before it can be computed.
  std::vector<int> stage;
  /// Per pass, what it does at each point: its Reduces, and its Stores that move along a reduced axis.
  std::vector<std::vector<int>> passes;
  /// The Stores that run once per outer point, after every pass.
  std::vector<int> final_stores;
  /// Per pass, the values that it computes at each point and that a later pass needs again.
  std::vector<std::vector<int>> carried;
};

/// The instructions that `roots` need, with the roots, in order. It does not look past one that is `known`.
std::vector<int> needed_by(const Kernel& kernel, const std::vector<int>& roots, const std::vector<bool>& known);

}  // namespace fumo::jit
