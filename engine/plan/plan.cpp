#include "engine/plan/plan.hpp"

#include <algorithm>
#include <ranges>

#include "engine/plan/emit.hpp"
#include "engine/plan/partition.hpp"
#include "engine/plan/tails.hpp"

namespace fumo {
namespace {

// Choices made for speed look at extents without a promise, so a plan is dropped once those are far from its own.
constexpr std::int64_t kExtentDrift = 16;
// Leaves room in 31 bits for counting complex parts, and for stepping past the end of a loop.
constexpr std::int64_t kNarrowLimit = std::int64_t{1} << 29;

/// The most elements that any value has or goes over.
Int largest_domain(const std::vector<Value>& values) {
  Int largest = 1;
  for (const Value& value : values) {
    largest = max(largest, value.size);
    for (const Operand& operand : value.operands) largest = max(largest, product(operand.shape));
  }
  return largest;
}

TensorSource tensor_source(const Value& value, const Ints& shape, const Affine& position) {
  TensorSource source{value.slot, value.node.dtype, position.offset.resolved(), {}, {}};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    source.shape.push_back(shape[axis].resolved());
    source.strides.push_back(position.stride(axis).resolved());
  }
  return source;
}

Step call_step(const std::vector<Value>& values, const Value& value) {
  Step step;
  step.routine = value.node.routine;
  step.option = value.node.option;
  for (const Operand& operand : value.operands) {
    const Affine dense{operand.position.offset, row_major_strides(operand.shape)};
    step.tensors.push_back(
        tensor_source(values[operand.source], operand.shape, operand.dense ? dense : operand.position));
  }
  step.tensors.push_back(tensor_source(value, value.shape, {0, row_major_strides(value.shape)}));
  return step;
}

std::vector<int> owned_values(const Run& run) {
  if (run.groups[0].call != kNone) return {run.groups[0].call};
  std::vector<int> owned;
  for (const Item& item : run.groups | std::views::transform(&Group::items) | std::views::join) {
    if (item.role == Item::Role::Own && (owned.empty() || owned.back() != item.value)) owned.push_back(item.value);
  }
  return owned;
}

std::vector<Member> members_of(const Group& group, const std::vector<Value>& values, const std::vector<bool>& stored,
                               const std::vector<const char*>& cuts) {
  std::vector<Member> members;
  const auto add = [&](int id) {
    // A stage stands for the reduction that follows it.
    int whole = id;
    while (values[whole].chunked()) ++whole;
    const char* cut = stored[id] ? cuts[id] : nullptr;
    if (members.empty() || members.back().node != values[whole].slot) members.push_back({values[whole].slot, cut});
  };
  if (group.call != kNone) add(group.call);
  for (auto item = group.items.rbegin(); item != group.items.rend(); ++item) {
    if (item->role != Item::Role::Read) add(item->value);
  }
  return members;
}

/// Once in memory, a library's or a reduction's result is too dear to drop. So is what no later flush would store
/// of its own accord, or a gather from it would fill a whole buffer every time.
bool is_worth_keeping(const Value& value) {
  return value.is(NodeKind::Call) || (value.is(NodeKind::Reduce) && !value.chunked()) || value.is(NodeKind::Constant) ||
         value.is(NodeKind::Iota);
}

/// Frees each temporary after its last reader, or hands it to the Put that would only copy it.
void schedule_releases(Plan& plan, const std::vector<int>& temporaries) {
  std::vector<bool> live(plan.slots);
  for (const int slot : temporaries) live[slot] = true;
  for (auto step = plan.steps.rbegin(); step != plan.steps.rend(); ++step) {
    const auto read = [&](int slot) {
      if (live[slot]) step->releases.push_back(slot);
      live[slot] = false;
    };
    for (const ArgumentSource& argument : step->arguments) {
      if (argument.kind == ArgumentSource::Kind::Address) read(argument.slot);
    }
    for (const TensorSource& tensor : step->tensors) read(tensor.slot);
    for (Allocation& allocation : step->allocations) {
      if (allocation.base < 0) continue;
      allocation.takes_over = live[allocation.base];
      read(allocation.base);
    }
  }
}

}  // namespace

Tensor TensorSource::at(char* buffer, std::span<const std::int64_t> steps) const {
  Tensor tensor{buffer == nullptr ? nullptr : buffer + offset.get(steps) * size_of(dtype), dtype, {}, {}};
  for (const Resolved& extent : shape) tensor.shape.push_back(extent.get(steps));
  for (const Resolved& stride : strides) tensor.strides.push_back(stride.get(steps));
  return tensor;
}

std::unique_ptr<Plan> make_plan(const FlushGraph& graph, const std::vector<bool>& varying, Target target, bool fuse) {
  auto plan = std::make_unique<Plan>();
  const std::vector<Value> values = trace_values(graph, varying, target, plan->tape);
  const Int largest = largest_domain(values);
  at_most(largest / kExtentDrift, largest.hint());
  at_most(largest.hint() / kExtentDrift, largest);
  const bool narrow = target == Target::Cuda && at_most(largest, kNarrowLimit);

  Partition parts = partition(values, target, fuse);
  const auto& [groups, stored, cuts] = parts;
  plan->slots = static_cast<int>(values.size());
  std::vector<int> temporaries;
  const bool joins = fuse && target == Target::Cuda;
  const Group* head = nullptr;
  for (const Run& run : find_runs(parts, values, joins)) {
    const int call = run.groups[0].call;
    Step step = call == kNone ? emit_kernel(run, values, stored, target, narrow) : call_step(values, values[call]);
    for (const Group& group : run.groups) step.members.append_range(members_of(group, values, stored, cuts));
    for (const int id : owned_values(run)) {
      const Value& value = values[id];
      const bool puts = value.is(NodeKind::Put);
      if (!stored[id] || (puts && value.operands.size() == 2)) continue;
      step.allocations.push_back({value.slot, (value.size * size_of(value.node.dtype)).resolved(),
                                  puts ? values[value.operands[2].source].slot : -1});
      (value.node.output || is_worth_keeping(value) ? plan->results : temporaries).push_back(value.slot);
    }
    step.results_done = plan->results.size();
    if (joins && head != nullptr && attach_tail(plan->steps.back(), *head, step, run.groups[0])) continue;
    plan->steps.push_back(std::move(step));
    head = run.groups.data();
  }
  schedule_releases(*plan, temporaries);
  plan->tape.finish();
  return plan;
}

}  // namespace fumo
