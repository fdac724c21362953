#include "engine/foreign.hpp"

#include "engine/collection.hpp"
#include "engine/graph/residency.hpp"
#include "engine/in_place.hpp"

namespace fumo {
namespace {

// Among the holders of a storage, the one that never lets go.
constexpr std::int32_t kForGood = 1 << 30;

/// A stored version, on the host, that no other storage has and in which no recipe reads `span`.
NodeRef own_host_version(Storage& storage, Span span) {
  if (!storage.version || storage.version->kind == NodeKind::Constant) {
    const Number value = storage.version ? storage.version->constant : Number::from_int(storage.dtype, 0);
    const NodeRef node = make_host_node(storage.dtype, storage.shape);
    copy_strided(storage.dtype, {node->size}, node->host().data(), {1},
                 reinterpret_cast<const char*>(value.bytes.data()), {0});
    set_version(storage, node);
  }
  NodeRef node = writable_version(storage, span);
  host_data(*node);
  return node;
}

/// Readies all of the storage for writes that the engine does not see.
char* hand_over(Storage& storage, Place place) {
  const Span all{0, element_count(storage.shape)};
  if (place == Place::Host) {
    const NodeRef node = own_host_version(storage, all);
    node->device() = Buffer();
    wrote_on_host(*node, all);
    return node->host().data();
  }
  const NodeRef node = writable_version(storage, all);
  char* data = kernel_data(*node);
  wrote_in_kernel(*node);
  node->device_only = true;
  return data;
}

Place pinned_place(const Storage& storage) { return storage.version->device_only ? Place::Device : Place::Host; }

}  // namespace

void* pin(const Array& array, Permission permission, Place place) {
  const Operation operation;
  Storage& storage = storage_of(array.storage);
  if (element_count(storage.shape) == 0) return nullptr;
  check(place == Place::Host || place == kernel_place(), "only a GPU run pins on the device");
  if (storage.pinned && pinned_place(storage) != place) {
    fail(ErrorKind::Runtime, place == Place::Host ? "this array is shared on the GPU; use a dup of it on the host"
                                                  : "this array is shared on the host; use a dup of it on the GPU");
  }
  char* data = nullptr;
  if (permission == Permission::Write || place == Place::Device) {
    data = hand_over(storage, place);
    storage.exposed |= kForGood;
  } else {
    const Node& version = version_of(array.storage);
    data = storage.pinned ? version.host().data() : own_host_version(storage, {})->host().data();
  }
  storage.pinned |= kForGood;
  return data;
}

Array adopt(DType dtype, const Dims& shape, Place place, void* data, std::shared_ptr<void> owner) {
  if (checked_count(shape) == 0) return unallocated(dtype, shape);
  const Lock lock;
  check(place == Place::Host || place == kernel_place(), "only a GPU run adopts device memory");
  const NodeRef node = make_node(NodeKind::Stored, dtype, shape);
  (place == Place::Host ? node->host() : node->device()) = Buffer(place, static_cast<char*>(data), std::move(owner));
  return make_array(node);
}

HostLoan::HostLoan(const Array& array) : original_(array), lent_(array) {
  if (array.size() == 0) return;
  const Operation operation;
  const Storage& own = storage_of(array.storage);
  if (!array.contiguous() || (own.pinned && pinned_place(own) != Place::Host)) {
    lent_ = own.version ? copy(array) : unallocated(array.dtype, array.shape);
  }
  Storage& storage = storage_of(lent_.storage);
  data_ = hand_over(storage, Place::Host) + lent_.offset * size_of(array.dtype);
  ++storage.pinned;
  ++storage.exposed;
}

HostLoan::~HostLoan() {
  if (data_ == nullptr) return;
  Storage& storage = storage_of(lent_.storage);
  --storage.exposed;
  --storage.pinned;
}

void HostLoan::write_back() const {
  if (lent_.storage.get() != original_.storage.get()) assign(original_, lent_);
}

}  // namespace fumo
