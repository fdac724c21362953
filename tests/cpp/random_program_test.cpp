// PROGRAMS and FIRST_SEED in the environment make a longer run of these.
#include "tests/cpp/random_program.hpp"

#include <doctest/doctest.h>

#include <cstdlib>

#include "engine/operations.hpp"
#include "tests/cpp/changed_settings.hpp"

namespace fumo::test {
namespace {

std::uint64_t from_environment(const char* name, std::uint64_t usual) {
  const char* text = std::getenv(name);
  return text == nullptr ? usual : std::strtoull(text, nullptr, 10);
}

/// Compiling is most of the time, so a run that compiles everything gets fewer seeds.
template <class Body>
void for_seeds(std::uint64_t interpreted, const Body& body) {
  const bool compiles = runs_on_gpu() || settings().jit == JitChoice::Always;
  const std::uint64_t first = from_environment("FIRST_SEED", 0);
  const std::uint64_t count =
      from_environment("PROGRAMS", compiles ? interpreted / (runs_on_gpu() ? 40 : 4) : interpreted);
  for (std::uint64_t seed = first; seed < first + count; ++seed) body(seed);
}

ProgramResult run_with(const ProgramOptions& options, void (*change)(Settings&)) {
  const ChangedSettings restored;
  change(settings());
  return run_random_program(options);
}

}  // namespace

TEST_CASE("random programs give what a plain model gives, whatever extents their plans meet") {
  for_seeds(200, [](std::uint64_t seed) {
    for (std::uint64_t variation = 0; variation < 4; ++variation) {
      const ProgramResult result = run_random_program({seed, variation, DType::Int32, variation % 2 == 1});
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
