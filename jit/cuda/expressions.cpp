#include "jit/cuda/expressions.hpp"

#include <cctype>
#include <format>

namespace fumo::jit {
namespace {

std::string_view infix(Op op) {
  switch (op) {
    case Op::Add: return "+";
    case Op::Sub: return "-";
    case Op::Mul: return "*";
    case Op::Div: return "/";
    case Op::Rem: return "%";
    case Op::And: return "&";
    case Op::Or: return "|";
    case Op::Xor: return "^";
    case Op::Shl: return "<<";
    case Op::Shr: return ">>";
    case Op::Eq: return "==";
    case Op::Ne: return "!=";
    case Op::Lt: return "<";
    case Op::Le: return "<=";
    default: return "";
  }
}

std::string c_function(Op op, DType type) {
  std::string name(op == Op::Abs ? "fabs" : op == Op::Rem ? "fmod" : info(op).name);
  name[0] = static_cast<char>(std::tolower(name[0]));
  return type == DType::SFloat ? name + "f" : name;
}

}  // namespace

std::string cuda_type(DType type) {
  if (type == DType::Bit) return "bool";
  return std::format("{}{}", is_float(type) ? 'f' : is_signed(type) ? 'i' : 'u', 8 * size_of(type));
}

std::string cuda_stored_type(DType type) { return type == DType::Bit ? "u8" : cuda_type(type); }

const char* cuda_template_for(Op op) {
  return op == Op::WidenHFloat || op == Op::NarrowHFloat || op == Op::NarrowBFloat ? "half.cu" : nullptr;
}

std::string cuda_constant(const Number& number) {
  const auto bits = number.as<std::uint64_t>();
  if (!is_float(number.dtype)) return std::format("{}({:#x}ULL)", cuda_type(number.dtype), bits);
  return std::format("bit_cast<{}>({:#x}{})", cuda_type(number.dtype), bits,
                     number.dtype == DType::SFloat ? "U" : "ULL");
}

std::string cuda_expression(Op op, DType type, DType operand_type, const std::array<std::string, 3>& in) {
  const auto& [a, b, c] = in;
  const std::string result = cuda_type(type);
  switch (op) {
    case Op::Select: return std::format("{} ? {} : {}", a, b, c);
    case Op::Cast: return std::format("{}({})", result, a);
    case Op::BitCast: return std::format("bit_cast<{}>({})", result, a);
    case Op::WidenHFloat: return std::format("widen_hfloat({})", a);
    case Op::NarrowHFloat: return std::format("narrow_to_hfloat({})", a);
    case Op::NarrowBFloat: return std::format("narrow_to_bfloat({})", a);
    case Op::Neg: return "-" + a;
    case Op::Min: return std::format("lesser({}, {})", a, b);
    case Op::Max: return std::format("greater({}, {})", a, b);
    case Op::Clamp: return std::format("clamp({}, {}, {})", a, b, c);
    default: break;
  }
  const std::string_view symbol = infix(op);
  if (symbol.empty() || (op == Op::Rem && is_float(type))) {
    return std::format("{}({}{}{})", c_function(op, type), a, b.empty() ? "" : ", " + b, c.empty() ? "" : ", " + c);
  }
  // Signed overflow is undefined in C++, but has to wrap here.
  if (is_integer(operand_type) && (op == Op::Add || op == Op::Sub || op == Op::Mul || op == Op::Shl)) {
    const char* wide = size_of(type) == 8 ? "u64" : "u32";
    return std::format("{}({}({}) {} {}({}))", result, wide, a, symbol, wide, b);
  }
  return std::format("{} {} {}", a, symbol, b);
}

}  // namespace fumo::jit
