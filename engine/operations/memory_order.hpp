// The order in which a reduction walks a view.
#pragma once

#include "engine/array.hpp"

namespace fumo {

/// Lets `axes` trade places, so that the later of two has the shorter stride. `reduce` does this itself, but cannot see
/// the strides through an elementwise operation, so a method that starts with one calls this first.
Array in_memory_order(const Array& array, AxisSet axes);

}  // namespace fumo
