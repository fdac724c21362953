// The planner trusts the engine to give it sound graphs. One from a file is checked here first.
#pragma once

#include <optional>

#include "engine/plan/flush_graph.hpp"

namespace fumo {

struct GraphFault {
  std::size_t node;
  const char* reason;
};

/// Finds the first node that the engine could not have recorded. The graph must have the integers that its nodes
/// list, and each source must come before its readers.
std::optional<GraphFault> find_fault(const FlushGraph& graph);

}  // namespace fumo
