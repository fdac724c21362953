#include "runtime/cpu/thread_pool.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <exception>
#include <mutex>
#include <utility>
#include <vector>

#include "engine/log.hpp"
#include "engine/settings.hpp"
#include "runtime/cpu/cores.hpp"

namespace fumo {
namespace {

constexpr std::int64_t kMaxThreads = 1024;
/// Enough that a thread which is late or slow costs little.
constexpr std::int64_t kPiecesPerThread = 8;
/// About what a program takes to record its next kernel. Waking a sleeper costs a good part of this.
constexpr std::chrono::microseconds kSpinTime{100};
/// Fewer bytes than this are not worth waking another thread for.
constexpr std::int64_t kCopiedPerThread = 512 << 10;
/// LLVM recurses deeply, and the default depends on the C library.
constexpr std::size_t kWorkerStackBytes = 8 << 20;

thread_local bool is_working = false;

using Work = void (*)(const void*, std::int64_t, std::int64_t);

void relax() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#else
  asm volatile("yield");
#endif
}

/// A wait for a condition on sequentially consistent atomics, which spins briefly and then sleeps.
class Signal {
 public:
  template <class Condition>
  void wait(const Condition& holds) {
    if (holds()) return;
    const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
    for (int turn = 1; !holds(); ++turn) {
      relax();
      if (turn % 32 != 0 || std::chrono::steady_clock::now() < deadline) continue;
      std::unique_lock lock(mutex_);
      ++sleepers_;
      changed_.wait(lock, holds);
      --sleepers_;
      return;
    }
  }

  void notify() {
    if (sleepers_ == 0) return;
    // A sleeper holds the mutex between testing its condition and falling asleep.
    {
      const std::lock_guard lock(mutex_);
    }
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<int> sleepers_ = 0;
};

/// The pieces that one thread takes first. A loop's kernels then find their data in that thread's cache.
struct alignas(64) Share {
  std::atomic<std::int64_t> next;
  std::int64_t end;
};

struct Job {
  Work work;
  const void* context;
  std::int64_t count, piece;
  int threads;
  Share* shares;
  std::atomic<bool> failed = false;
  std::exception_ptr failure{};

  /// Works through the thread's own share, then helps with the others.
  void help(int thread) noexcept {
    try {
      for (int i = 0; i < threads; ++i) drain(shares[(thread + i) % threads]);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }

  void drain(Share& share) const {
    while (share.next.load(std::memory_order_relaxed) < share.end && !failed.load(std::memory_order_relaxed)) {
      const std::int64_t taken = share.next.fetch_add(1, std::memory_order_relaxed);
      if (taken < share.end) work(context, taken * piece, std::min(count, (taken + 1) * piece));
    }
  }
};

/// It is never destroyed, so exit neither waits for a worker nor pulls anything from under one.
class Pool {
 public:
  void run(Job& job) {
    grow(job.threads - 1);
    if (std::ssize(shares_) < job.threads) shares_ = std::vector<Share>(job.threads);
    const std::int64_t pieces = (job.count + job.piece - 1) / job.piece;
    for (int thread = 0; thread < job.threads; ++thread) {
      shares_[thread].next.store(pieces * thread / job.threads, std::memory_order_relaxed);
      shares_[thread].end = pieces * (thread + 1) / job.threads;
    }
    job.shares = shares_.data();
    job_ = &job;
    ++generation_;
    started_.notify();
    is_working = true;
    job.help(0);
    is_working = false;
    // A worker that has not joined by now finds no job, so the caller never waits for one to wake.
    job_ = nullptr;
    finished_.wait([&] { return helping_ == 0; });
  }

  void start_errand(std::function<void()> errand) {
    grow(1);
    errand_ = std::move(errand);
    errand_state_ = Errand::Waiting;
    ++generation_;
    started_.notify();
  }

  [[nodiscard]] bool has_errand() const { return errand_state_ != Errand::None; }

