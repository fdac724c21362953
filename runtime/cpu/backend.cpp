// The CPU back end: which tier runs a kernel, and on how many threads.
#include <algorithm>
#include <cmath>

#include "engine/lock.hpp"
#include "engine/plan/rehearsal.hpp"
#include "engine/settings.hpp"
#include "runtime/cpu/blas.hpp"
#include "runtime/cpu/compiling.hpp"
#include "runtime/cpu/interpreter.hpp"
#include "runtime/cpu/rehearsal_memory.hpp"
#include "runtime/cpu/routines/convolution.hpp"
#include "runtime/cpu/stack.hpp"
#include "runtime/cpu/thread_pool.hpp"
#include "runtime/runtime.hpp"

namespace fumo {
namespace cpu {
namespace {

// Thresholds are in units of `Kernel::work`.

/// The least that is worth handing to another thread.
constexpr double kThreadWork = 1 << 17;
/// Letting the front end's other threads run may mean waiting a whole time slice to go on.
constexpr double kBlockingWork = 1 << 23;
/// Sorts, the slowest routines, take about a millisecond for this many elements.
constexpr std::int64_t kBlockingElements = 1 << 16;
/// Beyond the rows and tiles of generated code, for its spills and its calls.
constexpr std::size_t kKernelStackBytes = jit::kHostStackBytes + (128 << 10);

/// Runs `run(begin, end)` over all tasks, in pieces that are multiples of `tile`.
template <class Run>
void run_tasks(std::int64_t count, std::int64_t tile, double work, const Run& run) {
  const double tiles = std::ceil(kThreadWork / work * static_cast<double>(count) / static_cast<double>(tile));
  const std::int64_t grain = work < 2 * kThreadWork ? count : static_cast<std::int64_t>(tiles) * tile;
  const auto run_all = [&] { with_stack_room(kKernelStackBytes, [&] { parallel_for(count, grain, run); }); };
  if (work < kBlockingWork) return run_all();
  blocking(run_all);
}

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] Target target() const override { return Target::Cpu; }
  HostLoops& host() override { return *host_; }
  DeviceMemory* memory() override { return rehearses_ ? &rehearsal_memory_ : nullptr; }
  void synchronize() override {}

  std::unique_ptr<Executable> adopt(const Kernel& kernel) override { return std::make_unique<CpuKernel>(kernel); }

  void prepare(std::span<const Launch> launches) override { compiling_.prepare(launches); }
  void finish_compiling() override { compiling_.catch_up(); }

  void launch(const Launch& launch) override {
    auto& kernel = static_cast<CpuKernel&>(*launch.executable);
    const Compiled& compiled = *kernel.compiled;
    const Arguments arguments = launch.arguments;
    const double work = compiled.planned.work(arguments);
    if (compiled.code == nullptr) compiling_.note_interpreted(work);
    if (compiled.code == nullptr || settings().jit == JitChoice::Never) return interpret(kernel, arguments, work);
    const jit::HostEntry entry = compiled.code->entry();
    run_tasks(compiled.tasks.count(kernel.lowered, arguments), 1, work,
              [&](std::int64_t begin, std::int64_t end) { entry(arguments.data(), begin, end); });
  }

  void call(const Call& call) override {
    if (call.routine == Routine::MatMul) return multiply_matrices(call);
    if (is_convolution(call.routine)) return convolve(call);
    const std::int64_t elements = std::max(element_count(call.inputs[0].shape), element_count(call.output.shape));
    if (elements < kBlockingElements) return run_host_routine(call);
    blocking([&] { run_host_routine(call); });
  }

 private:
  static void interpret(CpuKernel& kernel, Arguments arguments, double work) {
    if (!kernel.program) kernel.program.emplace(kernel.lowered, host_loops());
    const Interpreter interpreter(kernel.lowered, *kernel.program, host_loops(), arguments);
    run_tasks(interpreter.task_count(), interpreter.tile(), work,
              [&](std::int64_t begin, std::int64_t end) { interpreter.run(begin, end); });
    ++counters.interpreted;
  }

  bool rehearses_ = wants_rehearsal();
  RehearsalMemory rehearsal_memory_;
  std::unique_ptr<HostLoops> host_ = make_host_loops(rehearses_ ? Target::Cuda : Target::Cpu);
  Compiling compiling_;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<cpu::CpuBackend>(); }

void prepare_to_exit() { end_errand(); }

}  // namespace fumo
