// Questions about a Bit array, and bincount.
#include "engine/methods/bincount.hpp"
#include "engine/methods/support.hpp"
#include "engine/methods/where.hpp"
#include "ruby_ext/ext/numbers.hpp"
#include "ruby_ext/ext/numerics/along.hpp"
#include "ruby_ext/ext/numerics/numerics.hpp"
#include "ruby_ext/ext/operands.hpp"

namespace fumo::ruby {
namespace {

/// With `OnHost`, a single count is a Ruby Integer in every namespace.
template <bool Value, bool OnHost>
VALUE count(VALUE self, Args args) {
  if (array_of(self).size() == 0) return INT2FIX(0);
  const Along along = parse_along(self, args);
  Array counts = count_of(snapshot(self), Value, along.axes, along.keep_dims);
  if (OnHost && counts.rank() == 0) return to_ruby(read_element(counts));
  Namespace& space = space_of(self);
  // Cumo's own counts are unsigned, outside its compatible mode.
  if (!OnHost && space.zero_dim() == ZeroDim::Array) counts = cast(counts, DType::UInt64);
  return wrap_result(space, std::move(counts));
}

/// True or false without arguments, and a Bit array with any. Numo finds no array with no elements `all?`.
template <Op Combine, bool Negate>
VALUE ask(VALUE self, Args args) {
  if (array_of(self).size() == 0) return Negate ? Qtrue : Qfalse;
  const Along along = parse_along(self, args);
  const Array bits = snapshot(self);
  if (args.empty() && along.axes == all_axes(bits.rank())) {
    const bool answer = Combine == Op::Max ? has_any(bits, true) : !has_any(bits, false);
    return answer != Negate ? Qtrue : Qfalse;
  }
  Array answers = reduce(Combine, bits, along.axes, along.keep_dims);
  return wrap(space_of(self), Negate ? map(Op::Not, answers) : std::move(answers));
}

VALUE positions(VALUE self, bool value) {
  const Array bits = snapshot(self);
  return wrap(space_of(self), positions_of(bits, value, methods::position_type(bits.size())));
}

VALUE where(VALUE self) { return positions(self, true); }

VALUE where2(VALUE self) {
  const VALUE set = positions(self, true);
  return rb_assoc_new(set, positions(self, false));
}

VALUE bincount(VALUE self, Args args) {
  static const std::array kNames{symbol("minlength")};
  std::array<VALUE, 1> keyword{};
  take_keywords(args, kNames, keyword);
  check_arity(args, 0, 1);
  const std::int64_t min_length = NIL_P(keyword[0]) ? 0 : to_int64(keyword[0]);
  if (min_length < 0) fail(ErrorKind::Argument, "minlength must not be negative");
  const Array values = snapshot(self);
  if (values.size() == 0) fail(ErrorKind::Shape, "cannot reduce empty NArray");

  const VALUE weights = optional_argument(args, 0);
  if (NIL_P(weights)) return wrap(space_of(self), count_bins(values, min_length));
  const bool single = is_array(weights) && array_of(weights).dtype == DType::SFloat;
  return wrap(space_of(self),
              weigh_bins(values, to_array(weights, single ? DType::SFloat : DType::DFloat), min_length));
}

}  // namespace

void define_counting(Namespace& space) {
  define_methods(space, {
                            {kBit, "count_true count_1 count", method<count<true, false>>()},
                            {kBit, "count_false count_0", method<count<false, false>>()},
                            {kBit, "all?", method<ask<Op::Min, false>>()},
                            {kBit, "any?", method<ask<Op::Max, false>>()},
                            {kBit, "none?", method<ask<Op::Max, true>>()},
                            {kBit, "where", method<where>()},
                            {kBit, "where2", method<where2>()},
                            {kIntegers, "bincount", method<bincount>()},
                        });
  if (!space.follows_cumo) return;
  define_methods(space, {
                            {kBit, "count_true_cpu count_1_cpu count_cpu", method<count<true, true>>()},
                            {kBit, "count_false_cpu count_0_cpu", method<count<false, true>>()},
                        });
}

}  // namespace fumo::ruby
