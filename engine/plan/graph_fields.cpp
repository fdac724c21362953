#include "engine/plan/graph_fields.hpp"

namespace fumo {

std::vector<NodeFields> fields_of(const FlushGraph& graph) {
  std::vector<NodeFields> all;
  std::int64_t next = 0;
  const auto take = [&](std::int64_t count) { return Span{std::exchange(next, next + count), next}; };
  for (const FlushNode& node : graph.nodes) {
    NodeFields& fields = all.emplace_back();
    fields.shape = take(node.rank);
    fields.corner = take(node.kind == NodeKind::Update ? 1 : 0);
    for (int i = 0; i < node.arity; ++i) {
      const FlushEdge& edge = node.edges[i];
      fields.edges[i].shape = take(has_own_shapes(node.kind) ? edge.rank : 0);
      fields.edges[i].offset = take(edge.form == EdgeForm::Uniform ? 0 : 1);
      fields.edges[i].strides = take(edge.form == EdgeForm::Strided ? edge.rank : 0);
    }
    fields.all = {fields.shape.begin, next};
  }
  return all;
}

Dims dims_in(const FlushGraph& graph, Span span) {
  Dims dims;
  for (auto at = span.begin; at < span.end; ++at) dims.push_back(graph.integers[at]);
  return dims;
}

Layout edge_layout(const FlushGraph& graph, const FlushNode& node, const NodeFields& fields, int edge) {
  const EdgeFields& own = fields.edges[edge];
  const Dims shape = dims_in(graph, has_own_shapes(node.kind) ? own.shape : fields.shape);
  const EdgeForm form = node.edges[edge].form;
  if (form == EdgeForm::Uniform) return {shape, Dims(shape.size()), 0};
  return {shape, form == EdgeForm::Dense ? row_major_strides(shape) : dims_in(graph, own.strides),
          graph.integers[own.offset.begin]};
}

}  // namespace fumo
