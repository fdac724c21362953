// Sums, moments, extremes and running totals.
#include "engine/methods/cumulative.hpp"
#include "engine/methods/extremes.hpp"
#include "engine/methods/statistics.hpp"
#include "engine/operations.hpp"
#include "ruby_ext/ext/numerics/along.hpp"
#include "ruby_ext/ext/numerics/numerics.hpp"

namespace fumo::ruby {
namespace {

template <Array (*Find)(Op, const Array&, const Along&), Op Which>
Array find(const Array& array, const Along& along) {
  return Find(Which, array, along);
}

VALUE minmax(VALUE self, Args args) {
  const Along along = parse_along(self, args);
  Namespace& space = space_of(self);
  auto ends = both_extremes(snapshot(self), along);
  // Both are about to be read, and one pass finds both.
  if (ends[0].rank() == 0 && space.zero_dim() == ZeroDim::Number && !is_on_host(ends[0])) evaluate(ends);
  const VALUE least = wrap_result(space, std::move(ends[0]));
  return rb_assoc_new(least, wrap_result(space, std::move(ends[1])));
}

template <Op Combine>
VALUE running(VALUE self, Args args) {
  const Along along = parse_along(self, args);
  const Updating updating({self});
  return deliver(space_of(self), cumulative(Combine, snapshot(self), along.axes, along.nan), {self});
}

}  // namespace

void define_reductions(Namespace& space) {
  define_methods(space, {
                            {kNumeric, "sum", method<reduction<sum>>()},
                            {kNumeric, "prod", method<reduction<product>>()},
                            {kEveryKind, "mean", method<reduction<mean>>()},
                            {kEveryKind, "var", method<reduction<variance>>()},
                            {kEveryKind, "stddev", method<reduction<standard_deviation>>()},
                            {kEveryKind, "rms", method<reduction<root_mean_square>>()},
                            {kReals, "min", method<reduction<find<extreme, Op::Min>>>()},
                            {kReals, "max", method<reduction<find<extreme, Op::Max>>>()},
                            {kReals, "minmax", method<minmax>()},
                            {kReals, "ptp", method<reduction<peak_to_peak>>()},
                            {kReals, "argmin", method<reduction<find<extreme_place, Op::Min>>>()},
                            {kReals, "argmax", method<reduction<find<extreme_place, Op::Max>>>()},
                            {kReals, "min_index", method<reduction<find<extreme_position, Op::Min>>>()},
                            {kReals, "max_index", method<reduction<find<extreme_position, Op::Max>>>()},
                            {kNumeric, "cumsum", method<running<Op::Add>>()},
                            {kNumeric, "cumprod", method<running<Op::Mul>>()},
                        });
  for (const DType dtype : {DType::DFloat, DType::DComplex}) {
    define(space.class_of(dtype), "kahan_sum", method<reduction<compensated_sum>>());
  }
}

}  // namespace fumo::ruby
