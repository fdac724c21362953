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

std::atomic<int> waiters = 0;
// They only ever wait for long work, beside which a pause is short.
constexpr std::chrono::microseconds kPause{100};

struct ThreadState {
  bool blocking = false;
  bool was_slow = false;
};
[[gnu::tls_model("initial-exec")]] thread_local ThreadState this_thread;

}  // namespace

const int Lock::kForkHandler = pthread_atfork(nullptr, nullptr, [] {
  held_ = depth_ > 0;
  waiters = 0;
});

void Lock::wait() {
  const auto poll = [](void*) {
    ++waiters;
    do {
      std::this_thread::sleep_for(waiters > 1 && this_thread.was_slow ? 3 * kPause : kPause);
    } while (held_.exchange(true, std::memory_order_acquire));
    --waiters;
  };
  if (front_end.waiting == nullptr || this_thread.blocking) return poll(nullptr);
  front_end.waiting(poll, nullptr);
}

void Lock::acquire() {
  // After long work, those who waited for it go first.
  const bool yields = this_thread.was_slow && waiters.load(std::memory_order_relaxed) > 0;
  if (yields || held_.exchange(true, std::memory_order_acquire)) [[unlikely]]
    wait();
  this_thread.was_slow = false;
  free_abandoned_storages();
}

void Lock::suspend(void (*work)()) {
  depth_ = 0;
  held_.store(false, std::memory_order_release);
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
  depth_ = 1;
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
