// Compiled kernels on disk. It may be used from any thread and by many processes at once.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace fumo {

/// Any fault is a miss or a skipped write, never an exception.
class DiskCache {
 public:
  static constexpr std::uint64_t kDefaultCapacity = std::uint64_t{1} << 30;

  /// An empty `folder` turns the cache off. Nothing on disk is touched before the first use.
  explicit DiskCache(std::string folder, std::uint64_t capacity = kDefaultCapacity);

  /// `key` is all that the code depends on: source, options, target and compiler version.
  [[nodiscard]] std::optional<std::string> load(std::string_view key) const noexcept;
  void store(std::string_view key, std::string_view code) const noexcept;

 private:
  std::string folder_;
  std::uint64_t capacity_;
};

}  // namespace fumo
