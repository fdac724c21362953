// Filling an array by a rule: fill, seq, logseq and eye.

#include <cmath>

#include "ruby_ext/ext/axes.hpp"
#include "ruby_ext/ext/methods.hpp"
#include "ruby_ext/ext/numbers.hpp"
#include "ruby_ext/ext/operands.hpp"
#include "ruby_ext/ext/scalar.hpp"

namespace fumo::ruby {
namespace {

VALUE fill(VALUE self, VALUE value) {
  const Handle& handle = handle_of(self);
  const DType dtype = handle.array.dtype;
  const bool lazy = is_scalar(value) || (is_array(value) && array_of(value).rank() == 0 && handle.space->follows_cumo);
  if (lazy) {
    const Operand operand(value, dtype);
    assign(writable(self), operand);
  } else {
    const Number number = to_number(value, dtype);
    assign(writable(self), number);
  }
  return self;
}

/// Whether integers give what arithmetic in double would. They are cheaper, and the engine can bound them.
bool is_integral(double first, double step, std::int64_t count) {
  const double reach = std::fabs(first) + std::fabs(step) * static_cast<double>(count + 1);
  const bool minus_zero = first == 0 && std::signbit(first);
  return reach < 0x1p53 && first == std::trunc(first) && step == std::trunc(step) && !minus_zero;
}

/// `first + step * i` in the float dtype `precision`, or in Int64 where that is the same.
Array progression(const Dims& shape, double first, double step, DType precision) {
  Dims strides = row_major_strides(shape);
  if (precision == DType::DFloat && element_count(shape) > 0 && is_integral(first, step, element_count(shape))) {
    for (auto& stride : strides) stride *= static_cast<std::int64_t>(step);
    return iota(shape, strides, static_cast<std::int64_t>(first));
  }
  const Array steps = map(Op::Mul, cast(iota(shape, strides), precision), Number::from_double(precision, step));
  return map(Op::Add, steps, Number::from_double(precision, first));
}

/// Still to be cast to the dtype of `first`.
Array progression(const Dims& shape, const Number& first, const Number& step) {
  if (!is_complex(first.dtype)) return progression(shape, first.real(), step.real(), DType::DFloat);
  const DType part = info(first.dtype).real;
  return map(Op::MakeComplex, cast(progression(shape, first.real(), step.real(), part), part),
             cast(progression(shape, first.imaginary(), step.imaginary(), part), part));
}

Number number_or(VALUE value, int usual, DType dtype) {
  return value == Qnil ? Number::from_int(dtype, usual) : to_number(value, dtype);
}

VALUE seq(VALUE self, Args args) {
  check_arity(args, 0, 2);
  const DType dtype = is_integer(array_of(self).dtype) ? DType::DFloat : array_of(self).dtype;
  const Number first = number_or(optional_argument(args, 0), 0, dtype);
  const Number step = number_or(optional_argument(args, 1), 1, dtype);
  const Array& target = writable(self);
  assign(target, progression(target.shape, first, step));
  return self;
}

VALUE logseq(VALUE self, Args args) {
  check_arity(args, 2, 3);
  const DType dtype = array_of(self).dtype;
  const Number first = to_number(args[0], dtype);
  const Number step = to_number(args[1], dtype);
  const Number base = number_or(optional_argument(args, 2), 10, dtype);
  const Array& target = writable(self);
  const Array exponents = cast(progression(target.shape, first, step), dtype);
  assign(target, map(Op::Pow, base, exponents));
  return self;
}

VALUE eye(VALUE self, Args args) {
  check_arity(args, 0, 2);
  const DType dtype = array_of(self).dtype;
  const Number value = args.empty() ? Number::from_int(dtype, 1) : to_number(args[0], dtype);
  const std::int64_t offset = args.size() == 2 ? to_int64(args[1]) : 0;
  const Array& target = writable(self);
  const int rank = target.rank();
  if (rank < 2) fail(ErrorKind::Dimension, "less than 2-d array");
  check_diagonal(offset, target.shape[rank - 2], target.shape[rank - 1]);
  const Array diagonals = iota({target.shape[rank - 2], target.shape[rank - 1]}, {-1, 1});
  const Array chosen = map(Op::Eq, diagonals, Number::from_int(DType::Int64, offset));
  assign(target, map(Op::Select, chosen, value, Number::from_int(dtype, 0)));
  return self;
}

}  // namespace

void define_sequences(Namespace& space) {
  define_methods(space, {
                            {kEveryKind, "fill", method<fill>()},
                            {kNumeric, "seq indgen", method<seq>()},
                            {kInexact, "logseq", method<logseq>()},
                            {kNumeric, "eye", method<eye>()},
                        });
}

}  // namespace fumo::ruby
