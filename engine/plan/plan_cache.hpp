// Finds the plan for a flush graph, planning on a miss. It is bounded, and drops what was used longest ago.
#pragma once

#include "engine/plan/plan.hpp"

namespace fumo {

/// A plan with the back end's form of each kernel.
struct ReadyPlan {
  std::unique_ptr<Plan> plan;
  std::vector<std::shared_ptr<Executable>> executables;  ///< Per step; null for a library call.
};

struct FoundPlan {
  const ReadyPlan* ready;  ///< Good until the next search.
  std::uint32_t entry;     ///< For `Origin`.
};

/// Also marks as outputs the nodes that earlier flushes of this structure were later asked for. `steps` gets the
/// values of the plan's tape.
FoundPlan find_plan(FlushGraph& graph, std::vector<std::int64_t>& steps);

/// Tells the structure that computed a value that a later flush needed it.
void note_needed_later(Origin origin);

}  // namespace fumo
