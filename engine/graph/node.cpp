#include "engine/graph/node.hpp"

namespace fumo {
namespace {

void link(Edge& edge, Node& source) {
  edge.source = &source;
  edge.previous = nullptr;
  edge.next = source.readers;
  if (edge.next != nullptr) edge.next->previous = &edge;
  source.readers = &edge;
  ++source.references;
  source.read.include(edge.layout.span());
  // A gather may read anywhere, but only as many elements as it yields.
  const bool gathers = edge.reader->kind == NodeKind::Take && edge.reader->edges[1] == &edge;
  const std::int64_t elements = gathers ? edge.reader->size : element_count(edge.layout.distinct_shape());
  source.elements_read = std::min(source.elements_read + elements, kMaxElements);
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

void release(Node* node) noexcept {
  if (--node->references != 0) return;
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
  auto* edge = new Edge;
  reader.edges[reader.arity++] = edge;
  edge->reader = &reader;
  edge->layout = layout;
  if (source != nullptr) link(*edge, *source);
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
