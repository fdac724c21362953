#include "engine/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <format>
#include <limits>
#include <unordered_map>
#include <vector>

#include "engine/backend.hpp"
#include "engine/collection.hpp"
#include "engine/error.hpp"
#include "engine/log.hpp"
#include "engine/settings.hpp"

namespace fumo {
namespace {

constexpr std::size_t kLine = 64;
constexpr std::size_t kHugePage = std::size_t{2} << 20;
constexpr std::size_t kPage = 4096;
// Large blocks start at one of these offsets into a huge page, or else the streams of a kernel would all compete
// for the same cache sets.
constexpr std::size_t kColours = 16;
constexpr std::size_t kColourStep = kPage + 3 * kLine;
// How far past the most that was ever in use a pool may grow before it drops blocks of sizes no longer asked for.
constexpr std::size_t kSlackBytes = std::size_t{64} << 20;
// FUMO_MEMORY_LIMIT spares small blocks, so that a program that has run out can still look at what it has.
constexpr std::size_t kAlwaysGranted = std::size_t{64} << 10;

// The sanitizer sees a use of freed memory only if it was really freed.
#ifdef __SANITIZE_ADDRESS__
constexpr bool kPoolsHostMemory = false;
#else
constexpr bool kPoolsHostMemory = true;
#endif

// Eight classes to each doubling, in lines, so that at most an eighth is wasted.
constexpr int kClassBits = 3;
constexpr int kClassCount = 64 << kClassBits;

int class_of(std::size_t bytes) {
  const std::size_t lines = (std::max<std::size_t>(bytes, 1) - 1) / kLine;
  const int shift = std::max(0, static_cast<int>(std::bit_width(lines)) - kClassBits - 1);
  return (shift << kClassBits) + static_cast<int>(lines >> shift);
}

std::size_t bytes_of(int size_class) {
  const int shift = std::max(0, (size_class >> kClassBits) - 1);
  return (static_cast<std::size_t>(size_class - (shift << kClassBits) + 1) << shift) * kLine;
}

std::size_t mapped_bytes(std::size_t bytes) { return (bytes + kColours * kColourStep + kPage - 1) / kPage * kPage; }

char* allocate_host(std::size_t bytes) {
  if (bytes < kHugePage) return static_cast<char*>(std::aligned_alloc(kLine, bytes + kLine));
  const std::size_t kept = mapped_bytes(bytes);
  void* mapping = mmap(nullptr, kept + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  const std::size_t head = (kHugePage - reinterpret_cast<std::uintptr_t>(mapping) % kHugePage) % kHugePage;
  char* start = static_cast<char*>(mapping) + head;
  if (head != 0) munmap(mapping, head);
  munmap(start + kept, kHugePage - head);
  prefer_huge_pages(start, kept);
  static std::size_t colour = 0;
  return start + colour++ % kColours * kColourStep;
}

void release_host(char* data, std::size_t bytes) {
  if (bytes < kHugePage) return std::free(data);
  munmap(data - reinterpret_cast<std::uintptr_t>(data) % kHugePage, mapped_bytes(bytes));
}

class Pool {
 public:
  Pool(Place place, DeviceId device) : place_(place), device_(device) {}

  char* take(int size_class) {
    const std::size_t bytes = bytes_of(size_class);
    auto& blocks = free_[size_class];
    char* data = nullptr;
    if (blocks.empty()) {
      data = grow(bytes);
    } else {
      data = blocks.back();
      blocks.pop_back();
    }
    used_ += bytes;
    peak_ = std::max(peak_, used_);
    counters.bytes_in_use += static_cast<std::int64_t>(bytes);
    counters.peak_bytes = std::max(counters.peak_bytes, counters.bytes_in_use);
    return data;
  }

  void give(char* data, int size_class) {
    const std::size_t bytes = bytes_of(size_class);
    used_ -= bytes;
    counters.bytes_in_use -= static_cast<std::int64_t>(bytes);
    free_[size_class].push_back(data);
  }

  [[nodiscard]] PoolUsage usage() const {
    PoolUsage usage{used_, held_ - used_, 0};
    for (const auto& blocks : free_) usage.free_blocks += blocks.size();
    return usage;
  }

  void shrink_to(std::size_t limit) {
    const OnDevice own(device_);
    for (int size_class = kClassCount - 1; size_class >= 0 && held_ > limit; --size_class) {
      for (auto& blocks = free_[size_class]; !blocks.empty() && held_ > limit; blocks.pop_back()) {
        if (place_ == Place::Host) {
          release_host(blocks.back(), bytes_of(size_class));
        } else {
          backend().memory()->release(blocks.back());
        }
        held_ -= bytes_of(size_class);
      }
    }
  }

 private:
  [[nodiscard]] char* allocate(std::size_t bytes) const {
    const auto limit = static_cast<std::size_t>(settings().memory_limit);
    if (limit != 0 && bytes > kAlwaysGranted && held_ + bytes > limit && place_ == kernel_place()) return nullptr;
    return place_ == Place::Host ? allocate_host(bytes) : static_cast<char*>(backend().memory()->allocate(bytes));
  }

  char* grow(std::size_t bytes) {
    const std::size_t peak = std::max(peak_, used_ + bytes);
    // Device memory is slow to get back, so that pool keeps more.
    shrink_to(peak + kSlackBytes + (place_ == Place::Host ? peak / 4 : 2 * peak) - bytes);
    char* data = allocate(bytes);
    if (data == nullptr) {
      shrink_to(0);
      data = allocate(bytes);
    }
    if (data == nullptr) {
      free_all_possible();
      data = allocate(bytes);
    }
    if (data == nullptr) {
      fail(ErrorKind::Memory, place_ == Place::Host ? Library::None : Library::Runtime,
           std::format("out of {} memory: cannot allocate {} bytes with {} in use{}",
                       place_ == Place::Host ? "host" : "device", bytes, used_,
                       settings().memory_limit != 0 ? " (FUMO_MEMORY_LIMIT is set)" : ""));
    }
    held_ += bytes;
    return data;
  }

  Place place_;
  DeviceId device_;
  std::size_t held_ = 0;
  std::size_t used_ = 0;
  std::size_t peak_ = 0;
  std::array<std::vector<char*>, kClassCount> free_;
};

/// The host's comes first, and each device's is made at its first use.
std::array<Pool*, 2 + std::numeric_limits<DeviceId>::max()> pools{};

Pool& pool(Place place, DeviceId device) {
  Pool*& found = pools[place == Place::Host ? 0 : 1 + device];
  if (found == nullptr) [[unlikely]]
    found = new Pool(place, device);
  return *found;
}

auto& leases() {
  static auto& owners = *new std::unordered_map<std::uint32_t, std::shared_ptr<void>>;
  return owners;
}

void end_lease(std::uint32_t lease, Place place) noexcept {
  try {
    // Its owner knows nothing of our stream.
    if (place == Place::Device) backend().synchronize();
  } catch (const std::exception& error) {
    log(LogLevel::Debug, "the device failed before foreign memory was given back: {}", error.what());
  }
  leases().extract(lease).mapped().reset();
}

}  // namespace

Place kernel_place() { return backend().memory() == nullptr ? Place::Host : Place::Device; }

Buffer::Buffer(Place place, std::size_t bytes)
    : size_class_(static_cast<std::uint16_t>(class_of(bytes))), place_(place), device_(current_device) {
  data_ = pool(place, device_).take(size_class_);
}

Buffer::Buffer(Place place, char* data, std::shared_ptr<void> owner)
    : data_(data), place_(place), device_(current_device) {
  static std::uint32_t latest = 0;
  do ++latest;
  while (latest == 0 || leases().contains(latest));
  leases().emplace(latest, std::move(owner));
  lease_ = latest;
}

void Buffer::release() noexcept {
  if (lease_ != 0) [[unlikely]]
    return end_lease(lease_, place_);
  Pool& owner = pool(place_, device_);
  owner.give(reclaim(), size_class_);
  if (place_ == Place::Device ? !settings().memory_pool : !kPoolsHostMemory) owner.shrink_to(0);
}

char* Buffer::reclaim() noexcept {
  if (fence_ != Fence::None) [[unlikely]] {
    const OnDevice own(device_);
    backend().memory()->wait_for(std::exchange(fence_, Fence::None));
  }
  return data_;
}

PoolUsage pool_usage(Place place) { return pool(place, current_device).usage(); }

void prefer_huge_pages(char* data, std::size_t bytes) {
  const std::size_t head = (kHugePage - reinterpret_cast<std::uintptr_t>(data) % kHugePage) % kHugePage;
  if (bytes >= head + kHugePage) madvise(data + head, (bytes - head) / kHugePage * kHugePage, MADV_HUGEPAGE);
}

void empty_pools() {
  for (Pool* made : pools) {
    if (made != nullptr) made->shrink_to(0);
  }
}

}  // namespace fumo
