// Writes the text of one LLVM function.
#pragma once

#include <format>
#include <functional>
#include <set>
#include <string>

#include "engine/kernel.hpp"

namespace fumo::jit {

/// An operand: a register's name or a constant, with its type.
struct IrValue {
  std::string name;
  std::string element;  ///< Such as "float".
  int lanes = 0;        ///< 0 for a scalar.

  [[nodiscard]] std::string type() const { return lanes == 0 ? element : std::format("<{} x {}>", lanes, element); }
  [[nodiscard]] std::string typed() const { return type() + " " + name; }
  /// As it is spelt in an intrinsic's name.
  [[nodiscard]] std::string suffix() const;
  [[nodiscard]] IrValue with_element(std::string other) const { return {"", std::move(other), lanes}; }
  explicit operator bool() const { return !name.empty(); }
};

/// In a register. A Bit is an i1 there, and an i8 in memory.
std::string ir_element(DType type);
IrValue ir_integer(std::int64_t value);
IrValue ir_constant(const Number& number);
/// The vector whose lane `i` is `lane(i)`.
IrValue ir_lanes(const std::string& element, int lanes, const std::function<std::int64_t(int)>& lane);

class IrWriter {
 public:
  /// Emits `text` as the definition of a new register with the type of `like`.
  IrValue define(const IrValue& like, const std::string& text);
  void statement(const std::string& text);

  IrValue binary(std::string_view op, const IrValue& a, const IrValue& b);
  IrValue compare(std::string_view op, const IrValue& a, const IrValue& b);
  IrValue select(const IrValue& condition, const IrValue& a, const IrValue& b);
  IrValue convert(std::string_view op, const IrValue& value, const std::string& element);
  IrValue minimum(const IrValue& a, const IrValue& b) { return select(compare("icmp slt", a, b), a, b); }
  /// Declares the function too. `like` has no element for one that returns nothing.
  IrValue call(const IrValue& like, const std::string& function, std::initializer_list<IrValue> arguments);
  /// A scalar in every lane. A vector, or any value if `lanes` is 0, stays as it is.
  IrValue splat(const IrValue& value, int lanes);
  /// Lane `i` of the result is lane `pick(i)` of `value`.
  IrValue shuffle(const IrValue& value, int lanes, const std::function<std::int64_t(int)>& pick);

  /// Room on the stack, for the whole call.
  IrValue reserve(const std::string& element, std::int64_t count);
  IrValue offset(const IrValue& pointer, const std::string& element, const IrValue& index);
  IrValue load(const IrValue& like, const IrValue& pointer);
  void store(const IrValue& value, const IrValue& pointer);

  /// Runs `body(i)` while `i < end`. It returns the next `i`.
  void loop(const IrValue& begin, const IrValue& end, const std::function<IrValue(const IrValue&)>& body);
  void when(const IrValue& condition, const std::function<void()>& body, const std::function<void()>& otherwise = {});

  [[nodiscard]] std::string module(std::string_view signature) const;

 private:
  std::string label() { return std::format("b{}", next_++); }
  void start_block(const std::string& name);

  std::string stack_;
  std::string body_;
  std::set<std::string> declarations_;
  int next_ = 0;
};

}  // namespace fumo::jit
