// Views through lists of positions.
#include "engine/operations/indexing.hpp"

#include <algorithm>

#include "engine/collection.hpp"
#include "engine/graph/storage.hpp"

namespace fumo {
namespace {

// So few positions cost less than the further operations that would spare them.
constexpr std::int64_t kFewPositions = 4096;

bool reaches_each_once(const Array& array) { return !array.indexed() || version_of(array.index).distinct; }

/// Whether the recipe adds up lists for separate axes. Those are far smaller than its result, so it should fuse into
/// every gather and never be stored.
bool is_outer_sum(const Node& node) {
  const auto is_cheap = [&](const Edge& edge) {
    return edge.source->size < node.size || edge.source->kind == NodeKind::Iota;
  };
  return node.kind == NodeKind::Map && node.op == Op::Add && std::ranges::all_of(node.operands(), is_cheap);
}

/// The positions along `axis`, at place 0 of the others.
Array line_of(const Array& view, int axis) {
  Array line = positions_array(view);
  line.shape = Dims(view.rank(), 1);
  line.shape[axis] = view.shape[axis];
  return line;
}

/// Adding this to a position, once or more, makes it negative where a later one in `list` is the same.
Array penalties(const Array& list) {
  // A copy, so that no more of the positions is stored than the list.
  const Array own = reshape(list, {list.size()});
  const Array marks = call(Routine::Superseded, 0, DType::Bit, own.shape, {&own, 1});
  return reshape(
      map(Op::Select, marks, Number::from_int(DType::Int64, -kMaxElements), Number::from_int(DType::Int64, 0)),
      list.shape);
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

bool is_separable(const Array& view) {
  if (!view.indexed()) return false;
  const Storage& index = storage_of(view.index);
  return index.separable && view.shape == index.shape && is_whole(positions_array(view));
}

Array shifts_along(const Array& view, int axis, const Array& places) {
  const Array line = reshape(line_of(view, axis), {view.shape[axis]});
  return map(Op::Sub, view_at(line, places, false), pick(line, 0, 0));
}

Array view_at_shifted(const Array& array, const Array& addresses, bool distinct) {
  if (!is_separable(array)) return view_at(array, addresses, distinct);
  const Operation operation;
  return view_at({array.storage, {}, {}, {}, 0, array.dtype}, addresses, distinct && reaches_each_once(array));
}

Array view_by_axes(const Array& array, const Array& addresses, AxisSet repeating) {
  const Operation operation;
  Array view = view_at_shifted(array, addresses, repeating == 0);
  Storage& index = storage_of(view.index);
  index.separable = view.rank() > 1 && view.size() > kFewPositions && (!array.indexed() || is_separable(array));
  index.repeating = reaches_each_once(array) ? repeating : all_axes(view.rank());
  return view;
}

Array last_writes(const Array& view) {
  Array positions = positions_array(view);
  if (!is_separable(view)) return map(Op::Add, positions, penalties(positions));
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (!has_axis(storage_of(view.index).repeating, axis)) continue;
    positions = map(Op::Add, positions, penalties(line_of(view, axis)));
  }
  return positions;
}

Array view_as(const Array& array, const Dims& shape) {
  Array view = array;
  if (restride(view, shape)) return view;
  view = view_at(array, iota(array.shape, array.strides, array.offset), true);
  restride(view, shape);
  return view;
}

}  // namespace fumo
