// Chooses how a kernel's loops map to the CPU's vectors and caches. No choice here affects a result.
#pragma once

#include "jit/dependence.hpp"
#include "jit/llvm_printer.hpp"

namespace fumo::jit {

struct Schedule {
  enum class Style : std::uint8_t {
    Outputs,  ///< Lanes are neighbouring outputs. Reductions, if any, stay in registers.
    Columns,  ///< The same, but each reduced point sweeps a tile of outputs, so that memory is read in order.
    Rows,     ///< Lanes are neighbouring reduced points.
  };
  Style style = Style::Outputs;
  int vector_axis = 0;
  int lanes = kHostLanes;
  HostTasks tasks;
  /// The outer axis that changes from one task to the next.
  int fastest_axis = 0;
  /// A small kernel gets a loop without masks, and a second copy of its body for the last few points.
  bool peels_tail = true;
};

Schedule choose_schedule(const Kernel& kernel, const Dependence& dependence);

}  // namespace fumo::jit
