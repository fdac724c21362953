// Writes. A large one is a recipe for the storage's next version; a small one goes in place at once.
#include <algorithm>
#include <optional>

#include "engine/collection.hpp"
#include "engine/flush.hpp"
#include "engine/graph/bounds.hpp"
#include "engine/graph/residency.hpp"
#include "engine/immediate.hpp"
#include "engine/in_place.hpp"
#include "engine/operations/indexing.hpp"
#include "engine/record.hpp"

namespace fumo {
namespace {

// From this share of a storage on, a pass over all of it costs about what saving and writing the part would.
constexpr std::int64_t kLargeWriteShare = 4;
// Each write that joins a recipe costs a test at every element. This covers a grid's edges.
constexpr int kMostJoinedWrites = 4;

Source whole(const NodeRef& version, const Dims& shape) { return {version, Layout::dense(shape)}; }

NodeRef current_version(const Storage& storage) {
  return storage.version ? storage.version : make_constant(Number::from_int(storage.dtype, 0), storage.shape);
}

/// The positions that a write to `target` may touch.
Span reach_of(const Array& target) {
  if (!target.indexed()) return layout_of(target).span();
  const Bounds bounds = bounds_of(version_of(target.index));
  const std::int64_t size = element_count(storage_of(target.storage).shape);
  return {std::max<std::int64_t>(bounds.low, 0), std::min(bounds.high, size - 1) + 1};
}

/// The same elements, at hand.
Array brought_to_host(const Array& array) {
  Array whole = copy(array);
  const NodeRef version(&version_of(whole.storage));
  flush(*version);
  host_data(*version);
  return whole;
}

/// Whether different values may be written to one position.
bool may_clash(const Array& target, Input value) {
  return target.indexed() && !version_of(target.index).distinct && value.array != nullptr && value.array->size() > 1;
}

/// `elements` are row-major, or just one if `repeated`, and lie outside the target's storage.
void write_on_host(const Array& target, const char* elements, bool repeated) {
  const std::int64_t count = target.size();
  const Array positions = target.indexed() ? brought_to_host(positions_array(target)) : Array{};
  const Span reach = reach_of(target);
  const NodeRef node = writable_version(storage_of(target.storage), reach);
  char* data = host_data(*node);
  if (target.indexed()) {
    const HostElements list(positions, target.shape);
    scatter(target.dtype, data, reinterpret_cast<const std::int64_t*>(list.data()), elements, count);
  } else {
    copy_strided(target.dtype, target.shape, data + target.offset * size_of(target.dtype), target.strides, elements,
                 repeated ? Dims(target.rank()) : row_major_strides(target.shape));
  }
  wrote_on_host(*node, reach);
  ++counters.immediate;
}

bool try_on_host(const Array& target, Input value) {
  Storage& storage = storage_of(target.storage);
  if (storage.pinned && storage.version->device_only) return false;
  // One thread going in order settles clashes, and more quickly than finding them would.
  if (storage.pinned || (kernel_place() == Place::Host && may_clash(target, value))) {
    const Array values = brought_to_host(value.array != nullptr ? *value.array : filled(*value.number, {}));
    // If the values share a pinned storage's version, this moves them out of the memory that is to be written.
    if (storage.pinned) writable_version(storage, {});
    write_on_host(target, HostElements(values, target.shape).data(), false);
    return true;
  }
  if (target.size() > immediate_limit() || !is_at_hand(value)) return false;
  if (target.indexed() && !is_at_hand(positions_array(target))) return false;
  Node* version = storage.version.get();
  const bool blank = version == nullptr || version->kind == NodeKind::Constant;
  const bool reachable = blank ? kernel_place() == Place::Host || element_count(storage.shape) <= immediate_limit()
                               : version->stored() && note_small_access(*version);
  if (!reachable) return false;
  const bool aliases = value.array != nullptr && &version_of(value.array->storage) == version;
  const Array apart = aliases ? map(Op::Copy, value) : Array{};
  const HostElements elements(aliases ? Input(apart) : value, target.shape, !target.indexed());
  write_on_host(target, elements.data(), elements.repeated());
  return true;
}

/// If the target is a box in its storage's shape, rearranges `value` to lie along that shape's axes, and gives the
/// position of the box's first corner.
std::optional<std::int64_t> fit_to_box(const Array& target, const Dims& shape, Layout& value) {
  if (target.indexed()) return std::nullopt;
  const Dims strides = row_major_strides(shape);
  Layout box{Dims(shape.size(), 1), Dims(shape.size()), value.offset};
  std::int64_t corner = target.offset;
  for (int axis = 0; axis < target.rank(); ++axis) {
    const std::int64_t last = target.shape[axis] - 1;
    if (last == 0) continue;
    int along = 0;
    while (along < shape.size() && (shape[along] == 1 || strides[along] != std::abs(target.strides[axis]))) ++along;
    if (along == shape.size() || box.shape[along] != 1) return std::nullopt;
    const bool backwards = target.strides[axis] < 0;
    box.shape[along] = last + 1;
    box.strides[along] = backwards ? -value.strides[axis] : value.strides[axis];
    corner += backwards ? last * target.strides[axis] : 0;
    box.offset += backwards ? last * value.strides[axis] : 0;
  }
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (corner / strides[axis] % shape[axis] + box.shape[axis] > shape[axis]) return std::nullopt;
  }
  value = box;
  return corner;
}

/// A Put with no base yet.
NodeRef start_put(const Array& target, Input value) {
  const bool clashes = may_clash(target, value);
  const std::array sources{source_of(value, target.shape),
                           clashes ? source_of(last_writes(target), target.shape) : positions_in_storage(target)};
  NodeRef put = start_recipe(NodeKind::Put, target.dtype, storage_of(target.storage).shape, sources);
  put->option = clashes ? 1 : 0;
  return put;
}

NodeRef replacement(const Array& target, Input value) {
  if (value.array == nullptr) return make_constant(*value.number, target.shape);
  const Array& array = *value.array;
  if (array.size() == target.size() && is_shareable(array)) return NodeRef(&version_of(array.storage));
  const Array own = array.size() == target.size() ? copy(array) : copy(broadcast(array, target.shape));
  return storage_of(own.storage).version;
}

NodeRef next_version(const Array& target, Input value) {
  const Storage& storage = storage_of(target.storage);
  if (is_whole(target)) return replacement(target, value);
  Source patch = source_of(value, target.shape);
  if (const auto corner = fit_to_box(target, storage.shape, patch.layout)) {
    if (patch.layout.shape == storage.shape) return record_map(Op::Copy, target.dtype, storage.shape, {&patch, 1});
    NodeRef update = start_recipe(NodeKind::Update, target.dtype, storage.shape,
                                  std::array{whole(current_version(storage), storage.shape), std::move(patch)});
    update->option = *corner;
    return finish_recipe(std::move(update));
  }
  NodeRef put = start_put(target, value);
  add_edge(*put, current_version(storage).get(), Layout::dense(storage.shape));
  return finish_recipe(std::move(put));
}

/// Whether a write should be a recipe for the next version, which costs a pass over the whole storage but fuses.
bool suits_a_recipe(const Array& target) {
  const Storage& storage = storage_of(target.storage);
  const std::int64_t size = element_count(storage.shape);
  if (storage.pinned || target.size() < size / kLargeWriteShare) return false;
  if (target.size() == size && !target.indexed()) return true;
  // Stored elements that nothing has read need no saving, so there writing in place does the least.
  const Node* version = storage.version.get();
  return version == nullptr || !version->stored() || version->read.overlaps(reach_of(target));
}

bool is_small_update(const Node& node) {
  return node.kind == NodeKind::Update && element_count(node.edges[1].layout().shape) < node.size / kLargeWriteShare;
}

/// A version that is still to be computed takes a pass in any case, and a GPU has arithmetic to spare in it. So edges
/// and the short parts of a concatenation fuse, unless the version is needed as it is.
bool joins_pending_version(const Array& target, Input value) {
  if (kernel_place() != Place::Device) return false;
  const Storage& storage = storage_of(target.storage);
  const Node* version = storage.version.get();
  if (version != nullptr) {
    const bool fuses = !version->stored() && version->kind != NodeKind::Call && version->kind != NodeKind::Put;
    if (!fuses || !version->read.empty()) return false;
    if (value.array != nullptr && &version_of(value.array->storage) == version) return false;
  }
  for (int writes = 1; version != nullptr && is_small_update(*version); version = version->edges[0].source) {
    if (++writes > kMostJoinedWrites) return false;
  }
  Layout patch = layout_of(target);
  return fit_to_box(target, storage.shape, patch).has_value();
}

void write(const Array& target, Input value) {
  Storage& storage = storage_of(target.storage);
  // Sharing the value's version beats even a short copy.
  const bool shares = value.array != nullptr && !storage.pinned && is_whole(target) && is_whole(*value.array);
  if (!shares && try_on_host(target, value)) return;
  if (suits_a_recipe(target) || joins_pending_version(target, value))
    return set_version(storage, next_version(target, value));
  // The Put's own reads are among those that `writable_version` moves out of the way.
  const NodeRef put = start_put(target, value);
  ++counters.operations;
  flush_in_place(*put, *writable_version(storage, reach_of(target)));
}

}  // namespace

