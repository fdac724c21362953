// The lazy graph. A node is one version of a storage: a row-major array that is either stored or a recipe.
#pragma once

#include <array>
#include <limits>
#include <span>
#include <vector>

#include "engine/graph/layout.hpp"
#include "engine/graph/pooled.hpp"
#include "engine/memory.hpp"
#include "engine/operations.hpp"

namespace fumo {

enum class NodeKind : std::uint8_t {
  Stored,
  Constant,  ///< `constant` everywhere.
  Iota,      ///< The positions of its one edge, which has no source.
  Map,       ///< `op` of its edges.
  Reduce,    ///< `op` over the axes `option` of its edge. They stay in the shape, with length 1.
  Take,      ///< The elements of edge 1's source at the positions in edge 0.
  Update,    ///< Edge 0, except that edge 1 replaces the box whose first corner is at position `option`.
  /// Edge 2's source, except that edge 0 replaces the positions in edge 1. If `option` is set, a negative position
  /// is skipped. Without edge 2 it is a write in place, which exists only during its own flush.
  Put,
  Call,  ///< `routine` of its edges, with `option`.
};

struct Node;
/// A node's size and alignment. Nodes leave the caches before a collection frees them, so every line counts.
inline constexpr std::size_t kNodeBytes = 256;

struct PooledLayout : Layout, Pooled<PooledLayout> {};

/// A recipe's read of another node. The source lists its readers, so that a write in place can find them.
struct Edge {
  [[nodiscard]] Layout layout() const;
  /// The node that this edge lies in.
  [[nodiscard]] Node& reader() const {
    return *reinterpret_cast<Node*>(reinterpret_cast<std::uintptr_t>(this) / kNodeBytes * kNodeBytes);
  }

  Node* source;
  Edge** link;  ///< What points to this edge in the source's list.
  Edge* next;
  /// Owned. Most edges have none: they read, in the reader's shape, all of the source in order or its one element.
  PooledLayout* own_layout;
};

/// Where in a cached plan a value was last computed, so that the plan can learn whether to store it.
struct Origin {
  std::uint32_t entry = 0;  ///< 0 for none.
  std::uint32_t position = 0;
};

inline constexpr Bounds kUnbounded{std::numeric_limits<std::int64_t>::min(), std::numeric_limits<std::int64_t>::max()};

/// Where a stored node's elements are: in either place or both.
struct Copies {
  Buffer host;  ///< Always whole.
  Buffer device;
  Span stale;  ///< What the device's copy lacks.
  std::int32_t small_accesses = 0;
};

struct alignas(kNodeBytes) Node : Pooled<Node> {
  Node(NodeKind node_kind, DType type, const Dims& extents)
      : kind(node_kind), dtype(type), size(element_count(extents)), shape(extents) {
    if (stored()) std::construct_at(&own_copies);
  }
  ~Node() {
    if (stored()) std::destroy_at(&own_copies);
  }
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  [[nodiscard]] bool stored() const { return kind == NodeKind::Stored; }
  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(size * size_of(dtype)); }
  [[nodiscard]] std::span<const Edge> operands() const { return {edges.data(), arity}; }
  [[nodiscard]] bool on_host() const { return stored() && own_copies.host; }
  [[nodiscard]] auto& copies(this auto& self) {
    check(self.stored(), "only a stored node has buffers");
    return self.own_copies;
  }
  [[nodiscard]] auto& host(this auto& self) { return self.copies().host; }
  [[nodiscard]] auto& device(this auto& self) { return self.copies().device; }

  NodeKind kind;
  DType dtype;
  Op op = Op::Copy;
  Routine routine = Routine::MatMul;
  std::uint8_t arity = 0;
  bool across = false;             ///< Of a Reduce; see `BasicOrder`.
  bool addresses = false;          ///< Index arithmetic, which is cheaper to repeat than to store.
  bool distinct = false;           ///< Of addresses: none repeats.
  bool has_absent = false;         ///< See `absent`.
  bool device_only = false;        ///< Foreign code may write to the device's copy, so the host keeps none.
  bool measured = false;           ///< `bounds` are the least and greatest elements.
  DeviceId home = current_device;  ///< Where a recipe is computed.

  /// For cutting long recipes, as is `landmark`; see depth.hpp.
  std::uint16_t depth = 0;
  std::uint8_t stages = 0;
  std::uint32_t signature = 0;

  /// The node's place in the latest walk, if `walk` is that walk's number.
  std::int32_t position = 0;
  std::uint64_t walk = 0;
  Origin origin;

  std::int32_t references = 0;
  std::int32_t storages = 0;  ///< How many of the references are storages.

  /// All that recipes have read since the readers were last moved away. A reader that is freed still counts, so
  /// that nothing depends on the collector.
  union {
    Edge* readers = nullptr;
    Node* next_to_free;
  };
  std::int64_t elements_read = 0;
  Span read;

  std::int64_t size;
  [[no_unique_address]] Dims shape;
  std::uint32_t landmark = 0;

  std::int64_t option = 0;
  /// An integer that no element equals, if `has_absent`.
  std::int64_t absent = 0;
  Bounds bounds = kUnbounded;

  /// By `kind`. Edges are left uninitialised, so that a node touches only the cache lines that it uses.
  union {
    std::array<Edge, 3> edges;
    Number constant;
    Copies own_copies;
  };
};
static_assert(sizeof(Node) == kNodeBytes);

void destroy(Node* node) noexcept;
inline void release(Node* node) noexcept {
  if (--node->references == 0) destroy(node);
}

class NodeRef {
 public:
  NodeRef() = default;
  explicit NodeRef(Node* node) : node_(node) {
    if (node_ != nullptr) ++node_->references;
  }
  NodeRef(const NodeRef& other) : NodeRef(other.node_) {}
  NodeRef(NodeRef&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
  NodeRef& operator=(NodeRef other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~NodeRef() {
    if (node_ != nullptr) release(node_);
  }

  [[nodiscard]] Node* get() const { return node_; }
  Node* operator->() const { return node_; }
  Node& operator*() const { return *node_; }
  explicit operator bool() const { return node_ != nullptr; }

 private:
  Node* node_ = nullptr;
};

[[gnu::always_inline]] inline NodeRef make_node(NodeKind kind, DType dtype, const Dims& shape) {
  return NodeRef(new Node(kind, dtype, shape));
}
NodeRef make_constant(const Number& value, const Dims& shape);
/// Stored, with an uninitialised host buffer.
NodeRef make_host_node(DType dtype, const Dims& shape);

/// `source` is null for an Iota.
void add_edge(Node& reader, Node* source, const Layout& layout);
/// Each reads in the reader's shape, to which the plain `view` of `source` must broadcast.
void add_view_edge(Node& reader, Node& source, const Array& view);
void add_number_edge(Node& reader, const Number& value);
void move_edge(Edge& edge, Node& source, const Layout& layout);

/// Turns a recipe into the stored node that `buffer` holds, and lets go of what it read.
void become_stored(Node& node, Place place, Buffer buffer) noexcept;

/// Fills `order` with the recipes that `roots` need and the stored nodes that those read, sources first, and sets
/// each one's `position`.
void walk_recipes(std::span<Node* const> roots, std::vector<Node*>& order);

}  // namespace fumo
