// When the CPU's kernels are compiled. Every tier gives the same bits, so the moment never shows in a result.
//
// A kernel that is launched again and again falls due. It is compiled by a worker while the interpreter goes on
// running it, so the program does not wait. Only a launch that would take longer than a compile waits for one.
#pragma once

#include <deque>
#include <optional>

#include "engine/backend.hpp"
#include "jit/llvm_compiler.hpp"
#include "runtime/cpu/program.hpp"

namespace fumo::cpu {

/// Shared, since a kernel's plan may be dropped while it waits its turn.
struct Compiled {
  Kernel planned;
  std::shared_ptr<const jit::HostCode> code{};
  jit::HostTasks tasks{};
};

struct CpuKernel final : Executable {
  explicit CpuKernel(const Kernel& planned);

  std::shared_ptr<Compiled> compiled;
  Kernel lowered;
  std::optional<Program> program;
  int launches = 0;  ///< Until it falls due.
  bool fell_due = false;
};

class Compiling {
 public:
  /// Compiles what these launches should not go without, and notes which fall due.
  void prepare(std::span<const Launch> launches);
  /// Call it for each launch that is interpreted. It keeps the worker supplied, and loads what that has made.
  void note_interpreted(double work);
  /// Compiles all that is due, now.
  void catch_up();

 private:
  using Kernels = std::vector<std::shared_ptr<Compiled>>;
  /// What the worker makes of one kernel.
  struct Errand;

  bool load_compiler();
  void compile(const Kernels& kernels, std::vector<jit::HostObject> built = {});
  void compile_or_warn(const Kernels& kernels, std::vector<jit::HostObject> built);
  void send_errand();
  void take_back_errand();

  std::unique_ptr<jit::LlvmCompiler> compiler_;
  bool llvm_is_missing_ = false;
  std::deque<std::shared_ptr<Compiled>> due_;
  std::shared_ptr<Errand> errand_;
  double interpreted_ = 0;
};

}  // namespace fumo::cpu
