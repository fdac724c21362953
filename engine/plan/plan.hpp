// A plan: the launches of a flush, with everything that may vary between flushes left open.
#pragma once

#include "engine/backend.hpp"
#include "engine/plan/flush_graph.hpp"
#include "engine/plan/traced.hpp"

namespace fumo {

/// Where a launch gets one argument. A slot is a node's place in the flush graph, or a later number for a temporary.
struct ArgumentSource {
  enum class Kind : std::uint8_t { Integer, Address, Scalar, ImaginaryPart };
  Kind kind = Kind::Integer;
  int slot = 0;
  Resolved integer;
  auto operator<=>(const ArgumentSource&) const = default;
};

struct TensorSource {
  int slot;
  DType dtype;
  Resolved offset;
  std::vector<Resolved> shape, strides;

  /// `buffer` is the slot's, and `steps` are the values of the plan's tape.
  [[nodiscard]] Tensor at(char* buffer, std::span<const std::int64_t> steps) const;
};

struct Allocation {
  int slot;
  Resolved bytes;
  /// The slot whose elements it starts with, if not negative. With `takes_over` it is given that slot's buffer.
  int base = -1;
  bool takes_over = false;
};

/// A node that a step computes.
struct Member {
  int node;
  /// If it goes to memory: why the steps that read it do not compute it themselves.
  const char* cut = nullptr;
};

struct Step {
  std::vector<Member> members;  ///< In the order of the flush graph.
  std::vector<Allocation> allocations;

  /// A kernel, or else a library call whose last tensor is its output.
  std::shared_ptr<const Kernel> kernel;
  std::vector<ArgumentSource> arguments;
  Routine routine = Routine::MatMul;
  std::int64_t option = 0;
  std::vector<TensorSource> tensors;

  /// Temporaries that no later step reads.
  std::vector<int> releases;
  /// How many of the plan's results are complete after this step.
  std::size_t results_done = 0;
};

struct Plan {
  Tape tape;
  std::vector<Step> steps;
  int slots = 0;
  /// The nodes that are stored when the flush ends: its outputs, and results too dear to compute again.
  std::vector<int> results;
};

/// A pure function. The plan is right for any graph that has the same nodes, the same integers where they are not
/// `varying`, and whose integers `tape` accepts.
std::unique_ptr<Plan> make_plan(const FlushGraph& graph, const std::vector<bool>& varying, Target target, bool fuse);

}  // namespace fumo
