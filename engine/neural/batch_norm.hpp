// Batch normalisation, built from primitives so that it fuses with its neighbours.
#pragma once

#include "engine/operations.hpp"

namespace fumo::neural {

/// Normalises `x` over `axes`. Parameters and statistics have `accumulator_of` its dtype, and one element for each
/// position along the other axes, in any shape.
class BatchNorm {
 public:
  BatchNorm(const Array& x, AxisSet axes, double epsilon);

  struct Gradients {
    Array x, gamma, beta;
  };

  [[nodiscard]] std::int64_t parameter_count() const { return element_count(parameter_shape_); }

  /// Of the batch. An empty one is a shape error.
  [[nodiscard]] Array mean() const;
  [[nodiscard]] Array variance(const Array& mean) const;
  /// Divided by one less than the count, as running statistics have it.
  [[nodiscard]] Array unbiased(const Array& variance) const;
  [[nodiscard]] Array inverse_deviation(const Array& variance) const;

  [[nodiscard]] Array apply(const Array& gamma, const Array& beta, const Array& mean, const Array& inverse) const;
  /// `mean` and `inverse` are the batch's own, and so depend on `x` too. `gradient` has as many elements as `x`.
  [[nodiscard]] Gradients gradients(const Array& gamma, const Array& gradient, const Array& mean,
                                    const Array& inverse) const;

 private:
  [[nodiscard]] Array spread(const Array& parameter) const;
  [[nodiscard]] Array centred(const Array& mean) const;
  [[nodiscard]] Array total(const Array& values) const;
  [[nodiscard]] Array per_sample(const Array& total) const;

  DType dtype_;
  Array x_;  ///< In the parameters' dtype.
  AxisSet axes_;
  double epsilon_;
  Dims parameter_shape_;
  std::int64_t samples_ = 1;
};

/// Moves `running` towards `latest` by the share `1 - decay`. One that has no values yet starts at 0.
void update_running_statistic(const Array& running, const Array& latest, double decay);

}  // namespace fumo::neural
