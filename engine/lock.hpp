// The locking rule.
//
// One recursive lock guards the graph, the pools, the plan cache and the back end. Each function of
// operations.hpp takes it, so callers need none. An `Array` may be copied or dropped with no lock, on any
// thread, even by a collector in the middle of a flush: a storage's last handle only queues it, and the next
// holder of the lock frees it.
//
// A thread that waits for the lock, or that compiles, computes or waits while holding it, does so inside
// `blocking`, where the front end lets its other threads run. A flush changes the graph only after its last
// blocking call, so the child of a `fork` finds the graph whole, and starts with the lock free.
#pragma once

namespace fumo {

class Lock {
 public:
  Lock();
  ~Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

  /// Whether this thread holds the lock just once.
  static bool outermost();
};

/// What a garbage-collected front end provides. Any may be null.
struct Hooks {
  /// Calls `work(context)` once on this thread, with other threads free to run. `work` does not throw.
  void (*blocking)(void (*work)(void*), void* context) = nullptr;
  /// The same for a wait for the lock. Before the work starts it may run front-end code, and may throw.
  void (*waiting)(void (*work)(void*), void* context) = nullptr;
  /// Runs the collector and sweeps at once. It may call the engine, and may throw.
  void (*collect)(bool major) = nullptr;
};
void set_hooks(const Hooks& hooks);
const Hooks& hooks();

void run_blocking(void (*work)(const void*), const void* context);

/// Runs long `work` that calls nothing in the front end, and passes on what it throws. Calls may nest.
template <class Work>
void blocking(const Work& work) {
  run_blocking([](const void* context) { (*static_cast<const Work*>(context))(); }, &work);
}

}  // namespace fumo
