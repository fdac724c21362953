// Runs a lowered kernel without compiling it, with the bits that compiled code gives.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/kernel.hpp"
#include "runtime/cpu/program.hpp"
#include "runtime/cpu/tiling.hpp"

namespace fumo::cpu {

/// One launch, laid out in blocks. It borrows what it is given.
///
/// A block holds either outer points at one reduced point, or reduced points at one outer point. So the other kind
/// of value is always a single repeated element.
class Interpreter {
 public:
  Interpreter(const Kernel& lowered, const Program& program, Loops loops, Arguments arguments);
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;

  /// The outer points, in row-major order.
  [[nodiscard]] std::int64_t task_count() const { return outer_points_; }
  /// How many tasks fill a block.
  [[nodiscard]] std::int64_t tile() const { return outer_.box_points(); }
  /// Any split of the tasks, on any threads, gives the same bits.
  void run(std::int64_t begin, std::int64_t end) const;

 private:
  class Run;

  [[nodiscard]] const std::int64_t* strides_of(std::size_t access) const { return &strides_[access * extents_.size()]; }
  [[nodiscard]] double cost_per_point(const Tiling& tiling) const;
  [[nodiscard]] Tiling outer_tiling(std::int64_t limit) const;
  [[nodiscard]] Tiling reduced_tiling(std::int64_t limit) const;

  const Kernel& kernel_;
  const Program& program_;
  Loops loops_;
  Arguments arguments_;
  Dims extents_;
  std::vector<std::int64_t> strides_;  ///< For each access, for each axis.
  std::int64_t outer_points_, reduced_points_;
  bool outer_blocks_;
  Tiling outer_, reduced_;
  std::vector<Pattern> patterns_;  ///< For each access.
};

}  // namespace fumo::cpu
