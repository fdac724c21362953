#include "engine/plan/tails.hpp"

#include <algorithm>

namespace fumo {
namespace {

// Each tail lengthens the compile, and makes the kernel of use to fewer plans.
constexpr std::size_t kMostTails = 3;
constexpr int kMostTailReductions = 6;
// One block takes about as long over this many points as a launch does.
constexpr std::int64_t kTailPoints = 1 << 13;
// Every block reports to one counter. Those of more threads than the card holds would queue for it, unless they are
// long.
constexpr std::int64_t kReportingThreads = 1 << 18;

/// Whether it takes so few registers that the kernel before it keeps its threads.
bool is_light(const Kernel& kernel, const Group& group) {
  return !kernel.tiled() && group.cost <= 200 && kernel.held * std::max(kernel.order.run, kernel.width) <= 16;
}

/// At least the threads that the kernel needs.
Int threads_for(const Kernel& kernel, const Group& group) {
  std::vector<int> outer = group.axes(false);
  std::erase(outer, group.unrolled_axis);
  const Int lanes = kernel.relay != 0 ? Int(kernel.relay) : group.order.lanes;
  return product(group.extents_of(outer)) * lanes;
}

}  // namespace

bool attach_tail(Step& step, const Group& group, const Step& next, const Group& next_group) {
  if (!step.kernel || !next.kernel) return false;
  const Kernel& head = *step.kernel;
  const Kernel& tail = *next.kernel;
  // A buffer that starts as a copy is filled before the launch.
  const bool copies = std::ranges::any_of(next.allocations, [](const Allocation& made) { return made.base >= 0; });
  const bool fits = head.tails.size() < kMostTails && step.arguments.size() + next.arguments.size() <= kMaxArguments;
  if (copies || !fits || tail.chunked() || !is_light(tail, next_group)) return false;
  if (next_group.reductions > kMostTailReductions) return false;
  if (!head.chunked() && threads_for(head, group).hint() > kReportingThreads * head.width) return false;

  const Int needed = threads_for(tail, next_group);
  const int width = !tail.reduces() && needed.hint() > head.threads ? kDeviceWidth : 1;
  if (tail.threads > head.threads || product(next_group.extents).hint() > kTailPoints ||
      !at_most(needed, std::int64_t{head.threads} * width))
    return false;

  auto joined = std::make_shared<Kernel>(head);
  Kernel& part = joined->tails.emplace_back(tail);
  part.threads = head.threads;
  if (width > 1) {
    part.flat = true;
    part.width = width;
  }
  step.kernel = std::move(joined);
  step.members.append_range(next.members);
  step.allocations.append_range(next.allocations);
  step.arguments.append_range(next.arguments);
  step.results_done = next.results_done;
  return true;
}

}  // namespace fumo
