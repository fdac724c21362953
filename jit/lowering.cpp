#include "jit/lowering.hpp"

#include "engine/error.hpp"
#include "jit/lowering/definitions.hpp"

namespace fumo::jit {
namespace lowering {
namespace {

using Operands = std::array<Parts, 3>;

/// The frame instruction for one part of its value.
Value lower_frame_part(Builder& builder, const Instr& instr, const Operands& in, int part) {
  Instr lowered = instr;
  lowered.type = info(instr.type).real;
  lowered.in = {in[0].re.id, in[1].re.id, in[2].re.id};
  if (!is_complex(instr.type)) return builder.emit(lowered);
  switch (instr.op) {
    case Op::Literal: lowered.data = part == 0 ? instr.data : 0; break;
    case Op::Param: lowered.data += part; break;
    case Op::Reduce:
      if (static_cast<Op>(instr.data) != Op::Add) undefined(static_cast<Op>(instr.data), instr.type);
      [[fallthrough]];
    case Op::Nearby:
      if (part == 1) lowered.in[0] = in[0].im.id;
      break;
    default:
      lowered.displacement = 2 * instr.displacement + part;
      if (instr.in[1] != kNoValue) lowered.in[1] = (in[1].re + in[1].re).id;
      if (part == 1) lowered.in[2] = in[2].im.id;
  }
  return builder.emit(lowered);
}

Parts lower_cast(Parts from, DType type) {
  if (type == DType::Bit && from.is_complex()) return {cast(from.re, type) | cast(from.im, type)};
  const Value real = cast(from.re, info(type).real);
  if (!is_complex(type)) return {real};
  return {real, from.is_complex() ? cast(from.im, real.type) : real.like(0)};
}

Parts lower_instruction(Builder& builder, const Instr& instr, const Operands& in) {
  const auto& [a, b, c] = in;
  switch (instr.op) {
    case Op::Literal:
    case Op::Param:
    case Op::Index:
    case Op::Load:
    case Op::Store:
    case Op::Reduce:
    case Op::Nearby:
      return {lower_frame_part(builder, instr, in, 0),
              is_complex(instr.type) ? lower_frame_part(builder, instr, in, 1) : Value{}};
    case Op::Cast: return lower_cast(a, instr.type);
    case Op::BitCast: return {reinterpret(a.re, instr.type)};
    case Op::Select: return select(a.re, b, c);
    case Op::MakeComplex: return {a.re, b.re};
    default: return a.is_complex() ? lower_complex(instr.op, a, b) : Parts{lower_real(instr.op, a.re, b.re, c.re)};
  }
}

bool only_moves_bits(Op op) {
  return op == Op::Literal || op == Op::Param || op == Op::Load || op == Op::Store || op == Op::Copy ||
         op == Op::Select || op == Op::BitCast || op == Op::Nearby;
}

/// Halves are widened for each operation and rounded after it, so fusing changes nothing.
Parts lower_with_halves(Builder& builder, const Kernel& kernel, Instr instr, Operands in) {
  const DType result = instr.type;
  if (only_moves_bits(instr.op)) {
    if (is_half(result)) instr.type = DType::UInt16;
    return lower_instruction(builder, instr, in);
  }
  const auto type_of = [&](std::size_t i) {
    return instr.in[i] == kNoValue ? DType::Bit : kernel.code[instr.in[i]].type;
  };
  for (std::size_t i = 0; i < in.size(); ++i) {
    if (is_half(type_of(i))) in[i] = {widen(in[i].re, type_of(i))};
  }
  if (instr.op == Op::NearlyEq && is_half(type_of(0))) return {nearly_equal(in[0].re, in[1].re, type_of(0))};
  if (!is_half(result)) return lower_instruction(builder, instr, in);
  check(instr.op != Op::Reduce, "halves are reduced in single precision");
  return {narrow(instr.op == Op::Cast ? in[0].re : lower_real(instr.op, in[0].re, in[1].re, in[2].re), result)};
}

}  // namespace

void undefined(Op op, DType type) {
  fail(ErrorKind::Type, std::string(info(op).name) + " is not defined for " + std::string(info(type).name));
}

}  // namespace lowering

Kernel lower(const Kernel& kernel, Target target) {
  lowering::Builder builder(target);
  std::vector<lowering::Parts> values;
  values.reserve(kernel.code.size());
  for (const Instr& instr : kernel.code) {
    lowering::Operands in{};
    for (std::size_t i = 0; i < in.size(); ++i) {
      if (instr.in[i] != kNoValue) in[i] = values[instr.in[i]];
    }
    values.push_back(lowering::lower_with_halves(builder, kernel, instr, in));
  }
  Kernel lowered = kernel;
  lowered.code = builder.live_code();
  for (Kernel& tail : lowered.tails) tail = lower(tail, target);
  return lowered;
}

}  // namespace fumo::jit
