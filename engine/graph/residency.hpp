// Where a stored node's elements are: on the host, on the device, or both.
#pragma once

#include "engine/graph/node.hpp"

namespace fumo {

/// The elements where the current device's kernels want them, brought there first if need be.
char* kernel_data(Node& node);
/// The elements on the host, which keeps them from now on.
char* host_data(Node& node);
/// Copies elements out, without making the host keep them.
void read_span(Node& node, Span span, void* elements);
/// Copies elements into a node that only a device has.
void write_to_device(Node& node, Span span, const void* elements);

/// Counts an access to a few elements. Once such trips have cost as much as fetching the whole node would, that is
/// done. Tells whether the host has it.
bool note_small_access(Node& node);

/// Call these after changing a node in place.
void wrote_on_host(Node& node, Span span);
void wrote_in_kernel(Node& node);

/// A new stored node with a copy of the span, or of all with the node's shape.
NodeRef clone(Node& node, Span span);
NodeRef clone(Node& node);

/// Within `kernel_place()`.
void copy_kernel_data(char* to, const char* from, std::size_t bytes);

}  // namespace fumo
