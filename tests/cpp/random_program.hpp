// Seeded random programs over the engine's primitives, run beside a plain model of what they mean.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "engine/dtype.hpp"

namespace fumo::test {

struct ProgramOptions {
  /// `seed` chooses the operations. `variation` changes their extents and offsets, so that cached plans are reused.
  std::uint64_t seed = 0;
  std::uint64_t variation = 0;
  DType dtype = DType::Int32;
  /// Whether dropped arrays stay alive to the end, as they do in Ruby until a collection.
  bool keeps_garbage = false;
  std::int64_t largest = 40000;  ///< Elements in an array.
  /// If set, it is given each step to run, and may run one again that has thrown.
  std::function<void(const std::function<void()>&)> attempt{};
};

struct ProgramResult {
  std::vector<std::string> reads;  ///< The bytes of every array that the program read.
  /// For Int32, where no order of operations can matter: the reads that differ from the model's.
  int mismatches = 0;
  std::string trace;
};

ProgramResult run_random_program(const ProgramOptions& options);

}  // namespace fumo::test
