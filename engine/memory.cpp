#include "engine/memory.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <vector>

#include "engine/backend.hpp"
#include "engine/error.hpp"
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
  madvise(start, kept, MADV_HUGEPAGE);
  static std::size_t colour = 0;
  return start + colour++ % kColours * kColourStep;
}

void release_host(char* data, std::size_t bytes) {
  if (bytes < kHugePage) return std::free(data);
  munmap(data - reinterpret_cast<std::uintptr_t>(data) % kHugePage, mapped_bytes(bytes));
}

class Pool {
 public:
  explicit Pool(Place place) : place_(place) {}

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

  void shrink_to(std::size_t limit) {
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
      fail(ErrorKind::Memory, fmt::format("out of {} memory: cannot allocate {} bytes with {} in use",
                                          place_ == Place::Host ? "host" : "device", bytes, used_));
    }
    held_ += bytes;
    return data;
  }

  Place place_;
  std::size_t held_ = 0;
  std::size_t used_ = 0;
  std::size_t peak_ = 0;
  std::array<std::vector<char*>, kClassCount> free_;
};

Pool& pool(Place place) {
  static auto& pools = *new std::array{Pool(Place::Host), Pool(Place::Device)};
  return pools[static_cast<std::size_t>(place)];
}

}  // namespace

Place kernel_place() { return backend().memory() == nullptr ? Place::Host : Place::Device; }

Buffer::Buffer(Place place, std::size_t bytes)
    : size_class_(static_cast<std::uint16_t>(class_of(bytes))), place_(place) {
  data_ = pool(place).take(size_class_);
}

void Buffer::release() noexcept { pool(place_).give(data_, size_class_); }

void empty_pools() {
  pool(Place::Host).shrink_to(0);
  pool(Place::Device).shrink_to(0);
}

}  // namespace fumo
