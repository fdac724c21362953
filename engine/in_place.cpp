#include "engine/in_place.hpp"

#include "engine/collection.hpp"
#include "engine/flush.hpp"
#include "engine/graph/residency.hpp"
#include "engine/immediate.hpp"

namespace fumo {
namespace {

// Many small copies cost more than one large one, so they must add up to clearly less.
constexpr std::int64_t kWholeCopyShare = 4;

NodeRef packed_copy(Node& source, const Layout& layout) {
  if (source.host() && (element_count(layout.shape) <= immediate_limit() || !source.device())) {
    NodeRef copy = make_host_node(source.dtype, layout.shape);
    copy_strided(source.dtype, layout.shape, copy->host().data(), row_major_strides(layout.shape),
                 source.host().data() + layout.offset * size_of(source.dtype), layout.strides);
    counters.bytes_copied += static_cast<std::int64_t>(copy->bytes());
    return copy;
  }
  NodeRef copy = start_recipe(NodeKind::Map, source.dtype, layout.shape, std::array{Source{NodeRef(&source), layout}});
  flush(*copy);
  return copy;
}

void move_readers_away(Node& node) {
  while (Edge* edge = node.readers) {
    const NodeRef reader(&edge->reader());
    if (reader->kind == NodeKind::Take && &reader->edges[1] == edge) {
      flush(*reader);
    } else {
      const Source saved = saved_copy(node, edge->layout());
      move_edge(*edge, *saved.node, saved.layout);
    }
  }
}

NodeRef stored_version(Storage& storage) {
  if (!storage.version) set_version(storage, make_constant(Number::from_int(storage.dtype, 0), storage.shape));
  NodeRef node = storage.version;
  if (node->kind == NodeKind::Constant && node->size <= immediate_limit()) {
    Buffer host(Place::Host, node->bytes());
    copy_strided(node->dtype, {node->size}, host.data(), {1},
                 reinterpret_cast<const char*>(node->constant.bytes.data()), {0});
    become_stored(*node, Place::Host, std::move(host));
  }
  flush(*node);
  return node;
}

/// The memory of a pinned storage stays with it, so there it is the old version that gets the copy.
NodeRef successor(Node& node, bool pinned) {
  if (!pinned) return clone(node);
  NodeRef next = make_host_node(node.dtype, node.shape);
  read_span(node, {0, node.size}, next->host().data());
  std::swap(next->host(), node.host());
  return next;
}

bool reads_as(const Edge& edge, const Node& source, const Layout& layout) {
  if (edge.source != &source) return false;
  const Layout own = edge.layout();
  return own.offset == layout.offset && own.shape == layout.shape && own.strides == layout.strides;
}

/// The reads of `target`, point for point, by a recipe and by the maps that it alone needs, to `depth` levels.
int count_own_reads(const Node& recipe, const Array& target, int depth) {
  if (recipe.references != 1 || !(recipe.shape == target.shape)) return 0;
  const Node& version = version_of(target.storage);
  if (recipe.kind == NodeKind::Take && target.indexed()) {
    return recipe.edges[1].source == &version && reads_as(recipe.edges[0], version_of(target.index), layout_of(target))
               ? 1
               : 0;
  }
  if (recipe.kind != NodeKind::Map || depth == 0) return 0;
  int reads = 0;
  for (const Edge& edge : recipe.operands()) {
    if (edge.source == &version) {
      reads += !target.indexed() && reads_as(edge, version, layout_of(target)) ? 1 : 0;
    } else if (reads_as(edge, *edge.source, Layout::dense(target.shape))) {
      reads += count_own_reads(*edge.source, target, depth - 1);
    }
  }
  return reads;
}

}  // namespace

bool replaces_own_reads(const Node& recipe, const Array& target) {
  const Storage& storage = storage_of(target.storage);
  const Node* version = storage.version.get();
  if (version == nullptr || !version->stored() || version->storages > 1 || storage.pinned) return false;
  if (target.indexed() && !version_of(target.index).distinct) return false;
  // One method records only a few maps. The count of elements includes readers that have been collected.
  constexpr int kDepth = 3;
  const int reads = count_own_reads(recipe, target, kDepth);
  return reads > 0 && version->references == 1 + reads && version->elements_read == reads * target.size();
}

Source saved_copy(Node& source, Layout layout) {
  const Span span = layout.span();
  const Dims distinct = layout.distinct_shape();
  if (span.size() <= 2 * element_count(distinct)) {
    layout.offset -= span.begin;
    return {clone(source, span), layout};
  }
  Dims axes;
  for (int axis = 0; axis < distinct.size(); ++axis) axes.push_back(axis);
  std::stable_sort(axes.begin(), axes.end(), [&](std::int64_t a, std::int64_t b) {
    return std::abs(layout.strides[static_cast<int>(a)]) > std::abs(layout.strides[static_cast<int>(b)]);
  });
  Layout sorted{{}, {}, layout.offset};
  for (const auto axis : axes) {
    sorted.shape.push_back(distinct[static_cast<int>(axis)]);
    sorted.strides.push_back(layout.strides[static_cast<int>(axis)]);
  }
  const Dims packed = row_major_strides(sorted.shape);
  for (int i = 0; i < axes.size(); ++i)
    layout.strides[static_cast<int>(axes[i])] = sorted.shape[i] == 1 ? 0 : packed[i];
  layout.offset = 0;
  return {packed_copy(source, sorted), layout};
}

NodeRef writable_version(Storage& storage, Span span) {
  NodeRef node = stored_version(storage);
  const bool is_read = node->read.overlaps(span);
  const bool much_read = is_read && node->readers != nullptr && node->elements_read > node->size / kWholeCopyShare;
  if (node->storages > 1 || much_read) {
    node = successor(*node, storage.pinned);
    set_version(storage, node);
  } else if (is_read) {
    move_readers_away(*node);
    node->read = {};
    node->elements_read = 0;
  }
  return node;
}

}  // namespace fumo
