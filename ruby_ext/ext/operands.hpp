// Arguments as operands: the dtype in which two meet, and the conversion to it.
#pragma once

#include <optional>
#include <variant>

#include "engine/operations.hpp"
#include "ruby_ext/ext/handle.hpp"

namespace fumo::ruby {

DType upcast(const Namespace& space, DType first, DType second);
/// The dtype in which an array of `dtype` meets a number, Scalar, Array or array. Nothing if that is RObject,
/// which is for `forward_to_robject`. Anything else is a type error.
std::optional<DType> upcast_with(const Namespace& space, DType dtype, VALUE other);
/// Calls the running method on `self` cast to RObject.
VALUE forward_to_robject(VALUE self, Args args);

/// An upcast may lead to a dtype that lacks the running method: a no-method error unless it is among `kinds`.
void require_method(const Namespace& space, DType dtype, Kinds kinds);

/// A cast error from complex to real, which Numo refuses.
void check_castable(const Handle& from, DType to);
/// What `cast` makes of anything. An array of that dtype is not copied.
Array to_array(VALUE value, DType dtype);

/// An argument cast to a dtype. A number stays a number, and an array of that dtype is only borrowed.
class Operand {
 public:
  Operand(VALUE value, DType dtype);
  explicit Operand(const Number& number) : owned_(number) {}

  operator Input() const { return input(); }
  [[nodiscard]] Input input() const {
    if (borrowed_ != nullptr) return *borrowed_;
    if (const auto* number = std::get_if<Number>(&owned_)) return *number;
    return std::get<Array>(owned_);
  }
  /// A number becomes a zero-dimensional array.
  [[nodiscard]] Array array() const;

 private:
  const Array* borrowed_ = nullptr;
  std::variant<Number, Array> owned_;
};

}  // namespace fumo::ruby
