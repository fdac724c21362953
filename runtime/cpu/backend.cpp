// The CPU back end: which tier runs a kernel, and on how many threads.
#include <algorithm>
#include <cmath>
#include <optional>

#include "engine/error.hpp"
#include "engine/lock.hpp"
#include "engine/log.hpp"
#include "engine/plan/rehearsal.hpp"
#include "engine/settings.hpp"
#include "jit/kernel_source.hpp"
#include "jit/llvm_compiler.hpp"
#include "jit/lowering.hpp"
#include "runtime/cpu/blas.hpp"
#include "runtime/cpu/interpreter.hpp"
#include "runtime/cpu/rehearsal_memory.hpp"
#include "runtime/cpu/routines/convolution.hpp"
#include "runtime/cpu/stack.hpp"
#include "runtime/cpu/thread_pool.hpp"
#include "runtime/runtime.hpp"

namespace fumo {
namespace cpu {
namespace {

// Thresholds are in units of `Kernel::work`, of which one thread interprets 10 to 20 a nanosecond.

/// What one thread interprets in the time of a compile.
constexpr double kCompileAtOnceWork = 1e8;
/// A smaller launch costs less to interpret than to record.
constexpr double kCompileEverWork = 1 << 13;
/// By then a kernel is in a loop.
constexpr int kCompileAtLaunch = 3;
/// The least that is worth handing to another thread.
constexpr double kThreadWork = 1 << 17;
/// Letting the front end's other threads run may mean waiting a whole time slice to go on.
constexpr double kBlockingWork = 1 << 23;
/// Sorts, the slowest routines, take about a millisecond for this many elements.
constexpr std::int64_t kBlockingElements = 1 << 16;
/// Beyond the rows and tiles of generated code, for its spills and its calls.
constexpr std::size_t kKernelStackBytes = jit::kHostStackBytes + (128 << 10);

struct CpuKernel final : Executable {
  explicit CpuKernel(const Kernel& planned) : planned(planned), lowered(jit::lower(planned, Target::Cpu)) {}

  Kernel planned, lowered;
  int launches = 0;  ///< Up to `kCompileAtLaunch`.
  std::optional<Program> program;
  std::shared_ptr<const jit::HostCode> code;
  jit::HostTasks tasks;
};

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

  void prepare(std::span<const Launch> launches) override {
    std::vector<CpuKernel*> misses;
    for (const Launch& launch : launches) {
      auto& kernel = static_cast<CpuKernel&>(*launch.executable);
      if (kernel.code != nullptr || std::ranges::count(misses, &kernel) > 0) continue;
      kernel.launches = std::min(kernel.launches + 1, kCompileAtLaunch);
      if (should_compile(kernel, launch.arguments)) misses.push_back(&kernel);
    }
    if (!misses.empty() && load_compiler()) compile(misses);
  }

  void launch(const Launch& launch) override {
    auto& kernel = static_cast<CpuKernel&>(*launch.executable);
    const Arguments arguments = launch.arguments;
    const double work = kernel.planned.work(arguments);
    if (kernel.code == nullptr || settings().jit == JitChoice::Never) return interpret(kernel, arguments, work);
    const jit::HostEntry entry = kernel.code->entry();
    run_tasks(kernel.tasks.count(kernel.lowered, arguments), 1, work,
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
  /// Decided by counts alone, so a program compiles the same kernels on every run.
  [[nodiscard]] bool should_compile(const CpuKernel& kernel, Arguments arguments) const {
    if (settings().jit != JitChoice::Auto) return settings().jit == JitChoice::Always;
    if (llvm_is_missing_) return false;
    const double work = kernel.planned.work(arguments);
    return work >= (kernel.launches == kCompileAtLaunch ? kCompileEverWork : kCompileAtOnceWork * thread_count());
  }

  bool load_compiler() {
    if (compiler_ != nullptr) return true;
    try {
      const auto math = [](Op op, DType type) { return host_loops().math(op, type); };
      with_compiler_stack([&] { compiler_ = std::make_unique<jit::LlvmCompiler>(DiskCache::configured(), math); });
    } catch (const Error& error) {
      if (settings().jit == JitChoice::Always || error.kind() != ErrorKind::Backend) throw;
      llvm_is_missing_ = true;
      log(LogLevel::Warn, "kernels will be interpreted, which is slower: {}", error.what());
    }
    return compiler_ != nullptr;
  }

  template <class Work>
  static void with_compiler_stack(const Work& work) {
    blocking([&] { with_stack_room(kMaxStackRoom, work); });
  }

  void compile(const std::vector<CpuKernel*>& kernels) {
    std::vector<std::string> sources;
    for (CpuKernel* kernel : kernels) {
      jit::HostSource source = jit::host_source(kernel->planned);
      kernel->tasks = source.tasks;
      sources.push_back(std::move(source.text));
    }
    jit::LlvmCompiler::Batch batch;
    with_compiler_stack([&] { batch = compiler_->compile(sources, run_parallel); });
    counters.compiles += batch.compiles;
    counters.disk_hits += batch.disk_hits;
    for (std::size_t i = 0; i < kernels.size(); ++i) kernels[i]->code = std::move(batch.code[i]);
  }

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
  std::unique_ptr<jit::LlvmCompiler> compiler_;
  bool llvm_is_missing_ = false;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<cpu::CpuBackend>(); }

}  // namespace fumo
