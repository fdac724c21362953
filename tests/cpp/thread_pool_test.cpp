#include "runtime/cpu/thread_pool.hpp"

#include <doctest/doctest.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <latch>
#include <thread>
#include <vector>

#include "runtime/cpu/cores.hpp"
#include "runtime/cpu/stack.hpp"
#include "tests/cpp/changed_settings.hpp"
#include "tests/cpp/processes.hpp"

using namespace fumo;

namespace {

/// Returns only if `threads` threads are inside the work at once.
template <class Work>
void on_every_thread(int threads, const Work& work) {
  std::latch all(threads);
  parallel_for(threads, 1, [&](std::int64_t, std::int64_t) {
    all.arrive_and_wait();
    work();
  });
}

}  // namespace

TEST_CASE("the pool covers a range once, in pieces of at least the grain") {
  const test::ChangedSettings changed;
  for (const int threads : {1, 5, 2}) {
    settings().threads = threads;
    for (const auto& [count, grain] : {std::pair{0, 1}, {1, 1}, {7, 3}, {100, 0}, {1000, 7}, {50, 100}}) {
      std::vector<std::atomic<int>> visits(count);
      std::atomic<int> short_pieces = 0;
      parallel_for(count, grain, [&](std::int64_t begin, std::int64_t end) {
        if (end - begin < grain && end != count) ++short_pieces;
        for (auto i = begin; i < end; ++i) ++visits[i];
      });
      CHECK(std::count(visits.begin(), visits.end(), 1) == count);
      CHECK(short_pieces == 0);
    }
  }
}

TEST_CASE("the pool passes on an exception, and goes on working") {
  const test::ChangedSettings changed;
  settings().threads = 3;
  CHECK_THROWS_WITH(on_every_thread(3, [] { throw std::runtime_error("no"); }), "no");
  std::atomic<int> strays = 0;
  on_every_thread(3, [&] {
    const auto outer = std::this_thread::get_id();
    parallel_for(100, 1, [&](std::int64_t, std::int64_t) { strays += std::this_thread::get_id() == outer ? 0 : 1; });
  });
  CHECK(strays == 0);
}

TEST_CASE("workers take no signals, and start again in a forked child") {
  const test::ChangedSettings changed;
  settings().threads = 3;
  const auto deaf_threads = [] {
    std::atomic<int> deaf = 0;
    on_every_thread(3, [&] {
      sigset_t blocked;
      pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
      deaf += sigismember(&blocked, SIGINT);
    });
    return deaf.load();
  };
  CHECK(deaf_threads() == 2);
  CHECK(test::holds_in_child([&] { return deaf_threads() == 2; }));
}

TEST_CASE("the tightest quota of a control group and its ancestors limits the cores") {
  const test::TemporaryFolder folder;
  const std::string& root = folder.path();
  const auto write = [&](const std::string& name, const char* text) {
    std::filesystem::create_directories(std::filesystem::path(root + name).parent_path());
    std::ofstream(root + name) << text;
  };
  const auto cores = [&](const char* membership) {
    write("/membership", membership);
    return cpu::cgroup_cores(root + "/membership", root).value_or(0);
  };
  write("/a/b/cpu.max", "max 100000\n");
  CHECK(cores("0::/a/b\n") == 0);
  write("/a/cpu.max", "250000 100000\n");
  CHECK(cores("0::/a/b\n") == 3);
  write("/cpu/cpu.cfs_period_us", "100000\n");
  write("/cpu/cpu.cfs_quota_us", "-1\n");
  CHECK(cores("4:cpu,cpuacct:/absent\n") == 0);
  write("/cpu/cpu.cfs_quota_us", "50000\n");
  CHECK(cores("5:cpuset:/\n4:cpu,cpuacct:/absent\n") == 1);
  CHECK(cores("5:cpuset:/\n") == 0);
}

TEST_CASE("work that is started on a small stack moves to a large one") {
  static std::string outcome;
  const auto fiber_body = [] {
    try {
      cpu::with_stack_room(1 << 20, [] {
        const std::array<char, 512 << 10> large{'o', 'k'};
        cpu::with_stack_room(1 << 20, [&] { throw std::runtime_error(large.data()); });
      });
    } catch (const std::runtime_error& error) {
      outcome = error.what();
    }
  };
  // The fiber's stack is the top of this, so overflowing it would overwrite the rest.
  std::vector<char> memory(1 << 20, 'x');
  constexpr std::size_t kStackBytes = 64 << 10;
  ucontext_t caller;
  ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack = {.ss_sp = &memory[memory.size() - kStackBytes], .ss_flags = 0, .ss_size = kStackBytes};
  fiber.uc_link = &caller;
  makecontext(&fiber, fiber_body, 0);
  swapcontext(&caller, &fiber);
  CHECK(outcome == "ok");
  CHECK(std::all_of(memory.begin(), memory.end() - kStackBytes, [](char byte) { return byte == 'x'; }));
}
