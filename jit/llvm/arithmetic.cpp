#include "jit/llvm/arithmetic.hpp"

#include "engine/error.hpp"
#include "jit/lowering.hpp"

namespace fumo::jit {
namespace {

struct Spelling {
  Op op;
  std::string_view for_float, for_signed, for_unsigned;
};

constexpr std::array<Spelling, 14> kInstructions{{
    {Op::Add, "fadd", "add", "add"},
    {Op::Sub, "fsub", "sub", "sub"},
    {Op::Mul, "fmul", "mul", "mul"},
    {Op::Div, "fdiv", "sdiv", "udiv"},
    {Op::Rem, "", "srem", "urem"},
    {Op::And, "", "and", "and"},
    {Op::Or, "", "or", "or"},
    {Op::Xor, "", "xor", "xor"},
    {Op::Shl, "", "shl", "shl"},
    {Op::Shr, "", "ashr", "lshr"},
    {Op::Eq, "fcmp oeq", "icmp eq", "icmp eq"},
    {Op::Ne, "fcmp une", "icmp ne", "icmp ne"},
    {Op::Lt, "fcmp olt", "icmp slt", "icmp ult"},
    {Op::Le, "fcmp ole", "icmp sle", "icmp ule"},
}};

std::string_view instruction(Op op, DType type) {
  for (const Spelling& row : kInstructions) {
    if (row.op == op) return is_float(type) ? row.for_float : is_signed(type) ? row.for_signed : row.for_unsigned;
  }
  fail_internally("the LLVM printer gets only primitives");
}

std::string_view intrinsic(Op op) {
  switch (op) {
    case Op::Abs: return "fabs";
    case Op::Sqrt: return "sqrt";
    case Op::Floor: return "floor";
    case Op::Ceil: return "ceil";
    case Op::Trunc: return "trunc";
    case Op::Rint: return "rint";
    default: return "";
  }
}

/// Stops LLVM from moving arithmetic across a conversion to halves, on which most CPUs work one lane at a time.
IrValue kept_single(IrWriter& writer, const IrValue& value) {
  return writer.call(value, "llvm.arithmetic.fence." + value.suffix(), {value});
}

/// LLVM's own conversion is a library call for each lane.
IrValue round_to_bfloat(IrWriter& writer, const IrValue& value) {
  const auto with = [&](std::string_view op, const IrValue& operand, std::int64_t constant) {
    return writer.binary(op, operand, {std::to_string(constant), "i32"});
  };
  const IrValue bits = writer.convert("bitcast", value, "i32");
  const IrValue bias = with("add", with("and", with("lshr", bits, 16), 1), 0x7FFF);
  const IrValue rounded = writer.binary("add", bits, bias);
  const IrValue quiet = with("or", bits, 0x400000);
  const IrValue chosen = writer.select(writer.compare("fcmp uno", value, value), quiet, rounded);
  return writer.convert("trunc", with("lshr", chosen, 16), "i16");
}

}  // namespace

IrValue IrArithmetic::apply(Op op, DType type, DType operand_type, const std::array<IrValue, 3>& in) {
  const auto& [a, b, c] = in;
  if (is_math_call(op, type)) return math_call(op, type, a, b);
  if (const auto name = intrinsic(op); !name.empty())
    return writer_.call(a, std::format("llvm.{}.{}", name, a.suffix()), {a});
  switch (op) {
    case Op::Select: return writer_.select(a, b, c);
    case Op::Cast: return cast(a, operand_type, type);
    case Op::BitCast:
      return writer_.convert(type == DType::Bit           ? "trunc"
                             : operand_type == DType::Bit ? "zext"
                                                          : "bitcast",
                             a, ir_element(type));
    case Op::WidenHFloat:
      return kept_single(writer_, writer_.convert("fpext", writer_.convert("bitcast", a, "half"), "float"));
    case Op::NarrowHFloat:
      return writer_.convert("bitcast", writer_.convert("fptrunc", kept_single(writer_, a), "half"), "i16");
    case Op::NarrowBFloat: return round_to_bfloat(writer_, a);
    case Op::Neg: return writer_.define(a, "fneg " + a.typed());
    case Op::Min:
    case Op::Max: return extreme(op, type, a, b);
    case Op::Fma: {
      const int lanes = std::max({a.lanes, b.lanes, c.lanes});
      const IrValue first = writer_.splat(a, lanes);
      return writer_.call(first, "llvm.fma." + first.suffix(),
                          {first, writer_.splat(b, lanes), writer_.splat(c, lanes)});
    }
    default:
      return info(op).yields == Yields::Bit ? compare(op, operand_type, a, b)
                                            : writer_.binary(instruction(op, type), a, b);
  }
}

IrValue IrArithmetic::cast(const IrValue& value, DType from, DType to) {
  const bool widens = from == DType::Bit || size_of(to) > size_of(from);
  std::string_view op = !widens ? "trunc" : is_signed(from) ? "sext" : "zext";
  if (is_float(from) && is_float(to)) {
    op = widens ? "fpext" : "fptrunc";
  } else if (is_float(from)) {
    op = is_signed(to) ? "fptosi" : "fptoui";
  } else if (is_float(to)) {
    op = is_signed(from) ? "sitofp" : "uitofp";
  }
  return writer_.convert(op, value, ir_element(to));
}

IrValue IrArithmetic::compare(Op op, DType type, const IrValue& a, const IrValue& b) {
  return writer_.compare(instruction(op, type), a, b);
}

IrValue IrArithmetic::extreme(Op op, DType type, const IrValue& a, const IrValue& b) {
  // As two selections, the first is a single instruction on x86.
  const IrValue plain = writer_.select(op == Op::Min ? compare(Op::Lt, type, b, a) : compare(Op::Lt, type, a, b), b, a);
  return is_float(type) ? writer_.select(writer_.compare("fcmp uno", a, a), b, plain) : plain;
}

IrValue IrArithmetic::math_call(Op op, DType type, const IrValue& a, const IrValue& b) {
  if (!spills_[0]) spills_ = {writer_.reserve("double", lanes_), writer_.reserve("double", lanes_)};
  const int lanes = std::max(a.lanes, b.lanes);
  const IrValue first = writer_.splat(a, lanes);
  writer_.store(first, spills_[0]);
  if (b) writer_.store(writer_.splat(b, lanes), spills_[1]);
  writer_.call({}, std::format("fumo_{}_{}", info(op).name, info(type).name),
               {spills_[0], spills_[0], spills_[b ? 1 : 0], ir_integer(std::max(lanes, 1))});
  return writer_.load(first, spills_[0]);
}

}  // namespace fumo::jit
