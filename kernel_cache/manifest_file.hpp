// A manifest that processes add to as they run. Each graph is written at once, so a killed server loses nothing.
#pragma once

#include <unordered_set>

#include "kernel_cache/manifest.hpp"

namespace fumo {

class ManifestFile {
 public:
  /// Creates the file if need be. Throws if it cannot be written, or holds anything but a manifest.
  explicit ManifestFile(const std::string& path);

  /// Skips a graph that the file is known to have. A failure is a warning, and ends the recording.
  void add(const RecordedGraph& recorded);

 private:
  std::string path_;
  std::unordered_set<std::size_t> known_;
  bool stopped_ = false;
};

}  // namespace fumo
