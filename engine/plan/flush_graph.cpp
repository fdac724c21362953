#include "engine/plan/flush_graph.hpp"

#include <cstring>

namespace fumo {
namespace {

// A shape and a corner, then a shape, an offset and strides for each edge.
constexpr std::ptrdiff_t kMostIntegersPerNode = kMaxRank + 1 + 3 * (2 * kMaxRank + 1);

void append(std::int64_t*& next, const Dims& dims) {
  for_each_place(dims, [&](int axis) { next[axis] = dims[axis]; });
  next += dims.size();
}

EdgeForm describe(const Layout& layout, std::int64_t*& next) {
  *next++ = layout.offset;
  if (layout.row_major()) return EdgeForm::Dense;
  for (int axis = 0; axis < layout.shape.size(); ++axis) *next++ = layout.shape[axis] == 1 ? 0 : layout.strides[axis];
  return EdgeForm::Strided;
}

/// `rank` is the reader's.
EdgeForm describe_whole(const Node& reader, const Node& source, int rank, std::int64_t*& next) {
  *next++ = 0;
  if (source.size == reader.size) return EdgeForm::Dense;
  next = std::fill_n(next, rank, 0);
  return EdgeForm::Strided;
}

void describe(const Node& node, FlushNode& described, std::int64_t*& next) {
  static constexpr FlushNode kBlank;
  std::memcpy(&described, &kBlank, sizeof kBlank);  // Assigning would write each field by itself.
  described.dtype = node.dtype;
  if (node.stored()) {
    described.rank = 1;
    *next++ = node.size;
    return;
  }
  const int rank = node.shape.size();
  const NodeKind kind = described.kind = node.kind;
  described.rank = rank;
  append(next, node.shape);
  described.addresses = node.addresses;
  if (kind == NodeKind::Constant) return;
  described.op = node.op;
  described.routine = node.routine;
  described.arity = node.arity;
  described.across = node.across;
  (kind == NodeKind::Update ? *next++ : described.option) = node.option;
  FlushEdge* edge = described.edges.data();
  for (const Edge& operand : node.operands()) {
    const Node* source = operand.source;
    const Layout* layout = operand.own_layout;
    if (source != nullptr) edge->source = source->position;
    edge->rank = static_cast<std::uint8_t>(layout != nullptr ? layout->shape.size() : rank);
    if (kind != NodeKind::Map || source->kind != NodeKind::Constant) {
      if (has_own_shapes(kind)) append(next, layout != nullptr ? layout->shape : node.shape);
      edge->form = layout != nullptr ? describe(*layout, next) : describe_whole(node, *source, rank, next);
    }
    ++edge;
  }
}

}  // namespace

[[gnu::flatten]] void describe(std::span<Node* const> nodes, FlushGraph& graph) {
  // It never shrinks, so nothing is cleared, and one check for room serves a whole node.
  static auto& room = *new std::vector<std::int64_t>(kMostIntegersPerNode);
  std::int64_t* next = room.data();
  const std::int64_t* last_start = next + room.size() - kMostIntegersPerNode;
  graph.nodes.resize(nodes.size());
  FlushNode* described = graph.nodes.data();
  for (const Node* node : nodes) {
    if (next > last_start) [[unlikely]] {
      const auto written = next - room.data();
      room.resize(2 * room.size());
      next = room.data() + written;
      last_start = room.data() + room.size() - kMostIntegersPerNode;
    }
    describe(*node, *described++, next);
  }
  graph.integers.assign(room.data(), next);
}

}  // namespace fumo
