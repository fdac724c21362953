#include "engine/plan/flush_graph.hpp"

namespace fumo {
namespace {

void append(std::vector<std::int64_t>& integers, const Dims& dims) {
  for (const auto value : dims) integers.push_back(value);
}

FlushEdge describe(const Edge& edge, bool own_shape, std::vector<std::int64_t>& integers) {
  const Layout& layout = edge.layout;
  FlushEdge described{edge.source == nullptr ? -1 : edge.source->position,
                      static_cast<std::uint8_t>(layout.shape.size())};
  if (own_shape) append(integers, layout.shape);
  if (edge.source != nullptr && edge.source->kind == NodeKind::Constant && edge.reader->kind == NodeKind::Map) {
    return described;
  }
  integers.push_back(layout.offset);
  described.form = layout.row_major() ? EdgeForm::Dense : EdgeForm::Strided;
  for (int axis = 0; described.form == EdgeForm::Strided && axis < layout.shape.size(); ++axis) {
    integers.push_back(layout.shape[axis] == 1 ? 0 : layout.strides[axis]);
  }
  return described;
}

}  // namespace

void describe(std::span<Node* const> nodes, FlushGraph& graph) {
  graph.nodes.clear();
  graph.integers.clear();
  for (const Node* node : nodes) {
    FlushNode& described = graph.nodes.emplace_back();
    described.kind = node->kind;
    described.dtype = node->dtype;
    if (node->stored()) {
      described.rank = 1;
      graph.integers.push_back(node->size);
      continue;
    }
    described.op = node->op;
    described.routine = node->routine;
    described.arity = node->arity;
    described.across = node->across;
    described.addresses = node->addresses;
    described.rank = node->shape.size();
    append(graph.integers, node->shape);
    if (node->kind == NodeKind::Update) {
      graph.integers.push_back(node->option);
    } else {
      described.option = node->option;
    }
    for (int i = 0; i < node->arity; ++i) {
      described.edges[i] = describe(*node->edges[i], has_own_shapes(node->kind), graph.integers);
    }
  }
}

}  // namespace fumo
