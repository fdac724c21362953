// The text that is compiled for a planned kernel. A run and an offline warm-up must agree on it to the byte.
#pragma once

#include "jit/llvm_printer.hpp"

namespace fumo::jit {

/// Its function's name is `title_of` it (engine/log.hpp).
std::string cuda_source(const Kernel& planned);
HostSource host_source(const Kernel& planned);

}  // namespace fumo::jit
