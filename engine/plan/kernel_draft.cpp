#include "engine/plan/kernel_draft.hpp"

#include <algorithm>

#include "engine/plan/device_shape.hpp"

namespace fumo {
namespace {

// Integers up to this size that have never been seen to vary are compiled in.
constexpr std::int64_t kCompiledIn = 64;

bool touches_memory(const Instr& instr) { return instr.op == Op::Load || instr.op == Op::Store; }

}  // namespace

int KernelDraft::add(const Instr& instr) {
  const auto [entry, added] = known_.try_emplace({static_cast<int>(instr.op), static_cast<int>(instr.type), instr.in[0],
                                                  instr.in[1], instr.in[2], instr.access, instr.data},
                                                 static_cast<int>(code_.size()));
  if (added) code_.push_back(instr);
  return entry->second;
}

int KernelDraft::zero(DType type) {
  const int real = add({Op::Literal, info(type).real});
  return is_complex(type) ? add({Op::MakeComplex, type, {real, real, kNoValue}}) : real;
}

int KernelDraft::scalar(int slot, DType type) {
  Instr instr{Op::Param, type};
  instr.data = slot;
  return add(instr);
}

int KernelDraft::index(const Affine& position, DType type) {
  Instr instr{Op::Index, type};
  instr.access = intern(position);
  return add(instr);
}

int KernelDraft::access(Instr instr, int slot, const Affine& position) {
  Affine in_parts;
  in_parts.add(position, is_complex(instr.type) ? 2 : 1);
  instr.access = intern(in_parts);
  instr.data = slot;
  return add(instr);
}

int KernelDraft::intern(const Affine& position) {
  const auto found = std::ranges::find_if(accesses_, [&](const Affine& known) { return equal(known, position); });
  if (found != accesses_.end()) return static_cast<int>(found - accesses_.begin());
  accesses_.push_back(position);
  return static_cast<int>(accesses_.size()) - 1;
}

void KernelDraft::drop_unused() {
  std::vector<bool> used(code_.size());
  for (auto id = std::ssize(code_) - 1; id >= 0; --id) {
    if (code_[id].op == Op::Store) used[id] = true;
    for (const int operand : code_[id].in) {
      if (used[id] && operand != kNoValue) used[operand] = true;
    }
  }
  const std::vector<Instr> code = std::exchange(code_, {});
  const std::vector<Affine> accesses = std::exchange(accesses_, {});
  std::vector<int> renumbered(code.size());
  for (std::size_t id = 0; id < code.size(); ++id) {
    if (!used[id]) continue;
    renumbered[id] = static_cast<int>(code_.size());
    Instr& instr = code_.emplace_back(code[id]);
    for (int& operand : instr.in) operand = operand == kNoValue ? kNoValue : renumbered[operand];
    if (instr.access != kNoValue) instr.access = intern(accesses[instr.access]);
  }
}

void KernelDraft::choose_loops(Kernel& kernel) {
  std::vector<Ints> strides(accesses_.size());
  const auto add_loop = [&](int axis, bool may_merge) {
    const Int extent = axis == kNone ? Int(1) : group_.extents[axis];
    Ints own;
    Ints continued;
    Ints previous;
    for (std::size_t i = 0; i < accesses_.size(); ++i) {
      own.push_back(axis == kNone ? Int(0) : accesses_[i].stride(axis));
      continued.push_back(own.back() * extent);
      if (may_merge) previous.push_back(strides[i].back());
    }
    if (!may_merge || !equal(previous, continued)) {
      extents_.emplace_back(1);
      for (Ints& list : strides) list.emplace_back();
    }
    extents_.back() = extents_.back() * extent;
    for (std::size_t i = 0; i < accesses_.size(); ++i) strides[i].back() = own[i];
  };
  const auto add_loops = [&](const std::vector<int>& axes) {
    const std::size_t before = extents_.size();
    for (const int axis : axes) {
      if (axis != group_.unrolled_axis) add_loop(axis, extents_.size() > before && !kernel.tiled());
    }
  };
  if (group_.chunk_axis != kNone) add_loop(group_.chunk_axis, false);
  add_loops(group_.axes(false));
  if (extents_.empty()) add_loop(kNone, false);
  kernel.outer_rank = static_cast<int>(extents_.size());
  add_loops(group_.axes(true));
  for (std::size_t i = 0; i < accesses_.size(); ++i) accesses_[i].strides = std::move(strides[i]);
}

Arg KernelDraft::argument(const Int& value) {
  const std::int64_t size = std::max(value.hint(), -value.hint());
  if (!value.varies() && size <= kCompiledIn) return {value.hint(), true};
  return {argument(ArgumentSource{ArgumentSource::Kind::Integer, 0, value.resolved()}), false};
}

std::int64_t KernelDraft::argument(const ArgumentSource& source) {
  const auto found = std::ranges::find(arguments_, source);
  if (found != arguments_.end()) return found - arguments_.begin();
  arguments_.push_back(source);
  return std::ssize(arguments_) - 1;
}

Step KernelDraft::finish(Target target, bool narrow, const Tile& tile) && {
  auto kernel = std::make_shared<Kernel>();
  kernel->tile = tile;
  drop_unused();
  choose_loops(*kernel);
  kernel->narrow = narrow;
  if (target == Target::Cuda) shape_for_device({extents_, accesses_, code_, group_.order, group_.cost}, *kernel);

  const auto& order = group_.order;
  const Arg lanes = order.lanes.varies() ? argument(order.lanes) : Arg{order.lanes.hint(), true};
  kernel->order = {lanes, order.run, argument(order.chunk), order.across};
  for (const Int& extent : extents_) kernel->extents.push_back(argument(extent));
  for (const Affine& position : accesses_) {
    Access& access = kernel->accesses.emplace_back(Access{argument(position.offset), {}});
    for (const Int& stride : position.strides) access.strides.push_back(argument(stride));
    access.aligned =
        kernel->width > 1 && !kernel->flat && moves_whole_vectors(position, kernel->wide_axis(), kernel->width);
  }
  for (Instr& instr : code_) {
    using Kind = ArgumentSource::Kind;
    const int slot = static_cast<int>(instr.data);
    if (touches_memory(instr)) instr.data = argument(ArgumentSource{Kind::Address, slot, {}});
    if (instr.op != Op::Param) continue;
    instr.data = argument(ArgumentSource{Kind::Scalar, slot, {}});
    if (is_complex(instr.type)) argument(ArgumentSource{Kind::ImaginaryPart, slot, {}});
  }
  check(std::ssize(arguments_) <= kMaxArguments, "a kernel's arguments fit");
  kernel->argument_count = static_cast<int>(arguments_.size());
  kernel->code = std::move(code_);

  Step step;
  step.kernel = std::move(kernel);
  step.arguments = std::move(arguments_);
  return step;
}

}  // namespace fumo
