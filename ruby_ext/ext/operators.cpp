// Methods of two operands, which meet in their upcast dtype.
#include "ruby_ext/ext/methods.hpp"
#include "ruby_ext/ext/numbers.hpp"
#include "ruby_ext/ext/operands.hpp"
#include "ruby_ext/ext/scalar.hpp"

namespace fumo::ruby {
namespace {

/// Larger powers are left to the engine's loop, which multiplies in the same order.
constexpr std::int64_t kLargestExpandedPower = 16;

/// A call's operands, and the dtype that they meet in.
struct Pair {
  Namespace& space;
  VALUE self, other;
  DType dtype;

  [[nodiscard]] Operand left() const { return {self, dtype}; }
  [[nodiscard]] Operand right() const { return {other, dtype}; }
  /// An operand that had to be cast is not written in place, whatever the result's dtype.
  [[nodiscard]] VALUE give(Array&& result) const {
    if (result.dtype != dtype) return wrap(space, std::move(result));
    return deliver(space, std::move(result), {self, other});
  }
};

using Body = VALUE (*)(const Pair&);

/// Bit's own operators cast the other operand to Bit.
VALUE with_pair(VALUE self, VALUE other, Kinds kinds, Body body) {
  const Handle& handle = handle_of(self);
  const DType own = handle.array.dtype;
  const std::optional<DType> dtype = own == DType::Bit ? own : upcast_with(*handle.space, own, other);
  if (!dtype) return forward_to_robject(self, {&other, 1});
  if (*dtype != own) require_method(*handle.space, *dtype, kinds);
  const Updating updating({self, other});
  return body({*handle.space, self, other, *dtype});
}

template <Kinds Defined, Body Compute>
VALUE binary(VALUE self, VALUE other) {
  return with_pair(self, other, Defined, Compute);
}

template <Kinds Defined, Body Compute>
MethodRow row(const char* names) {
  return {Defined, names, method<binary<Defined, Compute>>()};
}

/// Most calls need no cast, check or write in place. For those this is `Operation`, and for the rest `Compute`.
template <Kinds Defined, Op Operation, Body Compute>
VALUE usual(VALUE self, VALUE other) {
  const Handle& handle = handle_of(self);
  const Array& left = handle.array;
  if (!handle.inplace && (is_float(left.dtype) || Operation != Op::Div)) [[likely]] {
    if (is_array(other)) {
      const Handle& right = handle_of(other);
      if (right.array.dtype == left.dtype && !right.inplace)
        return wrap_made(*handle.space, [&] { return map(Operation, left, right.array); });
    } else if (RB_FLONUM_P(other) ? is_float(left.dtype) : RB_FIXNUM_P(other)) {
      return wrap_made(*handle.space, [&] { return map(Operation, left, to_number(other, left.dtype)); });
    }
  }
  return with_pair(self, other, Defined, Compute);
}

VALUE apply(Op op, const Pair& pair) {
  const Operand right = pair.right();
  return pair.give(map(op, pair.left(), right));
}

template <Op Operation>
VALUE plain(const Pair& pair) {
  return apply(Operation, pair);
}

template <Kinds Defined, Op Operation, Body Compute = plain<Operation>>
MethodRow op_row(const char* names) {
  return {Defined, names, method<usual<Defined, Operation, Compute>>()};
}

VALUE nearly_equal(const Pair& pair) { return apply(is_integer(pair.dtype) ? Op::Eq : Op::NearlyEq, pair); }

/// Operations never trap, so an integer division is checked here, at the call.
Array divide(Op op, Input dividend, Input divisor) {
  Array result = map(op, dividend, divisor);
  if (!is_integer(result.dtype) || result.size() == 0) return result;
  if (divisor.array != nullptr ? contains(*divisor.array, 0) : divisor.number->to_int() == 0) {
    fail(ErrorKind::ZeroDivision, "divided by 0");
  }
  return result;
}

Op remainder_of(const Namespace& space) { return space.follows_cumo ? Op::FloorMod : Op::Rem; }

VALUE quotient(const Pair& pair) {
  const Operand divisor = pair.right();
  return pair.give(divide(Op::Div, pair.left(), divisor));
}

VALUE remainder(const Pair& pair) {
  const Operand divisor = pair.right();
  return pair.give(divide(remainder_of(pair.space), pair.left(), divisor));
}

VALUE quotient_and_remainder(const Pair& pair) {
  const Operand divisor = pair.right();
  const Operand dividend = pair.left();
  Array whole = divide(pair.space.follows_cumo ? Op::FloorDiv : Op::Div, dividend, divisor);
  Array rest = map(remainder_of(pair.space), dividend, divisor);
  const VALUE first = pair.give(std::move(whole));
  return rb_assoc_new(first, wrap(pair.space, std::move(rest)));
}

/// Squares and multiplies from the lowest bit up, as Numo does, for an exponent of 1 or more.
Array expanded_power(Array base, std::int64_t exponent) {
  if (exponent == 1) return copy(base);
  // A complex product with 1 can change a zero's sign or make a NaN, so it is not left out.
  const bool starts_at_one = is_complex(base.dtype) && exponent > 2 && exponent % 2 == 0;
  Array product = starts_at_one ? filled(Number::from_int(base.dtype, 1), {}) : Array{};
  for (; exponent > 1; exponent >>= 1) {
    if ((exponent & 1) != 0) product = product.storage ? map(Op::Mul, product, base) : base;
    base = map(Op::Square, base);
  }
  return product.storage ? map(Op::Mul, product, base) : base;
}

Array integer_power(const Operand& base, const Operand& exponent) {
  if (const Number* number = exponent.input().number) {
    const DType dtype = base.input().dtype();
    // A half's power is rounded once, which only a square does by itself.
    if (is_half(dtype) && number->to_int() != 2) return map(Op::PowInt, base, exponent);
    const std::int64_t power = number->to_int();
    const bool small = power != 0 && std::abs(power) <= kLargestExpandedPower;
    if (small && power > 0) return expanded_power(base.array(), power);
    if (small && !is_integer(dtype)) return map(Op::Reciprocal, expanded_power(base.array(), -power));
  }
  return map(Op::PowInt, base, exponent);
}

VALUE power(const Pair& pair) {
  const VALUE other = pair.other;
  if (is_array(other) ? array_of(other).dtype == DType::Int32
                      : number_kind(other) == NumberKind::Integer && !RB_TYPE_P(other, T_BIGNUM)) {
    const Operand exponent(other, DType::Int32);
    return pair.give(integer_power(pair.left(), exponent));
  }
  // A product is the correctly rounded square, which is what `pow` aims at.
  if (is_float(pair.dtype) && RB_FLOAT_TYPE_P(other) && to_double(other) == 2) {
    return pair.give(map(Op::Square, pair.left()));
  }
  return apply(Op::Pow, pair);
}

VALUE equals(VALUE self, VALUE other) {
  const Handle& handle = handle_of(self);
  if (is_robject(other)) return forward_to_robject(self, {&other, 1});
  const DType own = handle.array.dtype;
  const DType dtype = is_array(other) && own != DType::Bit ? upcast(*handle.space, own, array_of(other).dtype) : own;
  if (is_array(other) && array_of(other).shape != handle.array.shape) return Qfalse;
  const Array right = to_array(other, dtype);
  if (right.shape != handle.array.shape) return Qfalse;
  return right.size() == 0 || all_within(map(Op::Eq, Operand(self, dtype), right), {1, 1}) ? Qtrue : Qfalse;
}

}  // namespace

void define_operators(Namespace& space) {
  define(space.narray, "==", method<equals>());
  define_methods(space, {
                            op_row<kNumeric, Op::Add>("+"),
                            op_row<kNumeric, Op::Sub>("-"),
                            op_row<kNumeric, Op::Mul>("*"),
                            op_row<kNumeric, Op::Div, quotient>("/"),
                            row<kReals, remainder>("%"),
                            row<kReals, quotient_and_remainder>("divmod"),
                            row<kNumeric, power>("** pow"),
                            op_row<kInexact, Op::CopySign>("copysign"),
                            op_row<kIntegers | kBit, Op::And>("&"),
                            op_row<kIntegers | kBit, Op::Or>("|"),
                            op_row<kIntegers | kBit, Op::Xor>("^"),
                            op_row<kIntegers, Op::Shl>("<<"),
                            op_row<kIntegers, Op::Shr>(">>"),
                            op_row<kEveryKind, Op::Eq>("eq"),
                            op_row<kNumeric, Op::Ne>("ne"),
                            row<kNumeric, nearly_equal>("nearly_eq close_to"),
                            op_row<kReals, Op::Lt>("lt <"),
                            op_row<kReals, Op::Le>("le <="),
                            op_row<kReals, Op::Gt>("gt >"),
                            op_row<kReals, Op::Ge>("ge >="),
                        });
}

}  // namespace fumo::ruby
