// Temporary folders and child processes, for tests of what outlives or damages a process.
#pragma once

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <string>

namespace fumo::test {

class TemporaryFolder {
 public:
  TemporaryFolder() { REQUIRE(mkdtemp(path_.data()) != nullptr); }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::permissions(path_, std::filesystem::perms::owner_all, ignored);
    std::filesystem::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "fumo-test-XXXXXX";
};

/// The child exits with 0 if `body` returns true.
template <class Body>
pid_t start_child(const Body& body) {
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child != 0) return child;
  try {
    _exit(body() ? 0 : 1);
  } catch (...) {
    _exit(2);
  }
}

inline int wait_status(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

template <class Body>
bool holds_in_child(const Body& body) {
  return wait_status(start_child(body)) == 0;
}

}  // namespace fumo::test
