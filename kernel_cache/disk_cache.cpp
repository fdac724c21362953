// An entry is one file, named by its key's digest. It holds that digest, the code, a line of label, and a checksum
// of all three. It is written under a temporary name and renamed, so there are no locks, and a crash can leave only
// an entry that fails its checksum.
#include "kernel_cache/disk_cache.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <ctime>
#include <memory>
#include <random>
#include <sstream>
#include <system_error>
#include <vector>

#include "engine/error.hpp"
#include "engine/log.hpp"

namespace fumo {
namespace {

// It changes with the format, so that versions of Fumo can share a folder.
constexpr std::string_view kExtension = ".fumo2";
constexpr std::size_t kNameLength = 32;
constexpr std::size_t kDigestBytes = sizeof(XXH128_hash_t);
// Far more than any kernel, and little enough to read.
constexpr off_t kLargestEntry = 256 << 20;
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
    throw std::runtime_error("it is not trusted, because other users can write to it");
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
  struct stat status_{};
};

XXH128_hash_t digest(std::string_view bytes) { return XXH3_128bits(bytes.data(), bytes.size()); }

std::string entry_name(XXH128_hash_t key) { return std::format("{:016x}{:016x}{}", key.high64, key.low64, kExtension); }

/// Also true of another version's entry and of a temporary file, so that those are trimmed in their turn.
bool is_entry_name(std::string_view name) {
  static const std::string entry = [] {
    std::string digits;
    for (std::size_t i = 0; i < kNameLength; ++i) digits += "[0-9a-f]";
    return digits + ".fumo[0-9]";
  }();
  const auto matches = [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), std::string(name).c_str(), 0) == 0;
  };
  return matches(entry) || matches(entry + ".????????.tmp");
}

struct Contents {
  std::string code, label;
};

std::string entry_bytes(XXH128_hash_t key, std::string_view code, std::string_view label) {
  std::string bytes(reinterpret_cast<const char*>(&key), kDigestBytes);
  bytes.append(code).append("\n").append(label.substr(0, label.find('\n')));
  const auto checksum = digest(bytes);
  return bytes.append(reinterpret_cast<const char*>(&checksum), kDigestBytes);
}

Contents contents_of(const std::string& bytes, const std::string& name) {
  if (bytes.size() > 2 * kDigestBytes) {
    XXH128_hash_t key;
    std::memcpy(&key, bytes.data(), kDigestBytes);
    const auto body = std::string_view(bytes).substr(kDigestBytes, bytes.size() - 2 * kDigestBytes);
    const auto split = body.rfind('\n');
    Contents contents{std::string(body.substr(0, split)), std::string(body.substr(split + 1))};
    if (entry_name(key) == name && entry_bytes(key, contents.code, contents.label) == bytes) return contents;
  }
  throw std::runtime_error("it is damaged");
}

enum class Purpose : std::uint8_t { Look, Use };

Contents read_entry(const std::string& path, const std::string& name, Purpose purpose) {
  const TrustedFile folder(AT_FDCWD, path, O_RDONLY | O_DIRECTORY);
  // Without O_NONBLOCK, a pipe in the entry's place would hang.
  const TrustedFile entry(folder.descriptor(), name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  if (entry.status().st_size > kLargestEntry) throw std::runtime_error("it is too large");
  Contents contents = contents_of(entry.read_all(), name);
  if (purpose == Purpose::Use && std::time(nullptr) - entry.status().st_mtime > kRefreshSeconds) {
    futimens(entry.descriptor(), nullptr);
  }
  return contents;
}

/// A failure shows when the folder is opened.
void make_private_folders(const std::string& path) {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    mkdir(path.substr(0, end).c_str(), S_IRWXU);
  }
}

void publish(int folder, const std::string& name, std::string_view bytes) {
  const auto temporary = std::format("{}.{:08x}.tmp", name, std::random_device()());
  try {
    TrustedFile(folder, temporary, O_WRONLY | O_CREAT | O_EXCL).write_all(bytes);
    checked(renameat(folder, temporary.c_str(), folder, name.c_str()), "cannot rename");
  } catch (...) {
    unlinkat(folder, temporary.c_str(), 0);
    throw;
  }
}

