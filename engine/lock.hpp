// The locking rule.
//
// One recursive lock guards the graph, the pools, the plan cache and the back end. Each function of
// operations.hpp takes it, so callers need none. An `Array` may be copied or dropped with no lock, on any
// thread, even by a collector in the middle of a flush: a storage's last handle only queues it, and the next
// holder of the lock frees it.
//
// A thread that waits for the lock, or that compiles, computes or waits while holding it, does so inside
// `blocking`, where the front end lets its other threads run. No code of the front end's user runs under the lock:
// a finalizer or a signal handler may wait for a thread that needs it. A front end takes the lock around `fork`,
// so that the child finds no work half done.
#pragma once

#include <atomic>

namespace fumo {

class Lock {
 public:
  Lock() {
    if (depth_ == 0) acquire();
    ++depth_;
  }
  ~Lock() {
    if (--depth_ == 0) held_.store(false, std::memory_order_release);
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

  /// Whether this thread holds the lock just once.
  static bool outermost() { return depth_ == 1; }
  /// Gives up the outermost lock while `work` runs, in which time any array may change.
  static void suspend(void (*work)());

 private:
  static void acquire();
  static void wait();

  // Waiters poll, so that giving the lock up is a plain store: it is taken for every element read.
  static inline std::atomic<bool> held_ = false;
  // The default model calls a function on each use from a shared library.
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local int depth_ = 0;
  static const int kForkHandler;
};

/// What a garbage-collected front end provides. Any may be null.
struct Hooks {
  /// Calls `work(context)` once on this thread, with other threads free to run. `work` does not throw.
  void (*blocking)(void (*work)(void*), void* context) = nullptr;
  /// The same for a wait for the lock. Before the work starts it may run front-end code, and may throw.
  void (*waiting)(void (*work)(void*), void* context) = nullptr;
  /// Runs a minor collection and sweeps at once, without the lock. It may run front-end code, and may throw.
  void (*collect_young)() = nullptr;
  /// Runs a major one, under the lock. It only frees objects.
  void (*collect_all)() = nullptr;
};
void set_hooks(const Hooks& hooks);
const Hooks& hooks();

/// Whether this thread is inside `blocking`.
bool is_blocking();
void run_blocking(void (*work)(const void*), const void* context);

/// Runs long `work` that calls nothing in the front end, and passes on what it throws. Calls may nest.
template <class Work>
void blocking(const Work& work) {
  run_blocking([](const void* context) { (*static_cast<const Work*>(context))(); }, &work);
}

}  // namespace fumo
