// The loops around a CUDA kernel's instructions, for each shape of kernel, and the number of blocks that they need.
#pragma once

#include "jit/cuda/evaluator.hpp"

namespace fumo::jit {

void print_map(CudaWriter& out, const Kernel& kernel);
std::int64_t map_blocks(const Kernel& kernel, Arguments arguments);

/// This and `print_tiles` give the bytes of shared memory that they use, as `scratch`.
std::int64_t print_reduction(CudaWriter& out, const Kernel& kernel);
std::int64_t reduction_blocks(const Kernel& kernel, Arguments arguments);

std::int64_t print_tiles(CudaWriter& out, const Kernel& kernel);
std::int64_t tile_blocks(const Kernel& kernel, Arguments arguments);

inline std::int64_t parts_of(std::int64_t whole, std::int64_t part) { return (whole + part - 1) / part; }

}  // namespace fumo::jit
