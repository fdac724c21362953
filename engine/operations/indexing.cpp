// Views through lists of positions.
#include <algorithm>

#include "engine/collection.hpp"
#include "engine/graph/storage.hpp"

namespace fumo {
namespace {

bool reaches_each_once(const Array& array) { return !array.indexed() || version_of(array.index).distinct; }

/// Whether the recipe adds up lists for separate axes. Those are far smaller than its result, so it should fuse into
/// every gather and never be stored.
bool is_outer_sum(const Node& node) {
  const auto is_cheap = [&](const Edge& edge) {
    return edge.source->size < node.size || edge.source->kind == NodeKind::Iota;
  };
  return node.kind == NodeKind::Map && node.op == Op::Add && std::ranges::all_of(node.operands(), is_cheap);
}

}  // namespace

Array view_at(const Array& array, const Array& addresses, bool distinct) {
  check(addresses.dtype == DType::Int64, "addresses are Int64");
  const Operation operation;
  Array positions = copy(addresses);
  Node& own = version_of(positions.storage);
  own.addresses = is_outer_sum(own);
  if (array.indexed()) {
    positions.index = std::exchange(positions.storage, array.index);
    positions = copy(positions);
  }
  // A shared version may have been found distinct before, and that stays true until it is written.
  Node& version = version_of(positions.storage);
  version.distinct = version.distinct || (distinct && reaches_each_once(array));
  return {array.storage, positions.storage, positions.shape, positions.strides, 0, array.dtype};
}

Array view_as(const Array& array, const Dims& shape) {
  Array view = array;
  if (restride(view, shape)) return view;
  view = view_at(array, iota(array.shape, array.strides, array.offset), true);
  restride(view, shape);
  return view;
}

}  // namespace fumo
