#include "engine/graph/pooled.hpp"

#include <utility>

#include "engine/memory.hpp"

namespace fumo {

void* GroupSource::take(std::size_t bytes) {
  // A short script stays within the first chunk, and touches only the pages that it needs.
  constexpr std::size_t kFirstChunk = 256 << 10;
  constexpr std::size_t kChunk = 2 << 20;
  if (next_ == end_) {
    const std::size_t chunk = next_ == nullptr ? kFirstChunk : kChunk;
    next_ = static_cast<char*>(::operator new(chunk, std::align_val_t{chunk}));
    end_ = next_ + chunk;
    prefer_huge_pages(next_, chunk);
  }
  return std::exchange(next_, next_ + bytes);
}

}  // namespace fumo
