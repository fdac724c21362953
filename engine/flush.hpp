// Computing recipes. Hold the lock.
#pragma once

#include "engine/graph/node.hpp"

namespace fumo {

/// Makes the roots stored, along with the values on the way that an earlier flush also had to compute. If it
/// throws, no node has changed. It may run the collector, so the caller holds references to what it needs after.
void flush(std::span<Node* const> roots);
inline void flush(Node& root) {
  if (!root.stored()) flush(std::array{&root});
}

/// Runs a Put that has no base on the buffer of `target`, as the last launch of its flush.
void flush_in_place(Node& put, Node& target);

/// As `flush`, for a root that the host is about to read.
void flush_for_host(Node& root);

struct FlushGraph;
/// What a flush of `roots` would have to plan, and its nodes in the same order. Computes nothing.
void describe_flush(std::span<Node* const> roots, std::vector<Node*>& nodes, FlushGraph& graph);

}  // namespace fumo
