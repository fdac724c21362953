// Reading and adding at a place along one axis that differs from line to line.
//
// `places` are integers, and count from the end if negative. One out of range is an index error at the call.
#pragma once

#include <array>
#include <cstdint>

#include "engine/array.hpp"
#include "engine/op.hpp"

namespace fumo {

/// `places` has the rank of `array`, and the two broadcast along the other axes.
Array take_along_axis(const Array& array, const Array& places, int axis);

/// A copy of `array`, to which `values` of its dtype are added where `take_along_axis` would read. A vector of
/// `places` serves every line. Those that repeat add up, in an order that is the same on every run.
Array scatter_add(const Array& array, const Array& places, const Array& values, int axis);

/// The `count` most extreme elements of each line of a real array, in order, and their places. `which` is Min or Max.
/// Ties keep their order, and NaN comes last.
std::array<Array, 2> top_k(Op which, const Array& array, std::int64_t count, int axis);

}  // namespace fumo
