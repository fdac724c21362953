// Sums, products and moments of an array that is not empty.
#pragma once

#include "engine/methods/axes.hpp"

namespace fumo {

/// Integers widen to 64 bits.
Array sum(const Array& array, const Along& along);
Array product(const Array& array, const Along& along);
/// For DFloat and DComplex. At least as accurate as Kahan's sum, which has no parallel form.
Array compensated_sum(const Array& array, const Along& along);

/// Integers and Bit give DFloat. Complex arrays give their real type, except from `mean`.
Array mean(const Array& array, const Along& along);
/// Divides by one less than the count.
Array variance(const Array& array, const Along& along);
Array standard_deviation(const Array& array, const Along& along);
Array root_mean_square(const Array& array, const Along& along);

}  // namespace fumo
