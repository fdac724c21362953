// What views share: a place whose current value is one node of the graph.
#pragma once

#include "engine/graph/node.hpp"

namespace fumo {

struct Storage : StorageHeader, Pooled<Storage> {
  Storage(DType type, const Dims& extents) : dtype(type), shape(extents) {}

  DType dtype;
  bool had_buffer = false;
  bool listed = false;
  bool separable = false;  ///< Of a view's positions; see operations/indexing.hpp.
  // Each counts its holders, who let go without the lock (foreign.hpp).
  /// Foreign code holds the address of the elements, so every write goes there at once.
  std::atomic<std::int32_t> pinned = 0;
  /// It may also write there, so no recipe reads the version and no other storage has it.
  std::atomic<std::int32_t> exposed = 0;
  NodeRef version;  ///< Null until something is written.
  Dims shape;
  AxisSet repeating = 0;     ///< If `separable`, the axes along which slices may repeat.
  std::uint64_t serial = 0;  ///< Greater for a later storage.

  /// Links among the storages whose version may be a recipe.
  Storage* previous = nullptr;
  Storage* next = nullptr;
  Storage* next_abandoned = nullptr;
};

inline Storage& storage_of(const StorageRef& reference) { return *static_cast<Storage*>(reference.get()); }

/// Throws if nothing has been written.
inline Node& version_of(const StorageRef& reference) {
  const Storage& storage = storage_of(reference);
  if (!storage.version) [[unlikely]]
    fail(ErrorKind::Runtime, "cannot read unallocated NArray");
  return *storage.version;
}
void set_version(Storage& storage, NodeRef version);

/// A row-major array over a new storage. `version` may be null, or have another shape of the same size.
Array make_array(DType dtype, const Dims& shape, NodeRef version);
inline Array make_array(const NodeRef& version) { return make_array(version->dtype, version->shape, version); }

inline Layout layout_of(const Array& array) { return {array.shape, array.strides, array.offset}; }
/// Whether the array is all of its storage, in order.
bool is_whole(const Array& array);
/// Whether another storage may take the array's version for a copy of it.
inline bool is_shareable(const Array& array) { return is_whole(array) && !storage_of(array.storage).exposed; }

/// The recipes that are the versions of storages which pass `test`: those that never had a buffer, then the
/// rest, each oldest first.
std::vector<NodeRef> pending_versions(bool (*test)(const Storage&));
/// Those of the storages that had a buffer.
std::vector<NodeRef> pending_writes();

/// Frees the storages whose last handle has gone.
void free_abandoned_storages() noexcept;

}  // namespace fumo
