// The back ends.
#pragma once

#include <memory>

#include "engine/backend.hpp"

namespace fumo {

/// Makes the engine use the back end that the settings ask for. Loads nothing yet.
void install_runtime();

/// Call it before `exit`, which would destroy LLVM under a worker that is compiling.
void prepare_to_exit();

std::unique_ptr<Backend> make_cpu_backend();
/// Throws a back-end error that names the cause where there is no usable GPU.
std::unique_ptr<Backend> make_cuda_backend();
[[noreturn]] void fail_without_cuda();
/// From now on, puts an NVTX range around each activity. Does nothing in a build without CUDA.
void start_nvtx_ranges();
/// The interpreter's loops, declining whatever would not give `target`'s bits.
std::unique_ptr<HostLoops> make_host_loops(Target target);

/// Every routine but MatMul, on host memory.
void run_host_routine(const Call& call);
/// Whether `run_host_routine` gives the bits that the GPU does.
bool host_routine_matches_gpu(const Call& call);

}  // namespace fumo
