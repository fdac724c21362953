#include "kernel_cache/manifest_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "engine/log.hpp"

namespace fumo {
namespace {

// A program that never repeats a graph would otherwise fill the disk.
constexpr std::size_t kMaxRecordedGraphs = 50'000;

/// Opened anew for each write, because forked workers would share the lock of an inherited descriptor.
class LockedFile {
 public:
  LockedFile(const std::string& path, int flags)
      : descriptor_(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | flags, 0666)) {
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), path);
    while (flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) {
    }
  }
  ~LockedFile() { close(descriptor_); }
  LockedFile(const LockedFile&) = delete;
  LockedFile& operator=(const LockedFile&) = delete;

  [[nodiscard]] off_t size() const { return lseek(descriptor_, 0, SEEK_END); }

  /// All of the text, or none.
  void append(std::string_view text) const {
    const off_t before = size();
    while (!text.empty()) {
      const ssize_t written = write(descriptor_, text.data(), text.size());
      if (written < 0) {
        const int cause = errno;
        [[maybe_unused]] const int undone = ftruncate(descriptor_, before);
        throw std::system_error(cause, std::generic_category(), "cannot write");
      }
      text.remove_prefix(written);
    }
  }

 private:
  int descriptor_;
};

}  // namespace

ManifestFile::ManifestFile(const std::string& path) {
  try {
    // The program may change its folder.
    path_ = std::filesystem::absolute(path);
    const LockedFile file(path_, O_CREAT);
    if (file.size() == 0) file.append(kManifestHeader);
    std::ostringstream text;
    text << std::ifstream(path_).rdbuf();
    for (const RecordedGraph& recorded : parse_manifest(text.view(), path)) {
      known_.insert(std::hash<std::string>()(to_text(recorded)));
    }
  } catch (const std::runtime_error& fault) {
    fail(ErrorKind::Argument, std::format("FUMO_RECORD must name a manifest that can be written: {}", fault.what()));
  }
}

void ManifestFile::add(const RecordedGraph& recorded) {
  if (stopped_) return;
  const std::string text = to_text(recorded);
  if (!known_.insert(std::hash<std::string>()(text)).second) return;
  try {
    if (known_.size() > kMaxRecordedGraphs) throw std::runtime_error("it has grown too large");
    LockedFile(path_, 0).append(text);
  } catch (const std::runtime_error& fault) {
    stopped_ = true;
    log(LogLevel::Warn, "no more is recorded in {}: {}", path_, fault.what());
  }
}

}  // namespace fumo
