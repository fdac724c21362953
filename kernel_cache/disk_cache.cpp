// An entry is one file, named by its key's digest. It holds that digest, the code, and a checksum of both. It is
// written under a temporary name and renamed, so there are no locks, and a crash can leave only an entry that
// fails its checksum.
#include "kernel_cache/disk_cache.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <ctime>
#include <memory>
#include <random>
#include <system_error>
#include <vector>

#include "engine/log.hpp"

namespace fumo {
namespace {

// It changes with the format, so that versions of Fumo can share a folder.
constexpr std::string_view kExtension = ".fumo1";
constexpr std::size_t kNameLength = 32;
constexpr std::size_t kDigestBytes = sizeof(XXH128_hash_t);
// A hit marks its entry as used at most this often, so that a warm start seldom writes.
constexpr std::time_t kRefreshSeconds = 3600;
// Listing the folder is slow, so it is trimmed about this many times while its capacity is written.
constexpr std::uint64_t kTrimsPerFill = 64;
// The room above this share of the capacity takes what is written between two trims.
constexpr double kKeptShare = 0.8;

template <class Result>
Result checked(Result result, const char* action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), action);
  return result;
}

/// An open file or folder that nobody but this user and root can have written.
class TrustedFile {
 public:
  TrustedFile(int folder, const std::string& name, int flags)
      : descriptor_(checked(openat(folder, name.c_str(), flags | O_CLOEXEC, 0644), "cannot open")) {
    if (fstat(descriptor_, &status_) == 0 && (status_.st_uid == geteuid() || status_.st_uid == 0) &&
        (status_.st_mode & (S_IWGRP | S_IWOTH)) == 0) {
      return;
    }
    close(descriptor_);
    throw std::runtime_error(name + " is not trusted, because other users can write to it");
  }
  ~TrustedFile() { close(descriptor_); }
  TrustedFile(const TrustedFile&) = delete;
  TrustedFile& operator=(const TrustedFile&) = delete;

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] const struct stat& status() const { return status_; }

  [[nodiscard]] std::string read_all() const {
    std::string bytes(static_cast<std::size_t>(status_.st_size), '\0');
    bytes.resize(static_cast<std::size_t>(checked(read(descriptor_, bytes.data(), bytes.size()), "cannot read")));
    return bytes;
  }

  void write_all(std::string_view bytes) const {
    while (!bytes.empty()) {
      const auto written = checked(write(descriptor_, bytes.data(), bytes.size()), "cannot write");
      bytes.remove_prefix(static_cast<std::size_t>(written));
    }
  }

 private:
  int descriptor_;
  struct stat status_ {};
};

XXH128_hash_t digest(std::string_view bytes) { return XXH3_128bits(bytes.data(), bytes.size()); }

std::string entry_name(XXH128_hash_t key) { return fmt::format("{:016x}{:016x}{}", key.high64, key.low64, kExtension); }

/// Also true of a temporary file, so that one left by a killed process is trimmed in its turn.
bool is_entry_name(std::string_view name) {
  return name.find_first_not_of("0123456789abcdef") == kNameLength && name.substr(kNameLength).starts_with(kExtension);
}

std::string entry_bytes(XXH128_hash_t key, std::string_view code) {
  std::string bytes(reinterpret_cast<const char*>(&key), kDigestBytes);
  bytes += code;
  const auto checksum = digest(bytes);
  return bytes.append(reinterpret_cast<const char*>(&checksum), kDigestBytes);
}

std::string code_in(const std::string& bytes, XXH128_hash_t key) {
  if (bytes.size() >= 2 * kDigestBytes) {
    auto code = bytes.substr(kDigestBytes, bytes.size() - 2 * kDigestBytes);
    if (entry_bytes(key, code) == bytes) return code;
  }
  throw std::runtime_error("the entry is damaged");
}

/// A failure shows when the folder is opened.
void make_private_folders(const std::string& path) {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    mkdir(path.substr(0, end).c_str(), S_IRWXU);
  }
}

