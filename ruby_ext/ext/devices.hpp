// What Fumo::CUDA needs from the extension.
#pragma once

#include "ruby_ext/ext/boundary.hpp"

namespace fumo::ruby {

/// Fumo::Native::Devices, which works on any back end; and, in a build with CUDA, Fumo::Native::GPU.
void define_devices(VALUE fumo);

// The parts of Fumo::Native::GPU.
void define_gpu_facts(VALUE gpu);
void define_gpu_streams(VALUE gpu);
void define_gpu_code(VALUE gpu);

}  // namespace fumo::ruby
