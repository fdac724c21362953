// A lowered kernel as CUDA source that includes no header.
//
// It defines `extern "C" __global__ void <name>(Arguments)`, whose one parameter is a struct of
// `argument_count` 64-bit words, for a one-dimensional grid of blocks of `Kernel::threads`. Compile it as C++17
// with `--fmad=false`. Beyond plain C++ and C's math functions it uses only the function and variable
// qualifiers, `__launch_bounds__`, `__align__`, `threadIdx`, `blockIdx`, `blockDim`, `gridDim`, `__syncthreads`,
// `__shfl_sync` and `memcpy`.
#pragma once

#include <string>

#include "engine/kernel.hpp"

namespace fumo::jit {

std::string print_cuda(const Kernel& lowered, const std::string& name);

std::int64_t cuda_block_count(const Kernel& kernel, Arguments arguments);

}  // namespace fumo::jit
