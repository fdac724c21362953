#include "engine/plan/flush_graph.hpp"

namespace fumo {
namespace {

void append(std::vector<std::int64_t>& integers, const Dims& dims) {
  for (const auto value : dims) integers.push_back(value);
}

bool is_uniform(const Edge& edge) {
  return edge.reader->kind == NodeKind::Map && edge.source->kind == NodeKind::Constant;
}

[[gnu::noinline]] FlushEdge describe(const Edge& edge, const Layout& layout, std::vector<std::int64_t>& integers) {
  FlushEdge described{edge.source == nullptr ? -1 : edge.source->position,
                      static_cast<std::uint8_t>(layout.shape.size())};
  if (has_own_shapes(edge.reader->kind)) append(integers, layout.shape);
  if (is_uniform(edge)) return described;
  integers.push_back(layout.offset);
  described.form = layout.row_major() ? EdgeForm::Dense : EdgeForm::Strided;
  for (int axis = 0; described.form == EdgeForm::Strided && axis < layout.shape.size(); ++axis) {
    integers.push_back(layout.shape[axis] == 1 ? 0 : layout.strides[axis]);
  }
  return described;
}

FlushEdge describe(const Edge& edge, std::vector<std::int64_t>& integers) {
  if (edge.own_layout != nullptr) return describe(edge, *edge.own_layout, integers);
  FlushEdge described{edge.source->position, static_cast<std::uint8_t>(edge.reader->shape.size())};
  if (is_uniform(edge)) return described;
  if (edge.source->size != edge.reader->size) return describe(edge, edge.layout(), integers);
  integers.push_back(0);
  described.form = EdgeForm::Dense;
  return described;
}

}  // namespace

[[gnu::flatten]] void describe(std::span<Node* const> nodes, FlushGraph& graph) {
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
      described.edges[i] = describe(node->edges[i], graph.integers);
    }
  }
}

}  // namespace fumo