/// Most recently used first.
std::vector<CacheEntry> list_entries(const std::string& folder) {
  const auto close_listing = [](DIR* listing) { closedir(listing); };
  const std::unique_ptr<DIR, decltype(close_listing)> listing(opendir(folder.c_str()), close_listing);
  if (!listing && errno == ENOENT) return {};
  checked(listing ? 0 : -1, "cannot list");
  std::vector<CacheEntry> entries;
  while (const auto* item = readdir(listing.get())) {
    struct stat status{};
    if (is_entry_name(item->d_name) && fstatat(dirfd(listing.get()), item->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        !S_ISDIR(status.st_mode)) {
      entries.push_back({item->d_name, static_cast<std::uint64_t>(status.st_size), status.st_mtime,
                         !std::string_view(item->d_name).ends_with(kExtension)});
    }
  }
  std::ranges::sort(entries, std::greater{}, &CacheEntry::used);
  return entries;
}

template <class Work>
auto naming_folder(const std::string& folder, const Work& work) {
  try {
    return work();
  } catch (const std::runtime_error& fault) {
    fail(ErrorKind::Runtime, std::format("cache folder {}: {}", folder, fault.what()));
  }
}

/// The key's digest draws lots, weighted by size, so that processes need share no count of what they wrote.
bool is_time_to_trim(XXH128_hash_t key, std::uint64_t bytes, std::uint64_t capacity) {
  return key.low64 % (capacity / kTrimsPerFill + 1) < bytes;
}

}  // namespace

DiskCache::DiskCache(std::string folder, std::uint64_t capacity, std::vector<std::string> read_only_folders)
    : folder_(std::move(folder)), capacity_(capacity), read_only_folders_(std::move(read_only_folders)) {}

DiskCache DiskCache::configured() {
  const Settings& current = settings();
  if (!current.cache) return DiskCache("");
  std::vector<std::string> others;
  std::istringstream list(current.cache_read_dirs);
  for (std::string folder; std::getline(list, folder, ':');) others.push_back(folder);
  return DiskCache(current.cache_dir, current.cache_size, others);
}

std::optional<std::string> DiskCache::load(std::string_view key) const noexcept {
  const auto load_from = [&](const std::string& folder, Purpose purpose) -> std::optional<std::string> {
    try {
      if (!folder.empty()) return read_entry(folder, entry_name(digest(key)), purpose).code;
    } catch (const std::exception& fault) {
      // A damaged entry stays until `store` replaces it: removing it could remove another process's repair.
      log(LogLevel::Trace, "disk cache {}: miss: {}", folder, fault.what());
    }
    return std::nullopt;
  };
  for (const std::string& folder : read_only_folders_) {
    if (auto code = load_from(folder, Purpose::Look)) return code;
  }
  return load_from(folder_, Purpose::Use);
}

void DiskCache::store(std::string_view key, std::string_view code, std::string_view label) const noexcept {
  if (folder_.empty()) return;
  try {
    const auto id = digest(key);
    const auto bytes = entry_bytes(id, code, label);
    const auto room = static_cast<std::uint64_t>(static_cast<double>(capacity_) * kKeptShare);
    if (bytes.size() > room) return;
    make_private_folders(folder_);
    const TrustedFile folder(AT_FDCWD, folder_, O_RDONLY | O_DIRECTORY);
    if (is_time_to_trim(id, bytes.size(), capacity_)) trim(room - bytes.size());
    publish(folder.descriptor(), entry_name(id), bytes);
  } catch (const std::exception& fault) {
    log(LogLevel::Info, "disk cache {}: a kernel was not stored: {}", folder_, fault.what());
  }
}

void DiskCache::require_writable() const {
  if (folder_.empty())
    fail(ErrorKind::Runtime, "there is no cache folder; set FUMO_CACHE_DIR, and leave FUMO_CACHE on");
  naming_folder(folder_, [&] {
    make_private_folders(folder_);
    const TrustedFile folder(AT_FDCWD, folder_, O_RDONLY | O_DIRECTORY);
    const std::string name = entry_name(digest(""));
    publish(folder.descriptor(), name, "trial");
    unlinkat(folder.descriptor(), name.c_str(), 0);
  });
}

std::vector<CacheEntry> DiskCache::entries() const {
  return naming_folder(folder_, [&] { return list_entries(folder_); });
}

std::string DiskCache::label_of(const CacheEntry& entry) const {
  if (entry.foreign) throw std::runtime_error("it is unfinished, or another version's");
  return read_entry(folder_, entry.name, Purpose::Look).label;
}

void DiskCache::trim(std::uint64_t room) const {
  std::uint64_t total = 0;
  for (const CacheEntry& entry : entries()) {
    total += entry.bytes;
    if (total > room) unlink((folder_ + '/' + entry.name).c_str());
  }
}

}  // namespace fumo
