// What one flush needs, as plain data with no addresses or scalar values. It is all that the planner sees.
#pragma once

#include <span>
#include <vector>

#include "engine/graph/node.hpp"

namespace fumo {

/// How an edge's layout is written down.
enum class EdgeForm : std::uint8_t {
  Uniform,  ///< A Constant source: no offset or strides.
  Dense,    ///< An offset, with row-major strides.
  Strided,  ///< An offset, then a stride for each axis.
};

struct FlushEdge {
  std::int32_t source = -1;
  std::uint8_t rank = 0;
  EdgeForm form = EdgeForm::Uniform;
  std::uint16_t unused = 0;
};

/// It has no padding, so that graphs hash and compare as bytes.
struct FlushNode {
  NodeKind kind = NodeKind::Stored;
  DType dtype = DType::Bit;
  Op op = Op::Copy;
  Routine routine = Routine::MatMul;
  std::uint8_t arity = 0;
  bool across = false;
  bool addresses = false;
  bool output = false;
  std::int64_t option = 0;
  std::int64_t rank = 0;
  std::array<FlushEdge, 3> edges{};
};
static_assert(std::has_unique_object_representations_v<FlushNode>);

struct FlushGraph {
  /// Sources come before their readers.
  std::vector<FlushNode> nodes;
  /// For each node: its shape (a stored one's is its size), an Update's corner, then for each edge its shape (if
  /// `has_own_shapes`) and what its form lists.
  std::vector<std::int64_t> integers;
};

/// Whether a node's edges may differ from it in shape.
constexpr bool has_own_shapes(NodeKind kind) { return kind != NodeKind::Map && kind != NodeKind::Iota; }

/// Describes `nodes`, which `walk_recipes` has just listed. None is an output yet.
void describe(std::span<Node* const> nodes, FlushGraph& graph);

}  // namespace fumo
