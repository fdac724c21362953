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
  const bool gathers = edge.reader->kind == NodeKind::Take && &edge.reader->edges[1] == &edge;
  const Layout& layout = *edge.own_layout;
  link(edge, source, layout.span(), gathers ? edge.reader->size : element_count(layout.distinct_shape()));
}

Edge& new_edge(Node& reader, PooledLayout* layout) {
  Edge& edge = reader.edges[reader.arity++];
  edge.source = nullptr;
  edge.reader = &reader;
  edge.own_layout = layout;
  return edge;
}

/// Whether `view`, which broadcasts to the reader's shape, is all of `source` in order and needs no stretching.
bool is_read_whole(const Node& reader, const Node& source, const Array& view) {
  const std::int64_t* extents = view.shape.begin();
  const std::int64_t* strides = view.strides.begin();
  std::int64_t size = 1;
  for (int axis = view.rank() - 1; axis >= 0; size *= extents[axis--]) {
    if (strides[axis] != size) return false;
  }
  return size == source.size && size == reader.size;
}

[[gnu::noinline]] void add_strided_edge(Node& reader, Node& source, const Array& view) {
  Edge& edge = new_edge(reader, new PooledLayout{{reader.shape, reader.shape, view.offset}, {}});
  std::int64_t* stride = edge.own_layout->strides.begin();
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

/// The caller takes over the edge's reference.
Node* unlink(Edge& edge) {
  if (edge.source == nullptr) return nullptr;
  (edge.previous != nullptr ? edge.previous->next : edge.source->readers) = edge.next;
  if (edge.next != nullptr) edge.next->previous = edge.previous;
  return edge.source;
}

/// Frees the node's edges and all that only they kept alive. Dead nodes form the work list, so that a chain of any
/// depth needs neither stack nor heap.
void drop_edges(Node& node) {
  Node* dead = nullptr;
  const auto let_go = [&](Node& owner) {
    for (Edge& edge : std::span(owner.edges.data(), std::exchange(owner.arity, 0))) {
      delete edge.own_layout;
      Node* source = unlink(edge);
      if (source != nullptr && --source->references == 0) source->next_to_free = std::exchange(dead, source);
    }
  };
  let_go(node);
  while (dead != nullptr) {
    Node* next = std::exchange(dead, dead->next_to_free);
    let_go(*next);
    delete next;
  }
}

}  // namespace

Layout Edge::layout() const {
  if (own_layout != nullptr) return *own_layout;
  return source->size == 1 ? Layout{reader->shape, Dims(reader->shape.size()), 0} : Layout::dense(reader->shape);
}

[[gnu::flatten, gnu::noinline]] void destroy(Node* node) noexcept {
  if (node->arity != 0) drop_edges(*node);
  delete node;
}

NodeRef make_constant(const Number& value, const Dims& shape) {
  NodeRef node = make_node(NodeKind::Constant, value.dtype, shape);
  std::construct_at(&node->constant, value);
  return node;
}

NodeRef make_host_node(DType dtype, const Dims& shape) {
  NodeRef node = make_node(NodeKind::Stored, dtype, shape);
  node->host = Buffer(Place::Host, node->bytes());
  return node;
}

void add_edge(Node& reader, Node* source, const Layout& layout) {
  Edge& edge = new_edge(reader, new PooledLayout{layout, {}});
  if (source != nullptr) link(edge, *source);
}

[[gnu::flatten]] void add_view_edge(Node& reader, Node& source, const Array& view) {
  if (!is_read_whole(reader, source, view)) return add_strided_edge(reader, source, view);
  link(new_edge(reader, nullptr), source, {0, source.size}, source.size);
}

[[gnu::flatten]] void add_number_edge(Node& reader, const Number& value) {
  link(new_edge(reader, nullptr), *make_constant(value, {}), {0, 1}, 1);
}

void move_edge(Edge& edge, Node& source, const Layout& layout) {
  delete std::exchange(edge.own_layout, new PooledLayout{layout, {}});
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
  const auto finish = [&](Node* node) {
    node->position = static_cast<std::int32_t>(order.size());
    order.push_back(node);
  };
  // Gives the node if it is new and has edges to follow. Until it is finished, its position counts those followed.
  const auto enter = [&](Node* node) -> Node* {
    if (node == nullptr || node->walk == walk) return nullptr;
    node->walk = walk;
    node->position = 0;
    if (node->arity != 0) return node;
    finish(node);
    return nullptr;
  };
  for (Node* root : roots) {
    for (Node* node = enter(root); node != nullptr;) {
      if (node->position < node->arity) {
        if (Node* source = enter(node->edges[node->position++].source)) stack.push_back(std::exchange(node, source));
        continue;
      }
      finish(node);
      if (stack.empty()) break;
      node = stack.back();
      stack.pop_back();
    }
  }
}

}  // namespace fumo
