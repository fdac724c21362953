// How a CUDA kernel's points are dealt out to threads. No choice here changes a result.
#pragma once

#include "engine/kernel.hpp"
#include "engine/plan/affine.hpp"

namespace fumo {

/// A kernel whose loops are chosen, and whose integers are still traced.
struct LoopNest {
  const Ints& extents;
  const std::vector<Affine>& accesses;
  const std::vector<Instr>& code;
  const BasicOrder<Int>& order;
  int cost;
};

/// Fills in the kernel's CUDA fields. It must have its `outer_rank`, and its `tile` if it is to be tiled.
void shape_for_device(const LoopNest& loops, Kernel& kernel);

/// The value of `Access::aligned` for a position, if threads take `width` neighbours along `axis`.
bool moves_whole_vectors(const Affine& position, int axis, int width);

}  // namespace fumo
