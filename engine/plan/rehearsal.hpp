// A rehearsal is a run on the CPU that flushes what a run on a GPU would, so that a manifest recorded from it is
// exact. Two things shape a program's flushes: where its arrays are, which the back end imitates, and what each plan
// leaves stored, which is settled here.
#pragma once

#include "engine/plan/plan.hpp"

namespace fumo {

/// Whether the settings ask a CPU back end to rehearse.
bool wants_rehearsal();

/// A plan for the CPU that leaves stored just what `on_device` does.
std::unique_ptr<Plan> imitate(const Plan& on_device, FlushGraph graph, const std::vector<bool>& varying, bool fuse);

}  // namespace fumo
