// Running sums and products.
#pragma once

#include "engine/array.hpp"
#include "engine/op.hpp"

namespace fumo {

/// `combine` is Add or Mul, in the array's own dtype. With `skip_nan`, only the NaNs that start a row remain.
Array cumulative(Op combine, const Array& array, AxisSet axes, bool skip_nan);

}  // namespace fumo
