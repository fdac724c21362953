// What a recipe's structure says about the range of its integers.
#pragma once

#include "engine/graph/node.hpp"

namespace fumo {

/// Every value of an integer or Bit dtype.
Bounds bounds_of(DType dtype);
Bounds bounds_of(const Node& node);
/// Works out a new integer recipe's bounds from its sources'.
void infer_bounds(Node& node);

}  // namespace fumo
