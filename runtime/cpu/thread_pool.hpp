// The CPU's worker threads. Use them under the engine's lock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace fumo {

/// Workers and the caller together.
int thread_count();

void run_parallel(std::int64_t count, std::int64_t grain, void (*work)(const void*, std::int64_t, std::int64_t),
                  const void* context);

/// Covers `0...count` with calls of `work(begin, end)`, each for at least `grain` items unless it is the last,
/// and passes on the first exception. A call from inside `work` runs on the calling thread.
template <class Work>
void parallel_for(std::int64_t count, std::int64_t grain, const Work& work) {
  run_parallel(
      count, grain,
      [](const void* context, std::int64_t begin, std::int64_t end) {
        (*static_cast<const Work*>(context))(begin, end);
      },
      &work);
}

/// Hands `errand`, which must not throw, to a worker. The others take that one's share of loops meanwhile. There is one
/// errand at a time.
void start_errand(std::function<void()> errand);
bool has_errand();
/// Withdraws the errand if it has not begun, and otherwise waits for it. It needs no lock.
void end_errand();

/// As `memcpy`. One core moves only a fraction of what the memory can.
void parallel_copy(void* to, const void* from, std::size_t bytes);

}  // namespace fumo
