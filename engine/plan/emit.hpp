// Writes a group's items as a kernel's instructions.
#pragma once

#include "engine/plan/plan.hpp"
#include "engine/plan/stencil_run.hpp"

namespace fumo {

/// Fills in the step's kernel and arguments. `stored` says which values need a buffer.
Step emit_kernel(const Run& run, const std::vector<Value>& values, const std::vector<bool>& stored, Target target,
                 bool narrow);

}  // namespace fumo
