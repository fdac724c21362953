// Emits a kernel's instructions at the current point of its loops, each once.
#pragma once

#include "jit/dependence.hpp"
#include "jit/llvm/arithmetic.hpp"
#include "jit/llvm/memory_access.hpp"

namespace fumo::jit {

/// What is available at one place in the loops. Leaving a loop restores the scope from before it.
struct IrScope {
  /// Per axis; along the vector axis, that of lane 0.
  std::vector<IrValue> coordinates;
  std::vector<IrValue> values;
  IrValue active;  ///< The lanes that exist, if not all do.
};

class IrEvaluator {
 public:
  /// Loads the arguments.
  IrEvaluator(IrWriter& writer, const Kernel& kernel, const Dependence& dependence, int vector_axis, int lanes);

  IrValue integer(const Arg& arg) { return arg.fixed ? ir_integer(arg.value) : words_[arg.value]; }
  /// The instruction's type here: a vector if it changes along the vector axis.
  [[nodiscard]] IrValue type_of(int id) const;

  /// Emits what `roots` need that is not in scope yet, and the roots. A Reduce must already be in scope.
  void evaluate(const std::vector<int>& roots);
  /// Emits just the part of that which does not change along `axes`, and needs no Reduce that is out of scope.
  void hoist(const std::vector<int>& roots, AxisSet axes);
  IrValue combine(int reduce, const IrValue& a, const IrValue& b);

  /// Asks the cache for what the contiguous loads among `roots` will read `steps` further along `axis`.
  void prefetch(const std::vector<int>& roots, int axis, int steps);

  /// The range tests, and conjunctions of them, that can be decided here: the masks of a write to part of an array.
  [[nodiscard]] std::vector<int> range_tests() const;
  /// Whether all of `tests` hold in every lane, found from the first and last lanes alone.
  IrValue all_hold(const std::vector<int>& tests);
  /// Where they do: how many points from here, up to `most`, they are sure to hold for. It is at least a vector's.
  IrValue points_holding(const std::vector<int>& tests, IrValue most);

  /// Makes all stores visible to other threads.
  void finish();

  IrScope scope;

 private:
  [[nodiscard]] std::vector<int> missing(const std::vector<int>& roots) const;
  IrValue bytes_moved(Op op);
  IrValue emit(int id);
  /// The Index that `id` reads as an unsigned number, or null.
  [[nodiscard]] const Instr* unsigned_index(int id) const;
  /// The Store that fills the gaps of this one, as the parts of contiguous complex numbers do, or `kNoValue`.
  [[nodiscard]] int other_part(int id) const;
  void store(int id);
  IrValue position(const Instr& instr);
  IrAddress address(int id);

  IrWriter& writer_;
  const Kernel& kernel_;
  const Dependence& dependence_;
  int vector_axis_;
  int lanes_;
  IrArithmetic arithmetic_;
  std::vector<IrValue> words_;
  IrValue streams_;
};

}  // namespace fumo::jit
