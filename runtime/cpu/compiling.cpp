#include "runtime/cpu/compiling.hpp"

#include <algorithm>

#include "engine/error.hpp"
#include "engine/lock.hpp"
#include "engine/log.hpp"
#include "engine/settings.hpp"
#include "jit/kernel_source.hpp"
#include "jit/llvm_compiler/object_code.hpp"
#include "jit/lowering.hpp"
#include "runtime/cpu/stack.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace fumo::cpu {
namespace {

// Thresholds are in units of `Kernel::work`, of which one thread interprets 10 to 20 a nanosecond.

/// What one thread interprets in the time that it takes to load LLVM and compile a kernel.
constexpr double kCompileAtOnceWork = 6e8;
/// A process cannot end in the middle of an errand, so the first waits until interpreting has taken about as long.
constexpr double kFirstErrandWork = 2e8;
/// A smaller launch costs less to interpret than to record.
constexpr double kCompileEverWork = 1 << 13;
/// By then a kernel is in a loop.
constexpr int kDueAtLaunch = 3;

template <class Work>
void with_compiler_stack(const Work& work) {
  blocking([&] { with_stack_room(kMaxStackRoom, work); });
}

}  // namespace

CpuKernel::CpuKernel(const Kernel& planned)
    : compiled(std::make_shared<Compiled>(planned)), lowered(jit::lower(planned, Target::Cpu)) {}

struct Compiling::Errand {
  std::optional<Kernel> kernel;  ///< None, to load LLVM only.
  DiskCache cache = DiskCache::configured();
  std::vector<jit::HostObject> built{};
  bool ran = false;

  void run() noexcept {
    ran = true;
    try {
      jit::object_code_settings();
      if (kernel) built.push_back(jit::build_for_host(jit::host_source(*kernel).text, cache));
    } catch (const std::exception& error) {
      log(LogLevel::Debug, "a worker cannot compile, and leaves that to the program's thread: {}", error.what());
    }
  }
};

void Compiling::prepare(std::span<const Launch> launches) {
  const JitChoice choice = settings().jit;
  if (choice == JitChoice::Never || (choice == JitChoice::Auto && llvm_is_missing_)) return;
  Kernels urgent;
  for (const Launch& launch : launches) {
    auto& kernel = static_cast<CpuKernel&>(*launch.executable);
    if (kernel.compiled->code != nullptr || std::ranges::contains(urgent, kernel.compiled)) continue;
    const double work = kernel.compiled->planned.work(launch.arguments);
    if (choice == JitChoice::Always || work >= kCompileAtOnceWork * thread_count()) {
      urgent.push_back(kernel.compiled);
    } else if (!kernel.fell_due) {
      kernel.launches = std::min(kernel.launches + 1, kDueAtLaunch);
      kernel.fell_due = kernel.launches == kDueAtLaunch && work >= kCompileEverWork;
      if (kernel.fell_due) due_.push_back(kernel.compiled);
    }
  }
  if (!urgent.empty() && load_compiler()) compile(urgent);
}

void Compiling::note_interpreted(double work) {
  interpreted_ += work;
  if (due_.empty() || (compiler_ == nullptr && interpreted_ < kFirstErrandWork) || has_errand()) return;
  take_back_errand();
  send_errand();
}

void Compiling::catch_up() {
  if (due_.empty()) return;
  blocking([] { end_errand(); });
  take_back_errand();
  Kernels wanted;
  for (const auto& kernel : std::exchange(due_, {})) {
    if (kernel.use_count() > 1 && kernel->code == nullptr) wanted.push_back(kernel);
  }
  if (!wanted.empty()) compile_or_warn(wanted, {});
}

void Compiling::send_errand() {
  while (!due_.empty() && (due_.front().use_count() == 1 || due_.front()->code != nullptr)) due_.pop_front();
  if (due_.empty()) return;
  errand_ = std::make_shared<Errand>(compiler_ != nullptr ? std::optional(due_.front()->planned) : std::nullopt);
  start_errand([errand = errand_] { errand->run(); });
}

void Compiling::take_back_errand() {
  const std::shared_ptr<Errand> errand = std::exchange(errand_, nullptr);
  if (errand == nullptr || !errand->ran) return;
  Kernels done;
  if (errand->kernel) {
    done.push_back(std::move(due_.front()));
    due_.pop_front();
  }
  compile_or_warn(done, std::move(errand->built));
}

bool Compiling::load_compiler() {
  if (compiler_ != nullptr) return true;
  try {
    const auto math = [](Op op, DType type) { return host_loops().math(op, type); };
    with_compiler_stack([&] { compiler_ = std::make_unique<jit::LlvmCompiler>(DiskCache::configured(), math); });
  } catch (const Error& error) {
    if (settings().jit == JitChoice::Always || error.kind() != ErrorKind::Backend) throw;
    llvm_is_missing_ = true;
    due_.clear();
    log(LogLevel::Warn, "kernels will be interpreted, which is slower: {}", error.what());
  }
  return compiler_ != nullptr;
}

void Compiling::compile(const Kernels& kernels, std::vector<jit::HostObject> built) {
  std::vector<std::string> sources;
  for (const auto& kernel : kernels) {
    jit::HostSource source = jit::host_source(kernel->planned);
    kernel->tasks = source.tasks;
    sources.push_back(std::move(source.text));
  }
  jit::LlvmCompiler::Batch batch;
  with_compiler_stack([&] { batch = compiler_->compile(sources, run_parallel, std::move(built)); });
  counters.compiles += batch.compiles;
  counters.disk_hits += batch.disk_hits;
  for (std::size_t i = 0; i < kernels.size(); ++i) kernels[i]->code = std::move(batch.code[i]);
}

/// The caller has not asked for these kernels, and the interpreter can go on running them.
void Compiling::compile_or_warn(const Kernels& kernels, std::vector<jit::HostObject> built) {
  try {
    if (load_compiler()) compile(kernels, std::move(built));
  } catch (const std::exception& error) {
    log(LogLevel::Warn, "{} kernels stay interpreted: {}", kernels.size(), error.what());
  }
}

}  // namespace fumo::cpu
