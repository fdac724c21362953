// The positions behind an indexed view.
//
// A selection with a list or a range for each axis is *separable*: its positions are sums of one term for each axis,
// and only whole slices can repeat. Selecting from it again, or writing to it, then takes work on the lists alone.
#pragma once

#include "engine/array.hpp"

namespace fumo {

/// Each element's position in the view's storage.
inline Array positions_array(const Array& view) {
  return {view.index, {}, view.shape, view.strides, view.offset, DType::Int64};
}
/// The same, but negative where a later element has that position too.
Array last_writes(const Array& view);

/// Whether `view` is all of a separable selection that is large enough to gain by it.
bool is_separable(const Array& view);
/// How far the positions at `places` along an axis of a separable view lie from those at place 0.
Array shifts_along(const Array& view, int axis, const Array& places);
/// `view_at`, except that a separable `array` takes positions, built with `shifts_along`, for addresses.
Array view_at_shifted(const Array& array, const Array& addresses, bool distinct);
/// The same for a list or a range for each axis. Only the lists for the `repeating` axes may hold a place twice.
Array view_by_axes(const Array& array, const Array& addresses, AxisSet repeating);

}  // namespace fumo
