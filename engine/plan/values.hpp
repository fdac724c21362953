// A flush graph as the planner works on it: with traced integers, and with long reductions split in stages.
#pragma once

#include "engine/plan/affine.hpp"
#include "engine/plan/flush_graph.hpp"
#include "engine/plan/order.hpp"

namespace fumo {

struct Operand {
  int source = -1;
  Ints shape;
  Affine position;  ///< In the source, from coordinates in `shape`.
  bool dense = false;

  [[nodiscard]] bool uniform() const;
};

struct Value {
  FlushNode node;  ///< Its edges are replaced by `operands`.
  int slot = 0;    ///< Which buffer holds it: its place in the flush graph, or a later number for a stage.
  Ints shape;
  Int size;
  std::vector<Operand> operands;
  Int corner;  ///< Of an Update.

  /// Of a Reduce. With a chunk, the chunks' results lie along a new first axis if the order is `across`, and along
  /// a new last one otherwise.
  BasicOrder<Int> order;
  Int length;
  /// The size of the largest array that it reads, through any maps.
  std::int64_t footprint = 0;
  /// Of a Reduce on a GPU: it reads many rows from memory, so a thread that took a whole one would waste most of each
  /// load.
  bool streams = false;

  [[nodiscard]] bool is(NodeKind kind) const { return node.kind == kind; }
  [[nodiscard]] bool chunked() const { return order.chunk.hint() != 0; }
  [[nodiscard]] bool reduces(std::size_t axis) const { return has_axis(node.option, static_cast<int>(axis)); }
};

/// Extents up to this are always compiled in, even where they vary: there are few of them, and much to gain.
inline constexpr int kShortExtent = 4;

/// `varying` marks the graph's integers that the plan should accept other values of. Sources come first.
std::vector<Value> trace_values(const FlushGraph& graph, const std::vector<bool>& varying, Target target, Tape& tape);

}  // namespace fumo
