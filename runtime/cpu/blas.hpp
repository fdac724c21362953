// Matrix products through OpenBLAS, which is loaded at first use. Use it under the engine's lock.
#pragma once

#include <climits>
#include <cstdint>

#include "engine/backend.hpp"

namespace fumo::cpu {

/// Runs `Routine::MatMul` as single-threaded BLAS calls on tiles, spread over Fumo's own threads. The tiles depend
/// on the shapes alone, so the thread count does not change the bits. No call gets a size past `largest_int`.
void multiply_matrices(const Call& call, std::int64_t largest_int = INT_MAX);

}  // namespace fumo::cpu
