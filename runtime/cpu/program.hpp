// A lowered kernel as lists of loop calls, each over one block of points.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/kernel.hpp"
#include "runtime/cpu/loops.hpp"

namespace fumo::cpu {

/// Enough to hide the cost of a call, and few enough that a kernel's values stay in the first-level cache.
inline constexpr int kBlockPoints = 512;
/// The padding keeps slots from falling into the same cache sets.
inline constexpr int kSlotBytes = 8 * kBlockPoints + 64;

/// Room for one value at each point of a block.
struct alignas(64) Slot {
  Slot() {}                         // NOLINT(modernize-use-equals-default): a vector of these is not to be zeroed
  unsigned char bytes[kSlotBytes];  // NOLINT(modernize-avoid-c-arrays)
};

/// Where a value is for the current block.
struct Held {
  const void* data = nullptr;
  bool repeated = true;
};

struct Step {
  Instr instr;  ///< An absent operand names an extra value, which stays a default `Held`.
  std::int32_t id = 0;
  std::int32_t slot = 0;
  const Variants* loops = nullptr;  ///< For a primitive, or a Reduce's combination.
  std::uint8_t operand_bits = 0;    ///< One for each operand that is there.
};

/// Runs a primitive. Where all of its operands are repeated, so is its result.
inline Held compute(const Step& step, const Held* values, void* out, std::int64_t count) {
  const Held& a = values[step.instr.in[0]];
  const Held& b = values[step.instr.in[1]];
  const Held& c = values[step.instr.in[2]];
  const int repeated = (int{a.repeated} | int{b.repeated} << 1 | int{c.repeated} << 2) & step.operand_bits;
  const bool all = repeated == step.operand_bits;
  step.loops->with_repeated[all ? 0 : repeated](out, a.data, b.data, c.data, all ? 1 : count);
  return {out, all};
}

/// Row kernels compute a value again in each pass that needs it, so no row is ever stored.
struct Program {
  struct Pass {
    std::vector<Step> before;  ///< Constant along the reduced axes.
    std::vector<Step> body;    ///< For each block of reduced points.
    std::vector<Step> reduces;
  };

  Program(const Kernel& lowered, Loops loops);

  std::vector<Step> once;  ///< Constant along every axis.
  std::vector<Pass> passes;
  std::vector<Step> last;  ///< After every pass. A map has only this.
  int value_count = 0;
  int slot_count = 0;
};

}  // namespace fumo::cpu
