#include "kernel_cache/variants.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "kernel_cache/graph_check.hpp"

namespace fumo {
namespace {

// A loop is followed until it would leave its arrays, or for this many turns or new plans.
constexpr int kTurnsAhead = 4096;
constexpr int kPlansAhead = 16;
// An extent past this is more likely to be the size of the data than part of the program.
constexpr std::int64_t kLongExtent = 1024;

using Varying = std::vector<bool>;

std::string structure_key(const FlushGraph& graph) {
  std::vector<FlushNode> nodes = graph.nodes;
  for (FlushNode& node : nodes) node.output = false;
  return {reinterpret_cast<const char*>(nodes.data()), nodes.size() * sizeof(FlushNode)};
}

Varying with_long_extents(Varying varying, const FlushGraph& graph) {
  for (std::size_t i = 0; i < varying.size(); ++i) varying[i] = varying[i] || graph.integers[i] > kLongExtent;
  return varying;
}

/// Makes the plans that a run would as the integers go on growing.
template <class Visit>
void follow_loop(const RecordedGraph& recorded, const Varying& varying, Target target, bool fuse, const Visit& visit) {
  const bool grows = std::ranges::any_of(recorded.steps, [](std::int64_t step) { return step != 0; });
  FlushGraph graph = recorded.graph;
  std::vector<std::unique_ptr<Plan>> plans;
  std::vector<std::int64_t> values;
  const auto accepts = [&](const auto& plan) { return plan->tape.replay(graph.integers, values); };
  for (int turn = 0; turn < (grows ? kTurnsAhead : 1) && std::ssize(plans) < kPlansAhead; ++turn) {
    if (std::ranges::none_of(plans, accepts)) {
      if (find_fault(graph)) return;
      visit(*plans.emplace_back(make_plan(graph, varying, target, fuse)));
    }
    for (std::size_t i = 0; i < graph.integers.size(); ++i) {
      if (__builtin_add_overflow(graph.integers[i], recorded.steps[i], &graph.integers[i])) return;
    }
  }
}

}  // namespace

void for_each_plan(std::span<const RecordedGraph> graphs, Target target,
                   const std::function<void(const Plan&, const RecordedGraph&)>& visit) {
  const bool fuse = settings().fusion;
  std::map<std::string, Varying> ever_varying;
  for (const RecordedGraph& recorded : graphs) {
    Varying& all = ever_varying.try_emplace(structure_key(recorded.graph), recorded.varying).first->second;
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = all[i] || recorded.varying[i];
  }
  for (const RecordedGraph& recorded : graphs) {
    if (recorded.target.value_or(target) != target) continue;
    const auto show = [&](const Plan& plan) { visit(plan, recorded); };
    const Varying& all = ever_varying.at(structure_key(recorded.graph));
    try {
      show(*make_plan(recorded.graph, Varying(all.size()), target, fuse));
      for (const Varying& varying :
           std::set{recorded.varying, all, with_long_extents(recorded.varying, recorded.graph)}) {
        follow_loop(recorded, varying, target, fuse, show);
      }
    } catch (const std::exception& error) {
      fail(ErrorKind::Argument, recorded.origin + ": this graph cannot be planned: " + error.what());
    }
  }
}

}  // namespace fumo
