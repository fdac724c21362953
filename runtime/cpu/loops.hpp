// The typed loops that the interpreter and the immediate path are made of, built once for each instruction set.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/kernel.hpp"
#include "jit/llvm_printer.hpp"

namespace fumo::cpu {

/// One primitive over `count` elements. `out` may be an operand with elements of the same size.
using Loop = void (*)(void* out, const void* a, const void* b, const void* c, std::int64_t count);

// The tables are plain arrays because the files that fill them are compiled for other instruction sets, and must
// not emit a standard template's member that the linker could pick for everyone.
// NOLINTBEGIN(modernize-avoid-c-arrays)

/// Indexed by a bit for each operand that is one repeated element. When all are, run variant 0 on one element.
struct Variants {
  Loop with_repeated[8];
};

/// Moves of elements of one size. Positions are in elements, and a null `mask` turns no point off.
struct Moves {
  void (*fill)(void* out, const void* element, std::int64_t count);
  /// Reads every other element, such as one part of complex numbers.
  void (*split)(void* out, const void* base, std::int64_t count);
  /// Interleaves two lists of `count` elements.
  void (*join)(void* out, const void* even, const void* odd, std::int64_t count);
  /// Null `positions` stand for 0, 1, 2 and so on.
  void (*gather)(void* out, const void* base, const std::int64_t* positions, const std::uint8_t* mask,
                 std::int64_t count);
  void (*scatter)(void* base, const void* values, const std::int64_t* positions, const std::uint8_t* mask,
                  std::int64_t count);
};

/// Reductions by one operation on one type.
struct Folds {
  /// Takes contiguous points into 1 or `kHostLanes` lanes. The first point goes to lane `phase`.
  void (*take)(void* lanes, int lane_count, int phase, const void* points, std::int64_t count);
  /// Combines the lanes, which it overwrites, into the first.
  void (*finish)(void* lanes, int lane_count);
  /// A whole reduction of `count` points that lie `step` elements apart.
  void (*row)(void* out, const void* points, std::int64_t step, std::int64_t count, const Order& order,
              const void* identity);
};

/// Sets or adds to `out`, whose rows are contiguous. Strides are in elements, and no extent is 0.
struct RealProduct {
  struct Operand {
    const void* data;
    std::int64_t row_stride, column_stride;
  };
  Operand left, right;
  void* out;
  std::int64_t out_stride, rows, columns, depth;
  bool accumulate;
};
using ProductLoop = void (*)(const RealProduct&);

inline constexpr int kOpCount = static_cast<int>(kOps.size());
inline constexpr int kRealTypeCount = static_cast<int>(DType::DFloat) + 1;

/// Entries are null where there is no such primitive. Types are those of the operands.
struct LoopTable {
  Variants primitives[kOpCount][kRealTypeCount];
  Variants casts[kRealTypeCount][kRealTypeCount];  ///< From, then to.
  jit::HostMath math[kOpCount][kRealTypeCount];
  Moves moves[kRealTypeCount];
  Folds folds[kOpCount][kRealTypeCount];
  ProductLoop products[kRealTypeCount];
};

// NOLINTEND(modernize-avoid-c-arrays)

/// Typed access to a table.
class Loops {
 public:
  explicit Loops(const LoopTable& table) : table_(&table) {}

  /// `operand` is the type of the last operand.
  [[nodiscard]] const Variants& primitive(Op op, DType operand, DType result) const;
  [[nodiscard]] jit::HostMath math(Op op, DType type) const { return table_->math[at(op)][at(type)]; }
  [[nodiscard]] const Moves& moves(DType type) const { return table_->moves[at(type)]; }
  [[nodiscard]] const Folds& folds(Op combine, DType type) const { return table_->folds[at(combine)][at(type)]; }
  [[nodiscard]] ProductLoop product(DType type) const { return table_->products[at(type)]; }

 private:
  template <class Enum>
  static int at(Enum value) {
    return static_cast<int>(value);
  }

  const LoopTable* table_;
};

/// The loops of each instruction set that this CPU has, widest first.
std::vector<Loops> supported_loops();
/// The widest.
Loops host_loops();

extern const LoopTable kBaselineLoops;
#ifdef __x86_64__
extern const LoopTable kAvx2Loops;
extern const LoopTable kAvx512Loops;
bool has_avx2();
bool has_avx512();
#endif

}  // namespace fumo::cpu
