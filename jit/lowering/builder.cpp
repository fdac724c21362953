#include "jit/lowering/builder.hpp"

#include <bit>

#include "engine/error.hpp"

namespace fumo::jit::lowering {
namespace {

Value binary(Op op, const Operand& a, const Operand& b) {
  const Value first = a.beside(b);
  const Value second = b.beside(a);
  return info(op).yields == Yields::Bit ? compare(op, first, second) : primitive(op, first, second);
}

Value emit(Op op, DType type, Value a, Value b = {}, Value c = {}) {
  return a.builder->emit({.op = op, .type = type, .in = {a.id, b.id, c.id}});
}

DType with_size_of(DType type, Kind kind) {
  const auto* found = std::ranges::find_if(
      kDTypes, [&](const DTypeInfo& other) { return other.kind == kind && other.bytes == size_of(type); });
  return static_cast<DType>(found - kDTypes.begin());
}

}  // namespace

Value Value::like(double number) const {
  if (type == DType::SFloat) return with_bits(std::bit_cast<std::uint32_t>(static_cast<float>(number)));
  if (type == DType::DFloat) return with_bits(std::bit_cast<std::uint64_t>(number));
  return with_bits(static_cast<std::uint64_t>(static_cast<std::int64_t>(number)));
}

Value Value::with_bits(std::uint64_t pattern) const { return builder->literal(type, pattern); }

Value Builder::literal(DType type, std::uint64_t pattern) {
  const std::uint64_t mask = type == DType::Bit ? 1 : ~std::uint64_t{0} >> (64 - 8 * size_of(type));
  return emit({.op = Op::Literal, .type = type, .data = static_cast<std::int64_t>(pattern & mask)});
}

Value Builder::emit(const Instr& instr) {
  const Key key{instr.op, instr.type, instr.in, instr.access, instr.displacement, instr.data};
  const auto [entry, is_new] = known_.try_emplace(key, static_cast<std::int32_t>(code_.size()));
  if (is_new) code_.push_back(instr);
  return {this, entry->second, instr.type};
}

std::vector<Instr> Builder::live_code() const {
  std::vector<bool> live(code_.size());
  for (auto id = code_.size(); id-- > 0;) {
    if (code_[id].op == Op::Store) live[id] = true;
    for (const int operand : code_[id].in) {
      if (live[id] && operand != kNoValue) live[operand] = true;
    }
  }
  std::vector<Instr> kept;
  std::vector<std::int32_t> renamed(code_.size());
  for (std::size_t id = 0; id < code_.size(); ++id) {
    if (!live[id]) continue;
    renamed[id] = static_cast<std::int32_t>(kept.size());
    for (auto& operand : kept.emplace_back(code_[id]).in) {
      if (operand != kNoValue) operand = renamed[operand];
    }
  }
  return kept;
}

Value primitive(Op op, Value a, Value b, Value c) {
  check((b.id == kNoValue || b.type == a.type) && (c.id == kNoValue || c.type == a.type), "operands share a dtype");
  return emit(op, a.type, a, b, c);
}

Value compare(Op op, Value a, Value b) {
  check(a.type == b.type, "compared values share a dtype");
  return emit(op, DType::Bit, a, b);
}

Value select(Value condition, Value then, Value otherwise) {
  check(condition.type == DType::Bit && then.type == otherwise.type, "a Bit selects between values of one dtype");
  return then.id == otherwise.id ? then : emit(Op::Select, then.type, condition, then, otherwise);
}

Value convert(Value value, DType type) { return value.type == type ? value : emit(Op::Cast, type, value); }

Value reinterpret(Value value, DType type) {
  check(size_of(type) == size_of(value.type), "a bit cast keeps the size");
  return value.type == type ? value : emit(Op::BitCast, type, value);
}

Value operator+(Operand a, Operand b) { return binary(Op::Add, a, b); }
Value operator-(Operand a, Operand b) { return binary(Op::Sub, a, b); }
Value operator*(Operand a, Operand b) { return binary(Op::Mul, a, b); }
Value operator/(Operand a, Operand b) { return binary(Op::Div, a, b); }
Value operator&(Operand a, Operand b) { return binary(Op::And, a, b); }
Value operator|(Operand a, Operand b) { return binary(Op::Or, a, b); }
Value operator^(Operand a, Operand b) { return binary(Op::Xor, a, b); }
Value operator<<(Operand a, Operand b) { return binary(Op::Shl, a, b); }
Value operator>>(Operand a, Operand b) { return binary(Op::Shr, a, b); }
Value operator<(Operand a, Operand b) { return binary(Op::Lt, a, b); }
Value operator<=(Operand a, Operand b) { return binary(Op::Le, a, b); }
Value operator>(Operand a, Operand b) { return binary(Op::Lt, b, a); }
Value operator>=(Operand a, Operand b) { return binary(Op::Le, b, a); }
Value equal(Operand a, Operand b) { return binary(Op::Eq, a, b); }
Value unequal(Operand a, Operand b) { return binary(Op::Ne, a, b); }
Value operator-(Value a) { return is_float(a.type) ? primitive(Op::Neg, a) : 0 - a; }
Value operator~(Value a) { return a ^ -1; }

Value choose(Value condition, Operand then, Operand otherwise) {
  const Value first = then.beside(otherwise);
  return select(condition, first, otherwise.beside(then));
}

Value fma(Value a, Operand b, Operand c) {
  const Value factor = b.beside(a);
  return primitive(Op::Fma, a, factor, c.beside(a));
}

Value at_most(Value value, Operand limit) { return choose(limit < value, limit, value); }
Value at_least(Value value, Operand limit) { return choose(value < limit, limit, value); }

DType unsigned_type(DType type) { return with_size_of(type, Kind::Unsigned); }
DType signed_type(DType type) { return with_size_of(type, Kind::Signed); }

}  // namespace fumo::jit::lowering
