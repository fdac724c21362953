#include "engine/plan/rehearsal.hpp"

#include <algorithm>

namespace fumo {

bool wants_rehearsal() {
  const Settings& current = settings();
  if (current.record.empty() || current.record_for == BackendChoice::Cpu) return false;
  return current.record_for == BackendChoice::Cuda || current.jit == JitChoice::Auto;
}

std::unique_ptr<Plan> imitate(const Plan& on_device, FlushGraph graph, const std::vector<bool>& varying, bool fuse) {
  for (const int slot : on_device.results) graph.nodes[slot].output = true;
  auto plan = make_plan(graph, varying, Target::Cpu, fuse);
  // What else the CPU's plan would keep becomes a temporary.
  const std::vector<int> results = std::exchange(plan->results, {});
  std::size_t next = 0;
  for (Step& step : plan->steps) {
    for (; next < step.results_done; ++next) {
      (graph.nodes[results[next]].output ? plan->results : plan->steps.back().releases).push_back(results[next]);
    }
    step.results_done = plan->results.size();
  }
  return plan;
}

}  // namespace fumo
