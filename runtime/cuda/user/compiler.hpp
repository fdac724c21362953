// Compiling users' CUDA source. It needs the toolkit, but no GPU, and other threads may use the engine meanwhile.
#pragma once

#include "jit/nvrtc_api.hpp"
#include "kernel_cache/disk_cache.hpp"

namespace fumo::cuda {

/// One whose code the driver in use runs.
const jit::Nvrtc& users_nvrtc();

jit::NvrtcOutput compile_to_ptx(const jit::NvrtcProgram& program);

/// Gives a cubin where the options name a real architecture. `extra_key` stands for whatever else the code depends
/// on, such as the files that it includes.
jit::NvrtcOutput compile_with_cache(const jit::NvrtcProgram& program, const DiskCache& cache,
                                    std::string_view extra_key);

}  // namespace fumo::cuda