void publish(int folder, const std::string& name, std::string_view bytes) {
  const auto temporary = fmt::format("{}.{:08x}.tmp", name, std::random_device()());
  try {
    TrustedFile(folder, temporary, O_WRONLY | O_CREAT | O_EXCL).write_all(bytes);
    checked(renameat(folder, temporary.c_str(), folder, name.c_str()), "cannot rename");
  } catch (...) {
    unlinkat(folder, temporary.c_str(), 0);
    throw;
  }
}

struct Listed {
  std::string name;
  std::uint64_t bytes;
  std::time_t used;
};

std::vector<Listed> list_entries(int folder) {
  const auto close_listing = [](DIR* listing) { closedir(listing); };
  const int copy = checked(openat(folder, ".", O_RDONLY | O_CLOEXEC), "cannot list");
  const std::unique_ptr<DIR, decltype(close_listing)> listing(fdopendir(copy), close_listing);
  std::vector<Listed> entries;
  if (!listing) return entries;
  while (const auto* item = readdir(listing.get())) {
    struct stat status {};
    if (is_entry_name(item->d_name) && fstatat(folder, item->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
      entries.push_back({item->d_name, static_cast<std::uint64_t>(status.st_size), status.st_mtime});
    }
  }
  return entries;
}

/// Keeps the most recently used entries that fit in `room`.
void trim(int folder, std::uint64_t room) {
  auto entries = list_entries(folder);
  std::ranges::sort(entries, std::greater{}, &Listed::used);
  std::uint64_t total = 0;
  for (const auto& entry : entries) {
    total += entry.bytes;
    if (total > room) unlinkat(folder, entry.name.c_str(), 0);
  }
}

/// The key's digest draws lots, weighted by size, so that processes need share no count of what they wrote.
bool is_time_to_trim(XXH128_hash_t key, std::uint64_t bytes, std::uint64_t capacity) {
  return key.low64 % (capacity / kTrimsPerFill + 1) < bytes;
}

}  // namespace

DiskCache::DiskCache(std::string folder, std::uint64_t capacity) : folder_(std::move(folder)), capacity_(capacity) {}

std::optional<std::string> DiskCache::load(std::string_view key) const noexcept {
  if (folder_.empty()) return std::nullopt;
  try {
    const auto id = digest(key);
    const TrustedFile folder(AT_FDCWD, folder_, O_RDONLY | O_DIRECTORY);
    // Without O_NONBLOCK, a pipe in the entry's place would hang.
    const TrustedFile entry(folder.descriptor(), entry_name(id), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    if (static_cast<std::uint64_t>(entry.status().st_size) > capacity_) return std::nullopt;
    auto code = code_in(entry.read_all(), id);
    if (std::time(nullptr) - entry.status().st_mtime > kRefreshSeconds) futimens(entry.descriptor(), nullptr);
    return code;
  } catch (const std::exception& fault) {
    // A damaged entry stays until `store` replaces it: removing it could remove another process's repair.
    log(LogLevel::Trace, "disk cache {}: miss: {}", folder_, fault.what());
    return std::nullopt;
  }
}

void DiskCache::store(std::string_view key, std::string_view code) const noexcept {
  if (folder_.empty()) return;
  try {
    const auto id = digest(key);
    const auto bytes = entry_bytes(id, code);
    const auto room = static_cast<std::uint64_t>(static_cast<double>(capacity_) * kKeptShare);
    if (bytes.size() > room) return;
    make_private_folders(folder_);
    const TrustedFile folder(AT_FDCWD, folder_, O_RDONLY | O_DIRECTORY);
    if (is_time_to_trim(id, bytes.size(), capacity_)) trim(folder.descriptor(), room - bytes.size());
    publish(folder.descriptor(), entry_name(id), bytes);
  } catch (const std::exception& fault) {
    log(LogLevel::Info, "disk cache {}: a kernel was not stored: {}", folder_, fault.what());
  }
}

}  // namespace fumo
