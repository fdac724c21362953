#include "engine/graph/node.hpp"

namespace fumo {
namespace {

void link(Edge& edge, Node& source, Span span, std::int64_t elements) {
  edge.source = &source;
  edge.link = &source.readers;
  edge.next = std::exchange(source.readers, &edge);
  if (edge.next != nullptr) edge.next->link = &edge.next;
  ++source.references;
  source.read.include(span);
  source.elements_read = std::min(source.elements_read + elements, kMaxElements);
}

void link(Edge& edge, Node& source) {
  const Layout& layout = *edge.own_layout;
  const std::int64_t* strides = layout.strides.begin();
  std::int64_t elements = 1;
  for_each_place(layout.shape, [&](int axis) { elements *= strides[axis] == 0 ? 1 : layout.shape[axis]; });
  // A gather may read anywhere, but only as many elements as it yields.
  const Node& reader = edge.reader();
  link(edge, source, layout.span(),
       reader.kind == NodeKind::Take && &reader.edges[1] == &edge ? reader.size : elements);
}

Edge& new_edge(Node& reader, PooledLayout* layout) {
  Edge& edge = reader.edges[reader.arity++];
  edge.source = nullptr;
  edge.own_layout = layout;
  return edge;
}

/// Whether `view`, which broadcasts to the reader's shape, is all of `source` in order and needs no stretching.
bool is_read_whole(const Node& reader, const Node& source, const Array& view) {
  return source.size == reader.size && view.size() == source.size && is_row_major(view.shape, view.strides);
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
  *edge.link = edge.next;
  if (edge.next != nullptr) edge.next->link = edge.link;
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
  const Dims& shape = reader().shape;
  return source->size == 1 ? Layout{shape, Dims(shape.size()), 0} : Layout::dense(shape);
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
  node->host() = Buffer(Place::Host, node->bytes());
  return node;
}

[[gnu::flatten]] void add_edge(Node& reader, Node* source, const Layout& layout) {
  Edge& edge = new_edge(reader, new PooledLayout{layout, {}});
  if (source != nullptr) link(edge, *source);
}

[[gnu::flatten]] void add_view_edge(Node& reader, Node& source, const Array& view) {
  if (source.size != 1 && !is_read_whole(reader, source, view)) return add_strided_edge(reader, source, view);
  link(new_edge(reader, nullptr), source, {0, source.size}, source.size);
}

[[gnu::flatten]] void add_number_edge(Node& reader, const Number& value) {
  auto* number = new Node(NodeKind::Constant, value.dtype, {});
  std::construct_at(&number->constant, value);
  link(new_edge(reader, nullptr), *number, {0, 1}, 1);
}

void move_edge(Edge& edge, Node& source, const Layout& layout) {
  delete std::exchange(edge.own_layout, new PooledLayout{layout, {}});
  Node* old = unlink(edge);
  link(edge, source);
  release(old);
}

void become_stored(Node& node, Place place, Buffer buffer) noexcept {
  drop_edges(node);
  node.kind = NodeKind::Stored;
  node.depth = 0;
  Copies& copies = *std::construct_at(&node.own_copies);
  (place == Place::Host ? copies.host : copies.device) = std::move(buffer);
}

void walk_recipes(std::span<Node* const> roots, std::vector<Node*>& order) {
  static std::uint64_t walks = 0;
  const std::uint64_t walk = ++walks;
  order.clear();
  const auto finish = [&](Node* node) {
    node->position = static_cast<std::int32_t>(order.size());
    order.push_back(node);
  };
  // Until it is finished, a node on the stack keeps the count of its followed edges in its position.
  static auto& stack = *new std::vector<Node*>;
  stack.clear();
  for (Node* node : roots) {
    if (std::exchange(node->walk, walk) == walk) continue;
    for (int edge = 0;;) {
      if (edge < node->arity) {
        Node* source = node->edges[edge++].source;
        if (source == nullptr || source->walk == walk) continue;
        source->walk = walk;
        if (source->arity == 0) {
          finish(source);
          continue;
        }
        node->position = std::exchange(edge, 0);
        stack.push_back(std::exchange(node, source));
        continue;
      }
      finish(node);
      if (stack.empty()) break;
      node = stack.back();
      edge = node->position;
      stack.pop_back();
    }
  }
}

}  // namespace fumo
