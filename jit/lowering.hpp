// From operations to primitives: the one place that says what each operation computes.
#pragma once

#include "engine/backend.hpp"

namespace fumo::jit {

/// Rewrites `kernel.code` with real types and primitives alone, sharing equal values and dropping unused ones.
/// A complex Load or Store becomes two, told apart by their displacement. Arguments keep their positions.
/// A half becomes the UInt16 that holds its bits.
///
/// The primitives, which are all that the printers and the interpreter know:
///   the frame       Literal Param Index Load Store Reduce
///   any type        Select Cast BitCast Min Max Eq Ne Lt Le
///   numbers         Add Sub Mul Div
///   integers        Rem Shl Shr
///   integers, Bit   And Or Xor
///   floats          Neg Abs Sqrt Fma Floor Ceil Trunc Rint, and the functions that `is_math_call` names
///   halves          WidenHFloat NarrowHFloat NarrowBFloat
///   CUDA's SFloat   Clamp
/// They are narrower than the operations of the same names: an integer Div or Rem never gets 0 or overflows, a
/// shift count is below the width, a Cast from float to integer is in range, and none is to Bit. That holds for
/// any input, because lanes that a mask turns off compute on arbitrary values.
Kernel lower(const Kernel& kernel, Target target);

/// Whether the primitive calls the target's math library: CUDA's, or SLEEF. Each has the name of its C function
/// (Rem is fmod), and one or two operands of its own type.
constexpr bool is_math_call(Op op, DType type) {
  return is_float(type) && (info(op).cost == Cost::Library || op == Op::Rem);
}

}  // namespace fumo::jit
