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
  if (source.host && (element_count(layout.shape) <= immediate_limit() || !source.device)) {
    NodeRef copy = make_host_node(source.dtype, layout.shape);
    copy_strided(source.dtype, layout.shape, copy->host.data(), row_major_strides(layout.shape),
                 source.host.data() + layout.offset * size_of(source.dtype), layout.strides);
    counters.bytes_copied += static_cast<std::int64_t>(copy->bytes());
    return copy;
  }
  NodeRef copy = start_recipe(NodeKind::Map, source.dtype, layout.shape, std::array{Source{NodeRef(&source), layout}});
  flush(*copy);
  return copy;
}

void move_readers_away(Node& node) {
  while (Edge* edge = node.readers) {
    const NodeRef reader(edge->reader);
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
  read_span(node, {0, node.size}, next->host.data());
  std::swap(next->host, node.host);
  return next;
}

}  // namespace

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
