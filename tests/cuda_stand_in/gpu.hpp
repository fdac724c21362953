// The stand-in's memory and its queues of work. Any thread may use them.
//
// Work runs as late as CUDA allows, at the next wait, so that a missing wait gives a wrong answer. Device memory
// starts poisoned, lies between guard pages, and can be touched only by work of its own device that names an
// address in it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

namespace stand_in {

inline constexpr int kDevices = 2;
/// Of each device.
inline constexpr std::size_t kCapacity = std::size_t{4} << 30;
/// A NaN in each float type.
inline constexpr std::uint64_t kPoison = ~std::uint64_t{0};

/// Aborts with `fault`, as something that a GPU would not survive.
void require(bool holds, const char* fault);

/// Null when memory has run out.
void* allocate(std::size_t bytes);
void release(void* address);
/// On the device of the calling thread's context.
std::size_t free_bytes();
/// Whether all of the range is in one allocation.
bool is_allocated(const void* address, std::size_t bytes);

class Queue {
 public:
  /// Those of `addresses` that are not in device memory are ignored.
  void add(std::vector<const void*> addresses, std::function<void()> work);
  /// Counts the work queued so far.
  [[nodiscard]] std::uint64_t position() const;
  /// Whether the work up to there is done. It is in the end, for a program that keeps asking.
  bool poll(std::uint64_t position);
  void run_until(std::uint64_t position);

 private:
  struct Task {
    std::vector<const void*> addresses;
    std::function<void()> work;
  };

  std::deque<Task> tasks_;
  std::uint64_t finished_ = 0;
  int polls_ = 0;
};

/// That of Fumo's own streams, on every device.
const std::shared_ptr<Queue>& main_queue();
std::shared_ptr<Queue> new_queue();
inline void enqueue(std::vector<const void*> addresses, std::function<void()> work) {
  main_queue()->add(std::move(addresses), std::move(work));
}
/// Runs every queue to its end.
void finish();

/// The device of the calling thread's context.
extern thread_local int context_device;
/// Whether the calling thread has a current context, in the process that made it.
bool has_context();

}  // namespace stand_in
