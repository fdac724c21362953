// Where each node of a flush graph has its integers, for code that prints, checks or edits a graph.
#pragma once

#include "engine/plan/flush_graph.hpp"

namespace fumo {

/// Each span is of `FlushGraph::integers`, and is empty where the graph lists nothing.
struct EdgeFields {
  Span shape, offset, strides;
};

struct NodeFields {
  Span all, shape, corner;
  std::array<EdgeFields, 3> edges;
};

std::vector<NodeFields> fields_of(const FlushGraph& graph);

Dims dims_in(const FlushGraph& graph, Span span);
Layout edge_layout(const FlushGraph& graph, const FlushNode& node, const NodeFields& fields, int edge);

/// In the order of `NodeKind`. Manifests hold these names, so none may change.
inline constexpr std::array<std::string_view, 9> kNodeKindNames{"stored", "constant", "iota", "map", "reduce",
                                                                "take",   "update",   "put",  "call"};

}  // namespace fumo
