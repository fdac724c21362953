// A kernel under construction, which still has traced integers and the group's own axes.
#pragma once

#include <map>

#include "engine/plan/group.hpp"
#include "engine/plan/plan.hpp"

namespace fumo {

class KernelDraft {
 public:
  explicit KernelDraft(const Group& group) : group_(group) {}

  /// Each of these gives an instruction's number, which equal instructions share.
  int add(const Instr& instr);
  int zero(DType type);
  int scalar(int slot, DType type);
  int index(const Affine& position, DType type);
  /// A Load or Store of the buffer in `slot`.
  int access(Instr instr, int slot, const Affine& position);

  /// Drops unused instructions, merges axes that every access walks as one, and decides what is compiled in.
  Step finish(Target target, bool narrow, const Tile& tile) &&;

 private:
  int intern(const Affine& position);
  void drop_unused();
  void choose_loops(Kernel& kernel);
  Arg argument(const Int& value);
  std::int64_t argument(const ArgumentSource& source);

  const Group& group_;
  /// Until `finish`, the `data` of a Param, Load or Store is a slot.
  std::vector<Instr> code_;
  std::map<std::array<std::int64_t, 7>, int> known_;
  std::vector<Affine> accesses_;
  Ints extents_;
  std::vector<ArgumentSource> arguments_;
};

}  // namespace fumo
