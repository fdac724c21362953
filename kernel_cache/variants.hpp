// The plans that runs of a recorded program may make.
//
// A plan depends on which integers the process has seen change, and so on what ran before it, and on how far its
// loops have got. A recording shows one such history; this covers the ones around it.
#pragma once

#include <functional>

#include "engine/plan/plan.hpp"
#include "kernel_cache/manifest.hpp"

namespace fumo {

/// Plans each graph as it was recorded, as if met for the first time, with all that varies in any graph of its
/// structure, with every long extent open, and at the later turns of its loop. An error names the graph's origin.
void for_each_plan(std::span<const RecordedGraph> graphs, Target target,
                   const std::function<void(const Plan&, const RecordedGraph&)>& visit);

}  // namespace fumo
