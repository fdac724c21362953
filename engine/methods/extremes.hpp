// The least and greatest elements of a real array that is not empty. `which` is Min or Max.
#pragma once

#include <array>

#include "engine/methods/axes.hpp"
#include "engine/op.hpp"

namespace fumo {

Array extreme(Op which, const Array& array, const Along& along);
/// The least and the greatest. As in Numo, a row whose every element is skipped gives NaN and 0.
std::array<Array, 2> both_extremes(const Array& array, const Along& along);
/// The greatest less the least.
Array peak_to_peak(const Array& array, const Along& along);
/// The first extreme's place in its row; 0 in a row of NaN.
Array extreme_place(Op which, const Array& array, const Along& along);
/// The places along `axis` of the `count` most extreme elements, in order. Ties keep theirs, and NaN comes last.
Array leading_places(Op which, const Array& array, std::int64_t count, int axis);
/// The first extreme's row-major position in the whole array.
Array extreme_position(Op which, const Array& array, const Along& along);

}  // namespace fumo
