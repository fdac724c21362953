#include "runtime/cpu/program.hpp"

#include "jit/dependence.hpp"

namespace fumo::cpu {
namespace {

Step make_step(const Kernel& kernel, int id, Loops loops) {
  Step step{.instr = kernel.code[id], .id = id};
  Instr& instr = step.instr;
  DType operand_type = instr.type;
  for (int i = 0; i < std::ssize(instr.in); ++i) {
    if (instr.in[i] == kNoValue) {
      instr.in[i] = static_cast<std::int32_t>(kernel.code.size());
    } else {
      operand_type = kernel.code[instr.in[i]].type;
      step.operand_bits |= 1 << i;
    }
  }
  if (instr.op == Op::Reduce) {
    step.loops = &loops.primitive(static_cast<Op>(instr.data), instr.type, instr.type);
  } else if (instr.access == kNoValue && step.operand_bits != 0) {
    step.loops = &loops.primitive(instr.op, operand_type, instr.type);
  }
  return step;
}

/// Gives each step a slot, which it shares with others unless its value outlives its list.
class SlotAllocator {
 public:
  SlotAllocator(const std::vector<std::vector<Step>*>& lists, int value_count) : outlives_(value_count) {
    for (const auto* list : lists) {
      std::vector<bool> defined(value_count);
      for (const Step& step : *list) {
        for (const int operand : step.instr.in) outlives_[operand] = outlives_[operand] || !defined[operand];
        defined[step.id] = true;
      }
    }
    for (auto* list : lists) allocate(*list);
  }

  [[nodiscard]] int slot_count() const { return slot_count_; }

 private:
  /// Walks backwards, so that a slot is taken at a value's last use. A step never writes over its operands.
  void allocate(std::vector<Step>& list) {
    std::vector<int> slots(outlives_.size(), -1);
    for (auto step = list.rbegin(); step != list.rend(); ++step) {
      const Op op = step->instr.op;
      if (op == Op::Literal || op == Op::Param) continue;
      const bool owns_slot = outlives_[step->id];
      if (slots[step->id] < 0) slots[step->id] = owns_slot ? slot_count_++ : take();
      step->slot = slots[step->id];
      for (const int operand : step->instr.in) {
        if (!outlives_[operand] && slots[operand] < 0) slots[operand] = take();
      }
      if (!owns_slot) free_.push_back(step->slot);
    }
  }

  int take() {
    if (free_.empty()) return slot_count_++;
    const int slot = free_.back();
    free_.pop_back();
    return slot;
  }

  std::vector<bool> outlives_;
  std::vector<int> free_;
  int slot_count_ = 0;
};

}  // namespace

Program::Program(const Kernel& lowered, Loops loops) : value_count(static_cast<int>(lowered.code.size()) + 1) {
  const jit::Dependence dependence(lowered);
  std::vector<bool> known(lowered.code.size());
  for (int id = 0; id < std::ssize(lowered.code); ++id) {
    known[id] = dependence.axes[id] == 0 && lowered.code[id].op != Op::Store;
    if (known[id]) once.push_back(make_step(lowered, id, loops));
  }
  std::vector<std::vector<Step>*> lists{&once, &last};
  passes.reserve(dependence.passes.size());
  for (const auto& roots : dependence.passes) {
    Pass& pass = passes.emplace_back();
    lists.insert(lists.end(), {&pass.before, &pass.body});
    for (const int id : jit::needed_by(lowered, roots, known)) {
      const bool is_reduce = lowered.code[id].op == Op::Reduce;
      known[id] = (dependence.axes[id] & lowered.reduced_axes()) == 0;
      (known[id] && !is_reduce ? pass.before : pass.body).push_back(make_step(lowered, id, loops));
      if (is_reduce) pass.reduces.push_back(pass.body.back());
    }
  }
  for (const int id : jit::needed_by(lowered, dependence.final_stores, known)) {
    last.push_back(make_step(lowered, id, loops));
  }
  slot_count = SlotAllocator(lists, value_count).slot_count();
}

}  // namespace fumo::cpu
