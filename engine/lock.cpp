#include "engine/lock.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>

#include "engine/graph/storage.hpp"

namespace fumo {
namespace {

Hooks front_end;

// Waiters poll, so that giving the lock up is a plain store: it is taken for every element read. They only ever wait
// for long work, beside which a pause is short.
std::atomic<bool> held = false;
std::atomic<int> waiters = 0;
constexpr std::chrono::microseconds kPause{100};

struct ThreadState {
  int depth = 0;
  bool blocking = false;
  bool was_slow = false;
};
// The default model calls a function on each use from a shared library.
[[gnu::tls_model("initial-exec")]] thread_local ThreadState this_thread;

[[maybe_unused]] const int kForkHandler = pthread_atfork(nullptr, nullptr, [] {
  held = this_thread.depth > 0;
  waiters = 0;
});

void wait_for_lock() {
  const auto wait = [](void*) {
    ++waiters;
    do {
      std::this_thread::sleep_for(waiters > 1 && this_thread.was_slow ? 3 * kPause : kPause);
    } while (held.exchange(true, std::memory_order_acquire));
    --waiters;
  };
  if (front_end.waiting == nullptr || this_thread.blocking) return wait(nullptr);
  front_end.waiting(wait, nullptr);
}

void acquire() {
  // After long work, those who waited for it go first.
  const bool yields = this_thread.was_slow && waiters.load(std::memory_order_relaxed) > 0;
  if (yields || held.exchange(true, std::memory_order_acquire)) [[unlikely]]
    wait_for_lock();
  this_thread.was_slow = false;
  free_abandoned_storages();
}

}  // namespace

Lock::Lock() {
  if (this_thread.depth == 0) acquire();
  ++this_thread.depth;
}

Lock::~Lock() {
  if (--this_thread.depth == 0) held.store(false, std::memory_order_release);
}

bool Lock::outermost() { return this_thread.depth == 1; }

void Lock::suspend(void (*work)()) {
  this_thread.depth = 0;
  held.store(false, std::memory_order_release);
  std::exception_ptr failure;
  const auto succeeds = [&](void (*step)()) {
    try {
      step();
      return true;
    } catch (...) {
      failure = std::current_exception();
      return false;
    }
  };
  succeeds(work);
  while (!succeeds(acquire)) {
  }
  this_thread.depth = 1;
  if (failure) std::rethrow_exception(failure);
}

bool is_blocking() { return this_thread.blocking; }

void set_hooks(const Hooks& hooks) { front_end = hooks; }
const Hooks& hooks() { return front_end; }

void run_blocking(void (*work)(const void*), const void* context) {
  if (front_end.blocking == nullptr || this_thread.blocking) return work(context);
  this_thread.was_slow = true;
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
