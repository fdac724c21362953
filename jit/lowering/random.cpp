// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011).
#include "jit/lowering/definitions.hpp"

namespace fumo::jit::lowering {
namespace {

constexpr int kRounds = 10;
constexpr double kMultiplier0 = 0xD2511F53;
constexpr double kMultiplier1 = 0xCD9E8D57;
constexpr double kKeyStep0 = 0x9E3779B9;
constexpr double kKeyStep1 = 0xBB67AE85;

/// Words stay in the low halves of 64-bit values, so that vector code never has to pack or widen them.
Value low_word(Value value) { return value & 0xFFFFFFFF; }

}  // namespace

/// The counter is the first two words of the block, and the result is the first two of the output.
Value random_bits(Value counter, Value key) {
  if (counter.type != DType::UInt64) undefined(Op::RandomBits, counter.type);
  std::array words{counter, counter >> 32, counter.like(0), counter.like(0)};
  std::array keys{key, key >> 32};
  for (int round = 0; round < kRounds; ++round) {
    const Value first = low_word(words[0]) * kMultiplier0;
    const Value second = low_word(words[2]) * kMultiplier1;
    words = {(second >> 32) ^ words[1] ^ keys[0], second, (first >> 32) ^ words[3] ^ keys[1], first};
    keys = {keys[0] + kKeyStep0, keys[1] + kKeyStep1};
  }
  return low_word(words[0]) | (words[1] << 32);
}

}  // namespace fumo::jit::lowering
