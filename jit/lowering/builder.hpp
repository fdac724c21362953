// Writes primitives as ordinary expressions, and gives equal expressions one instruction.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <tuple>
#include <vector>

#include "engine/backend.hpp"

namespace fumo::jit::lowering {

class Builder;

/// A real value in the code being built. The default one stands for an absent operand.
struct Value {
  Builder* builder = nullptr;
  std::int32_t id = kNoValue;
  DType type = DType::Bit;

  [[nodiscard]] int bits() const { return static_cast<int>(8 * size_of(type)); }
  /// A literal of this value's type.
  [[nodiscard]] Value like(double number) const;
  /// A literal of this value's type, made of the low bits of `pattern`.
  [[nodiscard]] Value with_bits(std::uint64_t pattern) const;
};

class Builder {
 public:
  explicit Builder(Target target) : target_(target) {}

  [[nodiscard]] Target target() const { return target_; }
  [[nodiscard]] bool is_literal(Value value) const { return code_[value.id].op == Op::Literal; }
  Value emit(const Instr& instr);
  Value literal(DType type, std::uint64_t pattern);
  /// The Stores, and what they need.
  [[nodiscard]] std::vector<Instr> live_code() const;

 private:
  using Key = std::tuple<Op, DType, std::array<std::int32_t, 3>, std::int32_t, std::int32_t, std::int64_t>;

  Target target_;
  std::vector<Instr> code_;
  std::map<Key, std::int32_t> known_;
};

/// One primitive whose result has the type of `a`.
Value primitive(Op op, Value a, Value b = {}, Value c = {});
/// Eq, Ne, Lt or Le.
Value compare(Op op, Value a, Value b);
Value select(Value condition, Value then, Value otherwise);
/// The primitive Cast: never to Bit, and a float must be in the integer's range.
Value convert(Value value, DType type);
Value reinterpret(Value value, DType type);

/// An operand that may be written as a number, which then takes the type of the value beside it.
class Operand {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  Operand(Value value) : value_(value) {}
  Operand(double number) : number_(number) {}
  // NOLINTEND(google-explicit-constructor)
  [[nodiscard]] Value beside(const Operand& other) const {
    return value_.builder != nullptr ? value_ : other.value_.like(number_);
  }

 private:
  Value value_;
  double number_ = 0;
};

Value operator+(Operand a, Operand b);
Value operator-(Operand a, Operand b);
Value operator*(Operand a, Operand b);
Value operator/(Operand a, Operand b);
Value operator&(Operand a, Operand b);
Value operator|(Operand a, Operand b);
Value operator^(Operand a, Operand b);
Value operator<<(Operand a, Operand b);
Value operator>>(Operand a, Operand b);
Value operator<(Operand a, Operand b);
Value operator<=(Operand a, Operand b);
Value operator>(Operand a, Operand b);
Value operator>=(Operand a, Operand b);
Value equal(Operand a, Operand b);
Value unequal(Operand a, Operand b);
Value operator-(Value a);
/// Flips a Bit, or every bit of an integer.
Value operator~(Value a);
/// `select`, where one choice may be a number.
Value choose(Value condition, Operand then, Operand otherwise);
Value fma(Value a, Operand b, Operand c);
inline Value abs(Value a) { return primitive(Op::Abs, a); }
inline Value sqrt(Value a) { return primitive(Op::Sqrt, a); }
/// These keep a NaN, and are one instruction on common CPUs, which Min and Max are not.
Value at_most(Value value, Operand limit);
Value at_least(Value value, Operand limit);

/// The unsigned type of the same size.
DType unsigned_type(DType type);
/// The signed type of the same size.
DType signed_type(DType type);
inline Value bits_of(Value value) { return reinterpret(value, unsigned_type(value.type)); }

}  // namespace fumo::jit::lowering
