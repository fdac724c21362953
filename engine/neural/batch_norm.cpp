#include "engine/neural/batch_norm.hpp"

#include "engine/methods/support.hpp"

namespace fumo::neural {
namespace {

Array times(const Array& array, double factor) { return map(Op::Mul, array, Number::from_double(array.dtype, factor)); }

}  // namespace

BatchNorm::BatchNorm(const Array& x, AxisSet axes, double epsilon)
    : dtype_(x.dtype),
      x_(methods::as_type(x, accumulator_of(x.dtype))),
      axes_(axes),
      epsilon_(epsilon),
      parameter_shape_(x.shape) {
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (has_axis(axes, axis)) samples_ *= std::exchange(parameter_shape_[axis], 1);
  }
}

Array BatchNorm::spread(const Array& parameter) const { return methods::in_shape(parameter, parameter_shape_); }

Array BatchNorm::centred(const Array& mean) const { return map(Op::Sub, x_, spread(mean)); }

Array BatchNorm::total(const Array& values) const { return reduce(Op::Add, values, axes_, true); }

Array BatchNorm::per_sample(const Array& total) const {
  if (samples_ == 0) fail(ErrorKind::Shape, "cannot reduce empty NArray");
  return map(Op::Div, total, Number::from_int(total.dtype, samples_));
}

Array BatchNorm::mean() const { return per_sample(total(x_)); }

// A second pass, because the mean of squares loses the variance of data that lie far from 0.
Array BatchNorm::variance(const Array& mean) const { return per_sample(total(map(Op::Square, centred(mean)))); }

Array BatchNorm::unbiased(const Array& variance) const {
  return times(variance, static_cast<double>(samples_) / static_cast<double>(std::max<std::int64_t>(samples_ - 1, 1)));
}

Array BatchNorm::inverse_deviation(const Array& variance) const {
  return map(Op::Reciprocal, map(Op::Sqrt, map(Op::Add, variance, Number::from_double(variance.dtype, epsilon_))));
}

Array BatchNorm::apply(const Array& gamma, const Array& beta, const Array& mean, const Array& inverse) const {
  const Array scale = map(Op::Mul, spread(gamma), spread(inverse));
  return methods::as_type(map(Op::Add, map(Op::Mul, centred(mean), scale), spread(beta)), dtype_);
}

BatchNorm::Gradients BatchNorm::gradients(const Array& gamma, const Array& gradient, const Array& mean,
                                          const Array& inverse) const {
  const Array given = methods::as_type(methods::in_shape(gradient, x_.shape), x_.dtype);
  const Array normalised = map(Op::Mul, centred(mean), spread(inverse));
  const Array for_beta = total(given);
  const Array for_gamma = total(map(Op::Mul, given, normalised));
  const Array through_statistics = map(Op::Add, map(Op::Mul, normalised, per_sample(for_gamma)), per_sample(for_beta));
  const Array for_x =
      map(Op::Mul, map(Op::Sub, given, through_statistics), map(Op::Mul, spread(gamma), spread(inverse)));
  return {methods::as_type(for_x, dtype_), reshape(for_gamma, gamma.shape), reshape(for_beta, gamma.shape)};
}

void update_running_statistic(const Array& running, const Array& latest, double decay) {
  const Array step = times(reshape(latest, running.shape), 1 - decay);
  assign(running, is_allocated(running) ? map(Op::Add, times(running, decay), step) : step);
}

}  // namespace fumo::neural