void assign(const Array& target, Input value) {
  if (value.array != nullptr && !(value.array->shape == target.shape)) broadcast_strides(*value.array, target.shape);
  if (target.size() == 0) return;
  const Operation operation;
  if (!suits_a_recipe(target)) collect_for_warm_memory();
  if (value.dtype() == target.dtype) return write(target, value);
  if (value.array == nullptr) return write(target, value.number->to(target.dtype));
  write(target, cast(*value.array, target.dtype));
}

void assign_result(const Array& target, Array&& result) {
  const Operation operation;
  free_abandoned_storages();
  Storage& spare = storage_of(result.storage);
  Storage& storage = storage_of(target.storage);
  if (!storage.pinned && is_whole(target) && is_shareable(result)) return set_version(storage, spare.version);
  Layout patch = layout_of(result);
  const bool fuses =
      target.size() == 0 || is_whole(target) || (suits_a_recipe(target) && fit_to_box(target, storage.shape, patch));
  if (fuses || spare.handles != 1 || !is_whole(result) || !replaces_own_reads(version_of(result.storage), target)) {
    return assign(target, result);
  }
  const NodeRef put = start_put(target, result);
  const NodeRef version = storage.version;
  ++counters.operations;
  flush_in_place(*put, *version);
  // Its recipe must not stay among the readers.
  set_version(spare, make_constant(Number::from_int(result.dtype, 0), result.shape));
  version->read = {};
  version->elements_read = 0;
}

void write_element(const Array& target, std::int64_t address, const Number& value) {
  const Operation operation;
  const std::int64_t position = target.indexed() ? read_element(positions_array(target), address).to_int() : address;
  const Span span{position, position + 1};
  Storage& storage = storage_of(target.storage);
  const NodeRef node = writable_version(storage, span);
  if (node->host() || note_small_access(*node)) {
    with_element_size(value.dtype,
                      [&](auto size) { std::memcpy(node->host().data() + position * size, value.bytes.data(), size); });
    return wrote_on_host(*node, span);
  }
  write_to_device(*node, span, value.bytes.data());
}

}  // namespace fumo
