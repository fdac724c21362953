#include "tests/cuda_stand_in/gpu.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <set>

namespace stand_in {
namespace {

constexpr std::size_t kAlignment = 256;
// A real queue is finite too.
constexpr std::size_t kMaxQueued = 1024;
constexpr int kMaxPolls = 1000;

std::size_t round_up(std::size_t value, std::size_t unit) { return (value + unit - 1) / unit * unit; }
std::size_t page() { return static_cast<std::size_t>(getpagesize()); }

/// The data ends as near the second guard page as its alignment allows.
struct Allocation {
  char* pages;
  std::size_t bytes;
  int device;

  [[nodiscard]] std::size_t page_bytes() const { return round_up(bytes, page()); }
  [[nodiscard]] char* data() const { return pages + page_bytes() - round_up(bytes, kAlignment); }
  void protect(int access) const { require(mprotect(pages, page_bytes(), access) == 0, "mprotect failed"); }
};

struct Gpu {
  std::recursive_mutex mutex;
  std::map<const void*, Allocation> allocations;
  std::array<std::size_t, kDevices> used{};
  std::set<const Allocation*> opened;
  std::vector<std::shared_ptr<Queue>> queues{std::make_shared<Queue>()};
  const std::shared_ptr<Queue> main = queues.front();

  [[nodiscard]] const Allocation* holder_of(const void* address) const {
    const auto after = allocations.upper_bound(address);
    if (after == allocations.begin()) return nullptr;
    const auto& found = std::prev(after)->second;
    return address <= found.data() + found.bytes ? &found : nullptr;
  }
};

// Never destroyed, since a program may use the driver at any point of its exit.
Gpu& gpu = *new Gpu;

}  // namespace

thread_local int context_device = 0;

void require(bool holds, const char* fault) {
  if (holds) return;
  std::fprintf(stderr, "CUDA stand-in: %s\n", fault);
  std::abort();
}

void* allocate(std::size_t bytes) {
  const std::lock_guard lock(gpu.mutex);
  if (bytes > kCapacity - gpu.used[context_device]) return nullptr;
  void* mapping = mmap(nullptr, round_up(bytes, page()) + 2 * page(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  const Allocation made{static_cast<char*>(mapping) + page(), bytes, context_device};
  gpu.allocations.emplace(made.data(), made);
  gpu.used[context_device] += bytes;
  enqueue({made.data()}, [made] { std::memset(made.pages, static_cast<char>(kPoison), made.page_bytes()); });
  return made.data();
}

void release(void* address) {
  const std::lock_guard lock(gpu.mutex);
  const auto freed = gpu.allocations.extract(address);
  require(!freed.empty(), "memory was freed that is not allocated");
  const auto& allocation = freed.mapped();
  gpu.opened.erase(&allocation);
  gpu.used[allocation.device] -= allocation.bytes;
  munmap(allocation.pages - page(), allocation.page_bytes() + 2 * page());
}

std::size_t free_bytes() {
  const std::lock_guard lock(gpu.mutex);
  return kCapacity - gpu.used[context_device];
}

bool is_allocated(const void* address, std::size_t bytes) {
  const std::lock_guard lock(gpu.mutex);
  const auto* holder = gpu.holder_of(address);
  return holder != nullptr && static_cast<const char*>(address) + bytes <= holder->data() + holder->bytes;
}

void Queue::add(std::vector<const void*> addresses, std::function<void()> work) {
  const std::lock_guard lock(gpu.mutex);
  for (const void* address : addresses) {
    const auto* holder = gpu.holder_of(address);
    require(holder == nullptr || holder->device == context_device, "work uses the memory of another device");
  }
  tasks_.push_back({std::move(addresses), std::move(work)});
  if (tasks_.size() > kMaxQueued) run_until(finished_ + kMaxQueued / 2);
}

std::uint64_t Queue::position() const {
  const std::lock_guard lock(gpu.mutex);
  return finished_ + tasks_.size();
}

bool Queue::poll(std::uint64_t position) {
  const std::lock_guard lock(gpu.mutex);
  if (finished_ < position && ++polls_ > kMaxPolls) run_until(position);
  return finished_ >= position;
}

void Queue::run_until(std::uint64_t position) {
  const std::lock_guard lock(gpu.mutex);
  polls_ = 0;
  while (finished_ < position) {
    const Task task = std::move(tasks_.front());
    tasks_.pop_front();
    for (const void* address : task.addresses) {
      const auto* holder = gpu.holder_of(address);
      if (holder != nullptr && gpu.opened.insert(holder).second) holder->protect(PROT_READ | PROT_WRITE);
    }
    task.work();
    ++finished_;
  }
  for (const auto* allocation : gpu.opened) allocation->protect(PROT_NONE);
  gpu.opened.clear();
}

const std::shared_ptr<Queue>& main_queue() { return gpu.main; }

std::shared_ptr<Queue> new_queue() {
  const std::lock_guard lock(gpu.mutex);
  return gpu.queues.emplace_back(std::make_shared<Queue>());
}

void finish() {
  const std::lock_guard lock(gpu.mutex);
  for (const auto& queue : gpu.queues) queue->run_until(queue->position());
}

}  // namespace stand_in
