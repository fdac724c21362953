// A lowered kernel as LLVM IR text, in explicit vectors.
#pragma once

#include <string>

#include "engine/kernel.hpp"

namespace fumo::jit {

/// Runs tasks `begin...end`. Tasks are independent, and any split of them gives the same bits.
using HostEntry = void (*)(const std::int64_t* arguments, std::int64_t begin, std::int64_t end);

/// A math call, which the IR declares as `fumo_<op name>_<dtype name>`, such as `fumo_Sin_SFloat`. `b` is
/// ignored by a function of one operand. `out` may be `a` or `b`.
using HostMath = void (*)(void* out, const void* a, const void* b, std::int64_t count);

/// Generated code keeps rows and tiles on the stack, up to this many bytes.
inline constexpr int kHostStackBytes = 128 << 10;

/// How the outer points fall into tasks: `tile` neighbours along `axis` make one.
struct HostTasks {
  int axis = 0;
  std::int64_t tile = 1;
  [[nodiscard]] std::int64_t count(const Kernel& kernel, Arguments arguments) const;
};

struct HostSource {
  std::string text;  ///< Defines one `HostEntry`, named `kernel`. It names no target and wants no vectoriser.
  HostTasks tasks;
};

HostSource print_llvm(const Kernel& lowered);

}  // namespace fumo::jit
