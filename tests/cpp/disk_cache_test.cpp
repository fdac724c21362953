#include "kernel_cache/disk_cache.hpp"

#include <doctest/doctest.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <vector>

#include "tests/cpp/processes.hpp"

namespace fumo::test {
namespace {

namespace fs = std::filesystem;

constexpr uid_t kNobody = 65534;

std::string code_for(int number, std::size_t bytes = 1000) {
  auto code = std::to_string(number) + '\0';
  code.resize(bytes, static_cast<char>(number));
  return code;
}

/// Writes fail past `bytes`, after a signal that goes to `handler`.
void limit_file_size(rlim_t bytes, void (*handler)(int)) {
  const rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, handler);
}

struct CacheFixture {
  TemporaryFolder folder;
  DiskCache cache{folder.path()};

  [[nodiscard]] std::vector<fs::path> files() const { return {fs::directory_iterator(folder.path()), {}}; }

  [[nodiscard]] fs::path only_entry() const {
    cache.store("key", code_for(1));
    REQUIRE(files().size() == 1);
    return files()[0];
  }

  void check_miss_then_repair() const {
    CHECK_FALSE(cache.load("key"));
    cache.store("key", code_for(2));
    CHECK(cache.load("key") == code_for(2));
  }

  void age_files() const {
    for (const auto& file : files()) fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(2));
  }
};

TEST_SUITE_BEGIN("disk cache");

TEST_CASE_FIXTURE(CacheFixture, "code comes back for its own key only") {
  cache.store("one", code_for(1));
  cache.store("empty", "");
  CHECK(DiskCache(folder.path()).load("one") == code_for(1));
  CHECK(cache.load("empty") == "");
  CHECK_FALSE(cache.load("one, for another compiler"));
}

TEST_CASE_FIXTURE(CacheFixture, "the first store makes the folder, and makes it private") {
  const DiskCache nested(folder.path() + "/cache/fumo");
  CHECK_FALSE(nested.load("key"));
  CHECK(files().empty());
  nested.store("key", "code");
  CHECK(nested.load("key") == "code");
  CHECK(fs::status(folder.path() + "/cache/fumo").permissions() == fs::perms::owner_all);
}

TEST_CASE_FIXTURE(CacheFixture, "a missing or unusable folder is a miss") {
  std::ofstream(folder.path() + "/file") << "text";
  for (const auto& path : {std::string(), folder.path() + "/file", folder.path() + "/file/below"}) {
    DiskCache(path).store("key", "code");
    CHECK_FALSE(DiskCache(path).load("key"));
  }
  CHECK(files().size() == 1);
}

TEST_CASE_FIXTURE(CacheFixture, "an entry of the wrong length is a miss") {
  for (const unsigned length : {0U, 1U, 31U, 32U, 500U, 1032U, 1034U}) {
    fs::resize_file(only_entry(), length);
    check_miss_then_repair();
  }
}

TEST_CASE_FIXTURE(CacheFixture, "an altered entry is a miss") {
  for (const int position : {0, 15, 16, 500, 1015, 1016, 1032}) {
    std::fstream file(only_entry());
    const auto byte = file.seekg(position).get();
    file.seekp(position).put(static_cast<char>(byte ^ 1)).flush();
    check_miss_then_repair();
  }
}

TEST_CASE_FIXTURE(CacheFixture, "something else in an entry's place is a miss") {
  const auto entry = only_entry();
  fs::remove(entry);
  SUBCASE("another key's entry") {
    cache.store("other", code_for(3));
    fs::rename(files()[0], entry);
  }
  SUBCASE("a pipe") { REQUIRE(mkfifo(entry.c_str(), 0600) == 0); }
  SUBCASE("a link") { fs::create_symlink(entry, entry); }
  check_miss_then_repair();
}

