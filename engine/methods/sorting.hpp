// Order statistics of a real array that is not empty. NaN sorts last, and ties keep their order.
#pragma once

#include "engine/methods/axes.hpp"

namespace fumo {

Array sorted(const Array& array, AxisSet axes);
/// The place in its row of the element that sorts to each position.
Array sorting_places(const Array& array, AxisSet axes);
/// The same elements' row-major positions in the whole array.
Array sorting_positions(const Array& array, AxisSet axes);
/// In the array's own dtype, so that integers truncate.
Array median(const Array& array, const Along& along);

}  // namespace fumo
