// Compiled kernels on disk. It may be used from any thread and by many processes at once.
#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fumo {

/// A file of the cache.
struct CacheEntry {
  std::string name;
  std::uint64_t bytes;
  std::time_t used;
  bool foreign;  ///< An unfinished write, or in another version's format.
};

class DiskCache {
 public:
  static constexpr std::uint64_t kDefaultCapacity = std::uint64_t{1} << 30;

  /// With an empty `folder` nothing is written. Nothing on disk is touched before the first use.
  explicit DiskCache(std::string folder, std::uint64_t capacity = kDefaultCapacity,
                     std::vector<std::string> read_only_folders = {});
  /// As the settings have it.
  static DiskCache configured();

  // Here any fault is a miss or a skipped write, never an exception.

  /// `key` is all that the code depends on: source, options, target and compiler version.
  [[nodiscard]] std::optional<std::string> load(std::string_view key) const noexcept;
  /// `label` is for people who list the cache.
  void store(std::string_view key, std::string_view code, std::string_view label = {}) const noexcept;

  // Upkeep of the folder that is written. A fault throws a runtime error.

  /// Makes the folder, and tries a write.
  void require_writable() const;
  /// Most recently used first, with what killed processes and other versions left. Empty with no folder.
  [[nodiscard]] std::vector<CacheEntry> entries() const;
  /// Throws where `load` would refuse the entry.
  [[nodiscard]] std::string label_of(const CacheEntry& entry) const;
  /// Keeps the most recently used entries that fit in `room`.
  void trim(std::uint64_t room) const;

 private:
  std::string folder_;
  std::uint64_t capacity_;
  std::vector<std::string> read_only_folders_;
};

}  // namespace fumo
