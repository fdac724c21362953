// LLVM IR text to an object file for this CPU. Threads may do this side by side.
#pragma once

#include <string>

namespace fumo::jit {

/// All that the object code depends on beside its source: LLVM's version, the target and the options.
const std::string& object_code_settings();

/// Renames the function `kernel` to `symbol`. Invalid source is an internal error.
std::string emit_object_code(const std::string& source, const std::string& symbol);

/// A kernel's function once LLVM has simplified it.
struct Analysis {
  int instructions = 0;
  int vector_operations = 0;  ///< Without those that only move or rearrange values.
  int vector_width = 1;       ///< In elements.
};
Analysis analyse(const std::string& source);

}  // namespace fumo::jit
