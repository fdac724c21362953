// Counting and finding the set elements of a Bit array.
#pragma once

#include "engine/array.hpp"

namespace fumo {

/// How many elements along `axes` equal `value`, as Int64.
Array count_of(const Array& bits, bool value, AxisSet axes, bool keep_dims = false);

/// Whether any element equals `value`. This computes `bits` and waits.
bool has_any(const Array& bits, bool value);

/// The row-major positions of the elements that equal `value`, ascending, as a vector of Int64 or Int32 whose
/// bounds are known. Its length depends on the data, so this computes `bits` and waits.
Array positions_of(const Array& bits, bool value, DType dtype = DType::Int64);

}  // namespace fumo
