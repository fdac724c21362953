// softmax, logsumexp, layer_norm, rms_norm and quantize_symmetric.
#include "engine/methods/normalising.hpp"

#include <format>

#include "ruby_ext/ext/numbers.hpp"
#include "ruby_ext/ext/numerics/along.hpp"
#include "ruby_ext/ext/numerics/numerics.hpp"

namespace fumo::ruby {
namespace {

constexpr double kUsualEpsilon = 1e-5;

Array rows_of(VALUE self) {
  Array rows = snapshot(self);
  if (rows.rank() == 0) fail(ErrorKind::Shape, "a zero-dimensional array has no axis to normalise along");
  return rows;
}

double take_epsilon(Args& args) {
  static const std::array kNames{symbol("eps")};
  VALUE epsilon = Qnil;
  take_keywords(args, kNames, {&epsilon, 1});
  return epsilon == Qnil ? kUsualEpsilon : to_double(epsilon);
}

/// As in Cumo, nothing is cast or broadcast.
Array row_parameter(const char* name, VALUE value, VALUE self, const Array& rows) {
  if (!is_array(value) || array_of(value).dtype != rows.dtype) {
    fail(ErrorKind::Type,
         std::format("{} must be {}::{}, not {}", name, space_of(self).name, info(rows.dtype).name, class_name(value)));
  }
  const Array& parameter = array_of(value);
  if (parameter.shape != Dims{rows.shape.back()}) {
    fail(ErrorKind::Shape,
         std::format("{} must have shape [{}], not {}", name, rows.shape.back(), to_string(parameter.shape)));
  }
  return parameter;
}

VALUE softmax_method(VALUE self, Args args) {
  const std::int64_t axis = take_axis(args, 0, -1);
  const Array rows = rows_of(self);
  return wrap(space_of(self), softmax(rows, axis_bit(checked_axis(axis, rows.rank()))));
}

VALUE layer_norm_method(VALUE self, Args args) {
  const double epsilon = take_epsilon(args);
  check_arity(args, 2, 2);
  const Array rows = rows_of(self);
  const Array gain = row_parameter("gamma", args[0], self, rows);
  return wrap(space_of(self), layer_norm(rows, gain, row_parameter("beta", args[1], self, rows), epsilon));
}

VALUE rms_norm_method(VALUE self, Args args) {
  const double epsilon = take_epsilon(args);
  check_arity(args, 1, 1);
  const Array rows = rows_of(self);
  return wrap(space_of(self), rms_norm(rows, row_parameter("gamma", args[0], self, rows), epsilon));
}

VALUE quantize_method(VALUE self) {
  auto [levels, scales] = quantize_symmetric(rows_of(self));
  const VALUE first = wrap(space_of(self), std::move(levels));
  return rb_assoc_new(first, wrap(space_of(self), std::move(scales)));
}

}  // namespace

void define_normalising(Namespace& space) {
  define_methods(space, {
                            {kFloats, "softmax", method<softmax_method>()},
                            {kFloats, "logsumexp", method<reduction<log_sum_exp>>()},
                            {kFloats, "layer_norm", method<layer_norm_method>()},
                            {kFloats, "rms_norm", method<rms_norm_method>()},
                            {kFloats, "quantize_symmetric", method<quantize_method>()},
                        });
}

}  // namespace fumo::ruby
