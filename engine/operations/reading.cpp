// Bringing elements to the host, and controlling when work is done.
#include "engine/collection.hpp"
#include "engine/flush.hpp"
#include "engine/graph/residency.hpp"
#include "engine/immediate.hpp"

namespace fumo {
namespace {

Number element_of(const StorageRef& storage, std::int64_t position) {
  Node& current = version_of(storage);
  if (current.on_host())
    return Number::from_bytes(current.dtype, current.host().data() + position * size_of(current.dtype));
  if (current.kind == NodeKind::Constant) return current.constant;
  const Operation operation;
  const NodeRef node(&current);
  flush_for_host(*node);
  note_small_access(*node);
  Number number;
  number.dtype = node->dtype;
  read_span(*node, {position, position + 1}, number.bytes.data());
  return number;
}

void flush_all(const std::vector<NodeRef>& versions) {
  std::vector<Node*> roots;
  for (const NodeRef& version : versions) {
    if (!version->stored() && version->size != 0) roots.push_back(version.get());
  }
  for (std::span<Node*> rest = roots; !rest.empty();) {
    const DeviceId home = rest.front()->home;
    const auto others = std::ranges::find_if(rest, [home](const Node* root) { return root->home != home; });
    flush({rest.begin(), others});
    rest = {others, rest.end()};
  }
}

}  // namespace

Number read_element(const Array& array, std::int64_t address) {
  const Operation operation;
  collect_for_warm_memory();
  return element_of(array.storage, array.indexed() ? element_of(array.index, address).to_int() : address);
}

bool is_on_host(const Array& array) {
  const Lock lock;
  return is_at_hand(array);
}

void read_all(const Array& array, void* elements) {
  const std::int64_t count = array.size();
  if (count == 0) return;
  const Operation operation;
  collect_for_warm_memory();
  const NodeRef node(&version_of(array.storage));
  const bool small = count <= immediate_limit();
  if (small && node->stored()) note_small_access(*node);
  if (is_at_hand(array) && (small || !node->stored())) {
    std::memcpy(elements, HostElements(array, array.shape).data(), count * size_of(array.dtype));
  } else if (array.contiguous() && (node->stored() || count == node->size)) {
    flush_for_host(*node);
    if (small) note_small_access(*node);
    read_span(*node, {array.offset, array.offset + count}, elements);
  } else {
    const Array gathered = copy(array);
    const NodeRef version(&version_of(gathered.storage));
    flush_for_host(*version);
    read_span(*version, {0, count}, elements);
  }
}

void evaluate(std::span<const Array> arrays) {
  const Operation operation;
  collect_for_warm_memory();
  std::vector<const Storage*> pending;
  for (const Array& array : arrays) {
    const Storage& storage = storage_of(array.storage);
    if (storage.version && !storage.version->stored()) pending.push_back(&storage);
  }
  // The caller's order may be a hash table's or the heap's, and would give other kernels on each run.
  std::ranges::sort(pending, {}, &Storage::serial);
  std::vector<NodeRef> versions;
  for (const Storage* storage : pending) versions.push_back(storage->version);
  flush_all(versions);
}

void synchronize() {
  const Operation operation;
  flush_all(pending_writes());
  backend().finish_compiling();
  backend().synchronize();
}

bool runs_on_gpu() { return backend().target() == Target::Cuda; }

Counters read_counters() {
  const Lock lock;
  // So the counts do not depend on timing. Before the first flush there may be no back end yet.
  if (counters.flushes > 0) backend().finish_compiling();
  return counters;
}

}  // namespace fumo
