// Elementwise methods that work in the receiver's own dtype.
#include <limits>

#include "ruby_ext/ext/methods.hpp"
#include "ruby_ext/ext/operands.hpp"

namespace fumo::ruby {
namespace {

VALUE apply(Op op, VALUE self) {
  const Handle& handle = handle_of(self);
  const Updating updating({self});
  return deliver(*handle.space, map(op, handle.array), {self});
}

template <Op Operation>
VALUE unary(VALUE self) {
  return apply(Operation, self);
}

template <Op Operation>
MethodRow row(Kinds kinds, const char* names) {
  return {kinds, names, method<unary<Operation>>()};
}

/// The least or greatest value of a real dtype, infinities included.
Number extreme(DType dtype, bool greatest) {
  if (!is_float(dtype)) return identity_of(greatest ? Op::Min : Op::Max, dtype);
  const double infinity = std::numeric_limits<double>::infinity();
  return Number::from_double(dtype, greatest ? infinity : -infinity);
}

VALUE absolute(VALUE self) {
  const Array& array = array_of(self);
  if (is_signed(array.dtype) && contains(array, extreme(array.dtype, false).to_int())) {
    fail(ErrorKind::Value, "cannot convert the minimum integer");
  }
  return apply(Op::Abs, self);
}

VALUE reciprocal(VALUE self) {
  const Array& array = array_of(self);
  if (is_integer(array.dtype) && contains(array, 0)) fail(ErrorKind::ZeroDivision, "divided by 0");
  return apply(Op::Reciprocal, self);
}

bool ever_exceeds(const Operand& first, const Operand& second) {
  const Number* a = first.input().number;
  const Number* b = second.input().number;
  if (a == nullptr || b == nullptr) return !all_within(map(Op::Gt, first, second), {0, 0});
  if (is_float(a->dtype)) return a->real() > b->real();
  return with_real_type(a->dtype, [&]<class T>(T) { return a->as<T>() > b->as<T>(); });
}

VALUE clip(VALUE self, VALUE least, VALUE greatest) {
  if (!RTEST(least) && !RTEST(greatest)) fail(ErrorKind::Argument, "min and max are not given");
  const Handle& handle = handle_of(self);
  const DType dtype = handle.array.dtype;
  const Operand low = RTEST(least) ? Operand(least, dtype) : Operand(extreme(dtype, false));
  const Operand high = RTEST(greatest) ? Operand(greatest, dtype) : Operand(extreme(dtype, true));
  const Updating updating({self, least, greatest});
  Array result = map(Op::Clip, handle.array, low, high);
  if (RTEST(least) && RTEST(greatest) && result.size() > 0 && ever_exceeds(low, high)) {
    fail(ErrorKind::Operation, "min is greater than max");
  }
  return deliver(*handle.space, std::move(result), {self, least, greatest});
}

VALUE fraction_and_whole(VALUE self) {
  const Handle& handle = handle_of(self);
  const Array& array = handle.array;
  const Updating updating({self});
  Array whole = map(Op::Trunc, array);
  const Number zero = Number::from_int(array.dtype, 0);
  const Array fraction = map(Op::Select, map(Op::IsInf, array), zero, map(Op::Sub, array, whole));
  const VALUE first = deliver(*handle.space, map(Op::CopySign, fraction, array), {self});
  return rb_assoc_new(first, wrap(*handle.space, std::move(whole)));
}

/// `Kept` is the part that stays.
template <Op Kept>
VALUE set_part(VALUE self, VALUE value) {
  const DType part = info(array_of(self).dtype).real;
  const Operand given(value, part);
  const Operation operation;  // Or another thread's write to the kept part could be lost.
  const Array& target = writable(self);
  Array changed = [&] {
    const Array kept = is_allocated(target) ? map(Kept, target) : filled(Number::from_int(part, 0), target.shape);
    return Kept == Op::Real ? map(Op::MakeComplex, kept, given) : map(Op::MakeComplex, given, kept);
  }();
  assign_result(target, std::move(changed));
  return value;
}

/// With a `nan:` keyword, of any value, NaN wins rather than loses.
template <Op Choose>
VALUE choose(VALUE klass, Args args) {
  static const std::array kNames{symbol("nan")};
  const auto [space, dtype] = array_class(klass);
  VALUE nan = Qnil;
  if (is_float(dtype)) take_keywords(args, kNames, {&nan, 1});
  check_arity(args, 2, 2);
  const Array a = to_array(args[0], dtype);
  const Operand b(args[1], dtype);
  if (nan == Qnil) return wrap(*space, map(Choose, a, b));
  const Array keeps_first = map(Op::Or, map(Choose == Op::Max ? Op::Ge : Op::Le, a, b), map(Op::IsNan, a));
  return wrap(*space, map(Op::Select, keeps_first, a, b));
}

}  // namespace

void define_elementwise(Namespace& space) {
  define_methods(space, {
                            row<Op::Neg>(kNumeric, "-@"),
                            row<Op::Square>(kNumeric, "square"),
                            row<Op::Sign>(kNumeric, "sign"),
                            row<Op::Not>(kIntegers | kBit, "~"),
                            row<Op::Floor>(kInexact, "floor"),
                            row<Op::Ceil>(kInexact, "ceil"),
                            row<Op::Round>(kInexact, "round"),
                            row<Op::Trunc>(kInexact, "trunc"),
                            row<Op::Rint>(kInexact, "rint"),
                            row<Op::IsNan>(kInexact, "isnan"),
                            row<Op::IsInf>(kInexact, "isinf"),
                            row<Op::IsPosInf>(kInexact, "isposinf"),
                            row<Op::IsNegInf>(kInexact, "isneginf"),
                            row<Op::IsFinite>(kInexact, "isfinite"),
                            row<Op::SignBit>(kFloats, "signbit"),
                            row<Op::Real>(kComplexes, "real"),
                            row<Op::Imag>(kComplexes, "imag"),
                            row<Op::Arg>(kComplexes, "arg angle"),
                            row<Op::Conj>(kComplexes, "conj conjugate"),
                            row<Op::TimesI>(kComplexes, "im"),
                            {kNumeric, "abs", method<absolute>()},
                            {kNumeric, "reciprocal", method<reciprocal>()},
                            {kReals, "clip", method<clip>()},
                            {kFloats, "modf", method<fraction_and_whole>()},
                            {kComplexes, "set_real real=", method<set_part<Op::Imag>>()},
                            {kComplexes, "set_imag imag=", method<set_part<Op::Real>>()},
                        });
  define_class_methods(space, {
                                  {kReals, "maximum", method<choose<Op::Max>>()},
                                  {kReals, "minimum", method<choose<Op::Min>>()},
                              });
}

}  // namespace fumo::ruby
