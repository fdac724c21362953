#include "engine/lock.hpp"

#include <pthread.h>

#include <atomic>
#include <exception>

#include "engine/graph/storage.hpp"

namespace fumo {
namespace {

Hooks front_end;

enum State : int { kFree, kHeld, kContended };
std::atomic<int> state = kFree;

struct ThreadState {
  int depth = 0;
  bool blocking = false;
};
// The default model calls a function on each use from a shared library.
[[gnu::tls_model("initial-exec")]] thread_local ThreadState this_thread;

[[maybe_unused]] const int kForkHandler =
    pthread_atfork(nullptr, nullptr, [] { state = this_thread.depth > 0 ? kHeld : kFree; });

void wait_for_lock() {
  const auto wait = [](void* /*context*/) {
    while (state.exchange(kContended, std::memory_order_acquire) != kFree) state.wait(kContended);
  };
  if (front_end.waiting == nullptr || this_thread.blocking) return wait(nullptr);
  front_end.waiting(wait, nullptr);
}

}  // namespace

Lock::Lock() {
  if (this_thread.depth == 0) {
    int expected = kFree;
    if (!state.compare_exchange_strong(expected, kHeld, std::memory_order_acquire)) wait_for_lock();
    free_abandoned_storages();
  }
  ++this_thread.depth;
}

Lock::~Lock() {
  if (--this_thread.depth == 0 && state.exchange(kFree, std::memory_order_release) == kContended) state.notify_one();
}

bool Lock::outermost() { return this_thread.depth == 1; }

void set_hooks(const Hooks& hooks) { front_end = hooks; }
const Hooks& hooks() { return front_end; }

void run_blocking(void (*work)(const void*), const void* context) {
  if (front_end.blocking == nullptr || this_thread.blocking) return work(context);
  struct Job {
    void (*work)(const void*);
    const void* context;
    std::exception_ptr failure;
  } job{work, context, nullptr};
  front_end.blocking(
      [](void* pointer) {
        auto& running = *static_cast<Job*>(pointer);
        this_thread.blocking = true;
        try {
          running.work(running.context);
        } catch (...) {
          running.failure = std::current_exception();
        }
        this_thread.blocking = false;
      },
      &job);
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace fumo
