// Room for elements on their way between Ruby and the engine.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace fumo::ruby {

/// Uninitialised, and on the stack when small.
class HostBuffer {
 public:
  explicit HostBuffer(std::int64_t bytes) {
    const auto size = static_cast<std::size_t>(bytes);
    if (size > local_.size()) heap_ = std::make_unique_for_overwrite<char[]>(size);
  }

  template <class T = char>
  T* data() {
    return reinterpret_cast<T*>(heap_ ? heap_.get() : local_.data());
  }

 private:
  alignas(16) std::array<char, 1024> local_;
  std::unique_ptr<char[]> heap_;
};

}  // namespace fumo::ruby