TEST_CASE_FIXTURE(CacheFixture, "what others can write is not trusted") {
  const auto entry = only_entry();
  for (const auto permission : {fs::perms::group_write, fs::perms::others_write}) {
    fs::permissions(folder.path(), permission, fs::perm_options::add);
    CHECK_FALSE(cache.load("key"));
    cache.store("new", "code");
    CHECK(files().size() == 1);
    fs::permissions(folder.path(), permission, fs::perm_options::remove);

    fs::permissions(entry, permission, fs::perm_options::add);
    check_miss_then_repair();
  }
}

TEST_CASE_FIXTURE(CacheFixture, "another user's folder is not trusted" * doctest::skip(geteuid() != 0)) {
  cache.store("key", "code");
  REQUIRE(chown(folder.path().c_str(), kNobody, kNobody) == 0);
  CHECK_FALSE(cache.load("key"));
}

TEST_CASE_FIXTURE(CacheFixture, "a read-only folder still gives hits") {
  chmod(only_entry().c_str(), 0444);
  chmod(folder.path().c_str(), 0555);
  CHECK(holds_in_child([&] {
    // Root can write anywhere.
    if (geteuid() == 0 && setuid(kNobody) != 0) return false;
    cache.store("new", "code");
    return cache.load("key") == code_for(1) && !cache.load("new");
  }));
}

TEST_CASE_FIXTURE(CacheFixture, "a write that runs out of room leaves the old entry and no litter") {
  cache.store("key", code_for(1));
  CHECK(holds_in_child([&] {
    limit_file_size(100, SIG_IGN);
    cache.store("key", code_for(2));
    return cache.load("key") == code_for(1);
  }));
  CHECK(files().size() == 1);
}

TEST_CASE_FIXTURE(CacheFixture, "a process killed in mid-write publishes nothing") {
  const int status = wait_status(start_child([&] {
    limit_file_size(100, [](int) { raise(SIGKILL); });
    cache.store("key", code_for(1));
    return true;
  }));
  REQUIRE(WIFSIGNALED(status));
  REQUIRE(files().size() == 1);
  const auto litter = files()[0];
  age_files();
  check_miss_then_repair();

  DiskCache(folder.path(), 2000).store("other", code_for(3));
  CHECK_FALSE(fs::exists(litter));
}

TEST_CASE_FIXTURE(CacheFixture, "sixteen processes can fill one folder") {
  constexpr int kKeys = 40;
  std::vector<pid_t> children(16);
  for (auto& child : children) {
    child = start_child([&] {
      for (int key = 0; key < kKeys; ++key) {
        cache.store(std::to_string(key), code_for(key, 20000));
        if (cache.load(std::to_string(key)) != code_for(key, 20000)) return false;
      }
      return true;
    });
  }
  for (const auto child : children) CHECK(wait_status(child) == 0);
  CHECK(files().size() == kKeys);
}

TEST_CASE_FIXTURE(CacheFixture, "the least recently used entries go, and other files stay") {
  const DiskCache small(folder.path(), 10000);
  std::ofstream(folder.path() + "/notes.txt") << std::string(20000, 'x');
  for (int key = 0; key < 20; ++key) {
    small.store(std::to_string(key), code_for(key));
    age_files();
    CHECK(small.load("0") == code_for(0));
  }
  CHECK_FALSE(small.load("1"));
  CHECK(small.load("19") == code_for(19));
  CHECK(fs::exists(folder.path() + "/notes.txt"));
}

TEST_CASE_FIXTURE(CacheFixture, "many small entries stay under the capacity") {
  constexpr std::uint64_t kCapacity = 300000;
  const DiskCache small(folder.path(), kCapacity);
  for (int key = 0; key < 1000; ++key) small.store(std::to_string(key), code_for(key));
  small.store("too large", code_for(0, kCapacity));
  std::uint64_t total = 0;
  for (const auto& file : files()) total += fs::file_size(file);
  CHECK(total <= kCapacity);
  CHECK(total > kCapacity / 2);
}

TEST_SUITE_END();

}  // namespace
}  // namespace fumo::test
