// batch_norm, batch_norm_backward and fixed_batch_norm.
#include "engine/neural/batch_norm.hpp"

#include <format>
#include <optional>

#include "ruby_ext/ext/neural/arguments.hpp"
#include "ruby_ext/ext/neural/neural.hpp"
#include "ruby_ext/ext/numbers.hpp"

namespace fumo::ruby {
namespace {

// Cumo's defaults.
constexpr double kBatchNormEpsilon = 2e-5;
constexpr double kBatchNormDecay = 0.9;

AxisSet batch_axes(VALUE list, int rank) {
  const bool listed = RB_TYPE_P(list, T_ARRAY);
  const int count = listed ? static_cast<int>(std::min<long>(RARRAY_LEN(list), kMaxRank + 1)) : 0;
  const Dims given = list == Qnil ? Dims{0} : integer_list("axis", list, count);
  if (given.empty() || given[0] < 0 || given.back() >= rank ||
      std::ranges::adjacent_find(given, std::greater_equal{}) != given.end()) {
    fail(ErrorKind::Argument,
         std::format("axis must list some of x's {} axes in ascending order, but is {}", rank, to_string(given)));
  }
  AxisSet axes = 0;
  for (const std::int64_t axis : given) axes |= axis_bit(static_cast<int>(axis));
  return axes;
}

double batch_epsilon(VALUE eps) {
  const double epsilon = eps == Qnil ? kBatchNormEpsilon : to_double(eps);
  if (!(epsilon >= 0)) fail(ErrorKind::Argument, std::format("eps must be 0 or more, but is {}", epsilon));
  return epsilon;
}

/// The layer, and the checks on the arrays that go with it.
struct BatchNormArguments {
  BatchNormArguments(VALUE receiver, VALUE axis, VALUE eps)
      : self(receiver), x(array_of(self)), norm(x, batch_axes(axis, x.rank()), batch_epsilon(eps)) {}

  [[nodiscard]] Array parameter(const char* name, VALUE value) const {
    Array array = array_argument(self, name, value, accumulator_of(x.dtype));
    require_size(name, array, norm.parameter_count());
    return array;
  }

  [[nodiscard]] std::optional<Array> written_parameter(const char* name, VALUE value) const {
    if (value == Qnil) return std::nullopt;
    Array array = parameter(name, value);
    if (!handle_of(value).lies_in_a_run()) fail(ErrorKind::Runtime, std::format("{} must be contiguous", name));
    writable(value);
    return array;
  }

  VALUE self;
  Array x;
  neural::BatchNorm norm;
};

VALUE batch_norm_method(VALUE self, Args args) {
  static const auto kNames = symbols("running_mean", "running_var", "mean", "inv_std", "eps", "decay", "axis", "y");
  const auto [running_mean, running_var, mean, inv_std, eps, decay, axis, y] = keywords_after(args, 2, kNames);
  const double kept = decay == Qnil ? kBatchNormDecay : to_double(decay);
  const BatchNormArguments given(self, axis, eps);
  const Array gamma = given.parameter("gamma", args[0]);
  const Array beta = given.parameter("beta", args[1]);
  const auto means = given.written_parameter("running_mean", running_mean);
  const auto variances = given.written_parameter("running_var", running_var);
  const auto saved_mean = given.written_parameter("mean", mean);
  const auto saved_inverse = given.written_parameter("inv_std", inv_std);

  const Array centre = given.norm.mean();
  const Array variance = given.norm.variance(centre);
  const Array inverse = given.norm.inverse_deviation(variance);
  Output output(self, "y", y, given.norm.apply(gamma, beta, centre, inverse));
  if (means) neural::update_running_statistic(*means, centre, kept);
  if (variances) neural::update_running_statistic(*variances, given.norm.unbiased(variance), kept);
  if (saved_mean) assign(*saved_mean, reshape(centre, saved_mean->shape));
  if (saved_inverse) assign(*saved_inverse, reshape(inverse, saved_inverse->shape));
  return output.deliver();
}

VALUE fixed_batch_norm_method(VALUE self, Args args) {
  static const auto kNames = symbols("eps", "axis", "y");
  const auto [eps, axis, y] = keywords_after(args, 4, kNames);
  const BatchNormArguments given(self, axis, eps);
  const Array gamma = given.parameter("gamma", args[0]);
  const Array beta = given.parameter("beta", args[1]);
  const Array mean = given.parameter("mean", args[2]);
  const Array inverse = given.norm.inverse_deviation(given.parameter("var", args[3]));
  return Output(self, "y", y, given.norm.apply(gamma, beta, mean, inverse)).deliver();
}

VALUE batch_norm_backward_method(VALUE self, Args args) {
  static const auto kNames = symbols("mean", "inv_std", "eps", "axis", "gx", "ggamma", "gbeta");
  const auto [mean, inv_std, eps, axis, gx, ggamma, gbeta] = keywords_after(args, 2, kNames);
  const BatchNormArguments given(self, axis, eps);
  const Array gamma = given.parameter("gamma", args[0]);
  const Array gy = array_argument(self, "gy", args[1], given.x.dtype);
  require_size("gy", gy, given.x.size());
  const Array centre = mean == Qnil ? given.norm.mean() : given.parameter("mean", mean);
  const Array inverse =
      inv_std == Qnil ? given.norm.inverse_deviation(given.norm.variance(centre)) : given.parameter("inv_std", inv_std);
  const auto gradients = given.norm.gradients(gamma, gy, centre, inverse);
  std::array outputs{Output(self, "gx", gx, gradients.x), Output(self, "ggamma", ggamma, gradients.gamma),
                     Output(self, "gbeta", gbeta, gradients.beta)};
  const VALUE results = rb_ary_new_capa(outputs.size());
  for (Output& output : outputs) rb_ary_push(results, output.deliver());
  return results;
}

}  // namespace

void define_batch_norm(Namespace& space) {
  define_methods(space, {{kFloats, "batch_norm", method<batch_norm_method>()},
                         {kFloats, "fixed_batch_norm", method<fixed_batch_norm_method>()},
                         {kFloats, "batch_norm_backward", method<batch_norm_backward_method>()}});
}

}  // namespace fumo::ruby
