// Matrix products through OpenBLAS, which is loaded at first use, or for thin ones Fumo's own loops. Use it under the
// engine's lock.
#pragma once

#include <climits>
#include <cstdint>
#include <functional>
#include <string>

#include "engine/backend.hpp"

namespace fumo::cpu {

/// Loads the library, and gives its own account of its version and kernels.
std::string describe_blas();

/// Runs `Routine::MatMul` as single-threaded calls on tiles, spread over Fumo's own threads. The tiles depend
/// on the shapes alone, so the thread count does not change the bits. No call gets a size past `largest_int`.
void multiply_matrices(const Call& call, std::int64_t largest_int = INT_MAX);

/// As `parallel_for`, for `count` tasks of about `task_work` multiply-adds each, which may call `multiply_here`.
void spread_products(std::int64_t count, double task_work, const std::function<void(std::int64_t, std::int64_t)>& work);
/// Sets or adds to `product`, on the calling thread. The tensors are as for `Routine::MatMul`, but hold no halves.
void multiply_here(const Tensor& a, const Tensor& b, const Tensor& product, bool accumulate);

}  // namespace fumo::cpu
