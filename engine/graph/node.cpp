#include "engine/graph/node.hpp"

namespace fumo {
namespace {

void link(Edge& edge, Node& source, Span span, std::int64_t elements) {
  edge.source = &source;
  edge.previous = nullptr;
  edge.next = source.readers;
  if (edge.next != nullptr) edge.next->previous = &edge;
  source.readers = &edge;
  ++source.references;
  source.read.include(span);
  source.elements_read = std::min(source.elements_read + elements, kMaxElements);
}

void link(Edge& edge, Node& source) {
  // A gather may read anywhere, but only as many elements as it yields.
  const bool gathers = edge.reader->kind == NodeKind::Take && edge.reader->edges[1] == &edge;
  link(edge, source, edge.layout.span(), gathers ? edge.reader->size : element_count(edge.layout.distinct_shape()));
}

Edge& new_edge(Node& reader, const Dims& shape, const Dims& strides, std::int64_t offset) {
  auto* edge = new Edge(reader, shape, strides, offset);
  return *(reader.edges[reader.arity++] = edge);
}

/// The caller takes over the edge's reference.
Node* unlink(Edge& edge) {
  if (edge.source == nullptr) return nullptr;
  (edge.previous != nullptr ? edge.previous->next : edge.source->readers) = edge.next;
  if (edge.next != nullptr) edge.next->previous = edge.previous;
  return edge.source;
}

/// Frees the node's edges and all that only they kept alive. Unlinked edges form the work list, so that a chain of
/// any depth needs neither stack nor heap.
void drop_edges(Node& node) {
  Edge* list = nullptr;
  const auto push_edges = [&](Node& owner) {
    for (Edge* edge : owner.operands()) {
      unlink(*edge);
      edge->next = std::exchange(list, edge);
    }
    owner.arity = 0;
  };
  push_edges(node);
  while (list != nullptr) {
    Node* source = list->source;
    delete std::exchange(list, list->next);
    if (source != nullptr && --source->references == 0) {
      push_edges(*source);
      delete source;
    }
  }
}

}  // namespace

[[gnu::flatten, gnu::noinline]] void destroy(Node* node) noexcept {
  if (node->arity != 0) drop_edges(*node);
  delete node;
}

NodeRef make_constant(const Number& value, const Dims& shape) {
  NodeRef node = make_node(NodeKind::Constant, value.dtype, shape);
  node->constant = value;
  return node;
}

NodeRef make_host_node(DType dtype, const Dims& shape) {
  NodeRef node = make_node(NodeKind::Stored, dtype, shape);
  node->host = Buffer(Place::Host, node->bytes());
  return node;
}

void add_edge(Node& reader, Node* source, const Layout& layout) {
  Edge& edge = new_edge(reader, layout.shape, layout.strides, layout.offset);
  if (source != nullptr) link(edge, *source);
}

[[gnu::flatten]] void add_view_edge(Node& reader, Node& source, const Array& view) {
  Edge& edge = new_edge(reader, reader.shape, reader.shape, view.offset);
  std::int64_t* stride = edge.layout.strides.begin();
  for (int missing = reader.shape.size() - view.rank(); missing > 0; --missing) *stride++ = 0;
  Span span{view.offset, view.offset + 1};
  std::int64_t elements = 1;
  const std::int64_t* step = view.strides.begin();
  for (const std::int64_t extent : view.shape) {
    const std::int64_t reach = (extent - 1) * *step;
    *stride++ = reach == 0 ? 0 : *step;
    ++step;
    span.stretch(reach);
    elements *= reach == 0 ? 1 : extent;
  }
  link(edge, source, span, elements);
}

[[gnu::flatten]] void add_number_edge(Node& reader, const Number& value) {
  const NodeRef source = make_constant(value, {});
  Edge& edge = new_edge(reader, reader.shape, reader.shape, 0);
  edge.layout.strides.fill(0);
  link(edge, *source, {0, 1}, 1);
}

void move_edge(Edge& edge, Node& source, const Layout& layout) {
  edge.layout = layout;
  Node* old = unlink(edge);
  link(edge, source);
  release(old);
}

void become_stored(Node& node, Place place, Buffer buffer) noexcept {
  (place == Place::Host ? node.host : node.device) = std::move(buffer);
  node.kind = NodeKind::Stored;
  node.depth = 0;
  drop_edges(node);
}

void walk_recipes(std::span<Node* const> roots, std::vector<Node*>& order) {
  static std::uint64_t walks = 0;
  const std::uint64_t walk = ++walks;
  static auto& stack = *new std::vector<Node*>;
  stack.clear();
  order.clear();
  // While a node is on the stack, its position counts the edges followed.
  const auto visit = [&](Node* node) {
    if (node == nullptr || node->walk == walk) return;
    node->walk = walk;
    node->position = 0;
    stack.push_back(node);
  };
  for (Node* root : roots) {
    visit(root);
    while (!stack.empty()) {
      Node* node = stack.back();
      if (node->position < node->arity) {
        visit(node->edges[node->position++]->source);
        continue;
      }
      stack.pop_back();
      node->position = static_cast<std::int32_t>(order.size());
      order.push_back(node);
    }
  }
}

}  // namespace fumo
