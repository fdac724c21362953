// The arithmetic primitives in LLVM IR, on scalars or vectors.
#pragma once

#include "jit/llvm/ir_writer.hpp"

namespace fumo::jit {

class IrArithmetic {
 public:
  IrArithmetic(IrWriter& writer, int lanes) : writer_(writer), lanes_(lanes) {}

  /// `operand_type` is that of the first operand.
  IrValue apply(Op op, DType type, DType operand_type, const std::array<IrValue, 3>& in);

 private:
  IrValue cast(const IrValue& value, DType from, DType to);
  IrValue compare(Op op, DType type, const IrValue& a, const IrValue& b);
  IrValue extreme(Op op, DType type, const IrValue& a, const IrValue& b);
  IrValue math_call(Op op, DType type, const IrValue& a, const IrValue& b);

  IrWriter& writer_;
  int lanes_;
  /// Where math calls take their operands and leave their result.
  std::array<IrValue, 2> spills_;
};

}  // namespace fumo::jit