  void end_errand() {
    auto expected = Errand::Waiting;
    errand_state_.compare_exchange_strong(expected, Errand::None);
    finished_.wait([&] { return !has_errand(); });
  }

 private:
  enum class Errand : std::uint8_t { None, Waiting, Running };

  void run_errand() {
    auto expected = Errand::Waiting;
    if (errand_state_ != expected || !errand_state_.compare_exchange_strong(expected, Errand::Running)) return;
    std::exchange(errand_, nullptr)();
    errand_state_ = Errand::None;
    finished_.notify();
  }

  void grow(int workers) {
    if (workers <= asked_for_) return;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, kWorkerStackBytes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    // Workers inherit the mask, so the front end's signals go to its own threads. A fault must still be reported.
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    int refused = 0;
    for (; asked_for_ < workers; ++asked_for_) {
      pthread_t thread{};
      if (pthread_create(&thread, &attributes, serve, this) != 0) ++refused;
    }
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
    pthread_attr_destroy(&attributes);
    if (refused > 0) log(LogLevel::Warn, "cannot start {} worker threads; the others take their work", refused);
  }

  static void* serve(void* context) {
    auto& pool = *static_cast<Pool*>(context);
    pthread_setname_np(pthread_self(), "fumo-worker");
    is_working = true;
    const int thread = ++pool.workers_;
    for (std::uint64_t seen = 0;;) {
      pool.started_.wait([&] { return pool.generation_ != seen; });
      seen = pool.generation_;
      pool.run_errand();
      ++pool.helping_;
      if (Job* job = pool.job_; job != nullptr && thread < job->threads) job->help(thread);
      if (--pool.helping_ == 0) pool.finished_.notify();
    }
  }

  alignas(64) std::atomic<std::uint64_t> generation_ = 0;
  std::atomic<Job*> job_ = nullptr;
  alignas(64) std::atomic<int> helping_ = 0;
  std::atomic<int> workers_ = 0;
  int asked_for_ = 0;
  std::vector<Share> shares_;
  std::function<void()> errand_;
  std::atomic<Errand> errand_state_ = Errand::None;
  Signal started_, finished_;
};

std::atomic<Pool*> current_pool = nullptr;

Pool& pool() {
  // A forked child has none of the workers, so it starts a pool of its own, and must find no errand half done.
  [[maybe_unused]] static const int registered = pthread_atfork(end_errand, nullptr, [] { current_pool = nullptr; });
  if (current_pool == nullptr) current_pool = new Pool;
  return *current_pool;
}

}  // namespace

int thread_count() {
  if (settings().threads > 0) return static_cast<int>(std::min(settings().threads, kMaxThreads));
  static const int cores = cpu::usable_cores();
  return cores;
}

void run_parallel(std::int64_t count, std::int64_t grain, Work work, const void* context) {
  if (count <= 0) return;
  grain = std::max<std::int64_t>(grain, 1);
  if (count <= grain || is_working || thread_count() == 1) return work(context, 0, count);
  const std::int64_t grains = (count + grain - 1) / grain;
  const auto threads = static_cast<int>(std::min<std::int64_t>(thread_count(), grains));
  const std::int64_t piece = grain * std::max<std::int64_t>(1, grains / (threads * kPiecesPerThread));
  Job job{.work = work, .context = context, .count = count, .piece = piece, .threads = threads, .shares = nullptr};
  pool().run(job);
  if (job.failure) std::rethrow_exception(job.failure);
}

void start_errand(std::function<void()> errand) { pool().start_errand(std::move(errand)); }

bool has_errand() { return pool().has_errand(); }

void end_errand() {
  if (Pool* started = current_pool) started->end_errand();
}

void parallel_copy(void* to, const void* from, std::size_t bytes) {
  parallel_for(static_cast<std::int64_t>(bytes), kCopiedPerThread, [=](std::int64_t begin, std::int64_t end) {
    std::memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin, end - begin);
  });
}

}  // namespace fumo
