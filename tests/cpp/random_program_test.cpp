// For a longer run, set PROGRAMS (seeds), FIRST_SEED, VARIATIONS (of each seed), LARGEST (elements) and TIME_LIMIT
// (seconds, for all tests). The test against the model has one assertion for each program.
#include "tests/cpp/random_program.hpp"

#include <dlfcn.h>
#include <doctest/doctest.h>

#include <chrono>
#include <cstdlib>

#include "engine/memory.hpp"
#include "engine/observer.hpp"
#include "engine/operations.hpp"
#include "tests/cpp/changed_settings.hpp"

namespace fumo::test {
namespace {

std::uint64_t from_environment(const char* name, std::uint64_t usual) {
  const char* text = std::getenv(name);
  return text == nullptr ? usual : std::strtoull(text, nullptr, 10);
}

bool has_time() {
  static const auto end =
      std::chrono::steady_clock::now() + std::chrono::seconds(from_environment("TIME_LIMIT", 1 << 20));
  return std::chrono::steady_clock::now() < end;
}

/// Compiling is most of the time, so a run that compiles everything gets fewer seeds.
template <class Body>
void for_seeds(std::uint64_t interpreted, const Body& body) {
  const bool compiles = runs_on_gpu() || settings().jit == JitChoice::Always;
  const std::uint64_t first = from_environment("FIRST_SEED", 0);
  const std::uint64_t count =
      from_environment("PROGRAMS", compiles ? interpreted / (runs_on_gpu() ? 40 : 4) : interpreted);
  for (std::uint64_t seed = first; seed < first + count && has_time(); ++seed) body(seed);
}

ProgramResult run_with(const ProgramOptions& options, void (*change)(Settings&)) {
  const ChangedSettings restored;
  change(settings());
  return run_random_program(options);
}

/// Runs each step of some programs with a fault at its first chance, then at its second, and so on until it gets
/// through. `arm(n)` lets n chances pass, and `arm(-1)` all. The model shows whether a failed step changed an array.
void check_faults(const std::function<void(int)>& arm, ErrorKind kind, std::string_view cause) {
  int faults = 0;
  const auto attempt = [&](const std::function<void()>& step) {
    for (int chances = 0;; ++chances, ++faults) {
      arm(chances);
      try {
        step();
        return arm(-1);
      } catch (const Error& error) {
        arm(-1);
        const bool named = error.kind() == kind && std::string_view(error.what()).contains(cause);
        REQUIRE_MESSAGE(named, error.what());
      }
    }
  };
  for_seeds(120, [&](std::uint64_t seed) {
    const ProgramResult result = run_random_program({.seed = seed, .keeps_garbage = seed % 2 == 1, .attempt = attempt});
    REQUIRE_MESSAGE(result.mismatches == 0, "seed ", seed, ":\n", result.trace);
  });
  CHECK(faults > 0);
  if (std::getenv("PROGRAMS") != nullptr) MESSAGE(faults, " faults");
}

/// Calls `fault` before one compile or launch.
struct Saboteur final : Observer {
  explicit Saboteur(void (*given)()) : fault(given) { add_observer(*this); }
  ~Saboteur() override { remove_observer(*this); }

  void begin(const Activity& activity) override {
    if (activity.kind == Activity::Kind::Wait || chances < 0) return;
    if (chances-- == 0) fault();
  }

  void (*fault)();
  int chances = -1;
};

void exhaust_memory() {
  empty_pools();
  settings().memory_limit = 1;
}

}  // namespace

TEST_CASE("a failed compile or launch changes no array") {
  Saboteur saboteur([] { fail(ErrorKind::Backend, "sabotage"); });
  check_faults([&](int chances) { saboteur.chances = chances; }, ErrorKind::Backend, "sabotage");
}

TEST_CASE("a failed allocation changes no array") {
  const ChangedSettings restored;
  Saboteur saboteur(exhaust_memory);
  const auto arm = [&](int chances) {
    settings().memory_limit = 0;
    saboteur.chances = chances - 1;
    if (chances == 0) exhaust_memory();
  };
  check_faults(arm, ErrorKind::Memory, "cannot allocate");
}

TEST_CASE("a failed call of the driver changes no array" * doctest::skip(std::getenv("CUDA_STAND_IN") == nullptr)) {
  REQUIRE(runs_on_gpu());
  void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  const auto fail_after = reinterpret_cast<void (*)(int, int)>(dlsym(driver, "stand_in_fail_after"));
  constexpr int kOutOfMemory = 2;
  constexpr int kInvalidValue = 1;
  check_faults([&](int calls) { fail_after(calls, calls < 0 ? 0 : kInvalidValue); }, ErrorKind::Backend, "INVALID");
  check_faults([&](int calls) { fail_after(calls, calls < 0 ? 0 : kOutOfMemory); }, ErrorKind::Memory, "cannot");
}

TEST_CASE("random programs give what a plain model gives, whatever extents their plans meet") {
  const auto largest = static_cast<std::int64_t>(from_environment("LARGEST", ProgramOptions().largest));
  for_seeds(200, [&](std::uint64_t seed) {
    for (std::uint64_t variation = 0; variation < from_environment("VARIATIONS", 4) && has_time(); ++variation) {
      const ProgramResult result = run_random_program({seed, variation, DType::Int32, variation % 2 == 1, largest});
      REQUIRE_MESSAGE(result.mismatches == 0, "seed ", seed, ", variation ", variation, ":\n", result.trace);
    }
  });
}

TEST_CASE("random programs give the same bits fused, unfused, interpreted and immediate") {
  for_seeds(120, [](std::uint64_t seed) {
    const DType dtype = std::array{DType::SFloat, DType::DFloat, DType::SFloat, DType::SComplex}[seed % 4];
    const ProgramOptions options{seed, seed % 3, dtype, false};
    const ProgramResult usual = run_random_program(options);
    INFO("seed ", seed, ":\n", usual.trace);
    const auto agrees = [&](const ProgramResult& other) { return other.reads == usual.reads; };
    REQUIRE(agrees(run_random_program({seed, options.variation, dtype, true})));
    REQUIRE(agrees(run_with(options, [](Settings& changed) { changed.fusion = false; })));
    REQUIRE(agrees(run_with(options, [](Settings& changed) { changed.jit = JitChoice::Never; })));
    REQUIRE(agrees(run_with(options, [](Settings& changed) {
      changed.jit = JitChoice::Auto;
      changed.host_limit = 30000;
    })));
  });
}

}  // namespace fumo::test
