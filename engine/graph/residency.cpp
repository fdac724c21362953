#include "engine/graph/residency.hpp"

#include "engine/backend.hpp"

namespace fumo {
namespace {

// A round trip to the device takes about as long as moving this much.
constexpr std::size_t kBytesPerTrip = 64 << 10;

std::size_t bytes_in(const Node& node, Span span) {
  return static_cast<std::size_t>(span.size() * size_of(node.dtype));
}
char* start_of(const Node& node, Buffer& buffer, Span span) {
  return buffer.reclaim() + span.begin * size_of(node.dtype);
}

void count_copy(std::size_t bytes) { counters.bytes_copied += static_cast<std::int64_t>(bytes); }

void forget_facts(Node& node) {
  node.bounds = kUnbounded;
  node.has_absent = false;
  node.measured = false;
  node.distinct = false;
}

}  // namespace

char* kernel_data(Node& node) {
  DeviceMemory* memory = backend().memory();
  if (memory == nullptr) return node.host().data();
  // The way through the host works between any two devices, and the copy there spares the next move half of it.
  if (node.device() && node.device().device() != current_device) {
    if (node.device_only) fail(ErrorKind::Runtime, "this array is shared on another GPU; use a dup of it here");
    host_data(node);
    node.device() = Buffer();
  }
  if (!node.device()) {
    node.device() = Buffer(Place::Device, node.bytes());
    node.copies().stale = {0, node.size};
  }
  if (!node.copies().stale.empty()) {
    const std::size_t bytes = bytes_in(node, node.copies().stale);
    memory->upload(start_of(node, node.device(), node.copies().stale), start_of(node, node.host(), node.copies().stale),
                   bytes);
    count_copy(bytes);
    node.copies().stale = {};
  }
  return node.device().reclaim();
}

char* host_data(Node& node) {
  if (!node.host()) {
    Buffer host(Place::Host, node.bytes());
    read_span(node, {0, node.size}, host.data());
    node.host() = std::move(host);
  }
  return node.host().data();
}

void read_span(Node& node, Span span, void* elements) {
  const std::size_t bytes = bytes_in(node, span);
  if (node.host()) {
    backend().host().copy(elements, start_of(node, node.host(), span), bytes);
  } else {
    const OnDevice holder(node.device().device());
    backend().memory()->download(elements, start_of(node, node.device(), span), bytes);
  }
  count_copy(bytes);
}

void write_to_device(Node& node, Span span, const void* elements) {
  const OnDevice holder(node.device().device());
  backend().memory()->upload(start_of(node, node.device(), span), elements, bytes_in(node, span));
  wrote_in_kernel(node);
}

bool note_small_access(Node& node) {
  if (node.device_only) return false;
  if (!node.host() && static_cast<std::size_t>(++node.copies().small_accesses) * kBytesPerTrip >= node.bytes())
    host_data(node);
  return static_cast<bool>(node.host());
}

void wrote_on_host(Node& node, Span span) {
  if (node.device()) node.copies().stale.include(span);
  forget_facts(node);
}

void wrote_in_kernel(Node& node) {
  if (node.device() && node.host()) {
    node.host() = Buffer();
    node.copies().small_accesses = 0;
  }
  forget_facts(node);
}

NodeRef clone(Node& node, Span span) {
  NodeRef copy = make_node(NodeKind::Stored, node.dtype, {span.size()});
  // A large copy that the device has anyway is far quicker there.
  if (node.device() && (!node.host() || (node.copies().stale.empty() && copy->bytes() > kBytesPerTrip))) {
    const OnDevice holder(node.device().device());
    copy->device() = Buffer(Place::Device, copy->bytes());
    copy_kernel_data(copy->device().data(), start_of(node, node.device(), span), copy->bytes());
  } else {
    copy->host() = Buffer(Place::Host, copy->bytes());
    read_span(node, span, copy->host().data());
  }
  return copy;
}

NodeRef clone(Node& node) {
  NodeRef copy = clone(node, {0, node.size});
  copy->shape = node.shape;
  return copy;
}

void copy_kernel_data(char* to, const char* from, std::size_t bytes) {
  if (DeviceMemory* memory = backend().memory()) {
    memory->copy(to, from, bytes);
  } else {
    backend().host().copy(to, from, bytes);
  }
  count_copy(bytes);
}

}  // namespace fumo
