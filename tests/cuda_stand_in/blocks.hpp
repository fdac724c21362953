// Runs a grid on one host thread, with the threads of a block as fibers.
#pragma once

#include "tests/cuda_stand_in/kernel_interface.hpp"

namespace stand_in {

inline constexpr unsigned kMaxThreads = 1024;

/// Aborts if threads wait for each other in a way that would hang a GPU.
void run_grid(const Entry& entry, Dim3 grid, Dim3 block, void* const* parameters);

}  // namespace stand_in
