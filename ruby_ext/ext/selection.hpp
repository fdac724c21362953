// The view that subscripts select. Every position is checked here, at the call.
#pragma once

#include "ruby_ext/ext/subscripts.hpp"

namespace fumo::ruby {

struct Selection {
  Array view;
  AxisSet marked_axes = 0;
  bool lazy_offset = false;  ///< See `Handle`.
  /// The only subscript had several axes, and Numo answers that with a copy.
  bool detached = false;
};

/// What `[]` selects, or with `keeps_axes` what `slice` does.
Selection select(const Array& array, const Subscripts& subscripts, bool keeps_axes);
/// What `at` selects: one element for each place in the lists.
Array select_points(const Array& array, const Subscripts& subscripts);
/// The elements at which `mask` is set.
Array select_masked(const Array& array, const Array& mask);
/// A shape error unless `mask` has the array's shape.
void check_mask(const Array& array, const Array& mask);

/// The address of the element at a row-major position that is in range.
std::int64_t flat_address(const Array& array, std::int64_t position);
/// The address of one element, given a Fixnum for each axis or one for the flattened array.
std::int64_t element_address(const Array& array, Args positions);

}  // namespace fumo::ruby
