#include "jit/dependence.hpp"

#include <algorithm>

namespace fumo::jit {
namespace {

AxisSet moving_axes(const Access& access) {
  AxisSet axes = 0;
  for (int axis = 0; axis < std::ssize(access.strides); ++axis) {
    if (!access.strides[axis].is(0)) axes |= axis_bit(axis);
  }
  return axes;
}

std::vector<std::vector<int>> find_carried(const Kernel& kernel, const Dependence& dependence) {
  const auto count = kernel.code.size();
  std::vector<std::vector<int>> carried(dependence.passes.size());
  std::vector<int> computed_in(count, -1);
  std::vector<bool> known(count);
  std::vector<bool> is_carried(count);
  for (std::size_t id = 0; id < count; ++id) known[id] = (dependence.axes[id] & kernel.reduced_axes()) == 0;
  for (int pass = 0; pass < std::ssize(dependence.passes); ++pass) {
    for (const int id : dependence.passes[pass]) known[id] = false;
    for (const int id : needed_by(kernel, dependence.passes[pass], known)) {
      for (const int operand : kernel.code[id].in) {
        if (operand == kNoValue || computed_in[operand] < 0 || computed_in[operand] == pass) continue;
        if (!is_carried[operand]) carried[computed_in[operand]].push_back(operand);
        is_carried[operand] = true;
      }
      if (kernel.code[id].op != Op::Reduce) computed_in[id] = pass;
      known[id] = true;
    }
  }
  return carried;
}

}  // namespace

Dependence::Dependence(const Kernel& kernel) : axes(kernel.code.size()), stage(kernel.code.size()) {
  for (int id = 0; id < std::ssize(kernel.code); ++id) {
    const Instr& instr = kernel.code[id];
    if (instr.access != kNoValue) axes[id] = moving_axes(kernel.accesses[instr.access]);
    for (const int operand : instr.in) {
      if (operand == kNoValue) continue;
      axes[id] |= axes[operand];
      stage[id] = std::max(stage[id], stage[operand]);
    }
    if (instr.op == Op::Nearby) axes[id] = all_axes(kernel.rank());
    if (instr.op == Op::Store && (axes[id] & kernel.reduced_axes()) == 0) {
      final_stores.push_back(id);
    } else if (instr.op == Op::Store || instr.op == Op::Reduce) {
      if (stage[id] >= std::ssize(passes)) passes.resize(stage[id] + 1);
      passes[stage[id]].push_back(id);
    }
    if (instr.op == Op::Reduce) {
      axes[id] = all_axes(kernel.outer_rank);
      ++stage[id];
    }
  }
  carried = find_carried(kernel, *this);
}

std::vector<int> needed_by(const Kernel& kernel, const std::vector<int>& roots, const std::vector<bool>& known) {
  std::vector<bool> wanted(kernel.code.size());
  for (const int root : roots) wanted[root] = true;
  std::vector<int> order;
  for (int id = static_cast<int>(kernel.code.size()) - 1; id >= 0; --id) {
    if (!wanted[id] || known[id]) continue;
    order.push_back(id);
    for (const int operand : kernel.code[id].in) {
      if (operand != kNoValue) wanted[operand] = true;
    }
  }
  std::reverse(order.begin(), order.end());
  return order;
}

}  // namespace fumo::jit
