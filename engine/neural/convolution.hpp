// Convolutions (cross-correlations, as in every neural network library) and their gradients.
//
// Images are [batch, in, ...], filters [out, in, ...] and features [batch, out, ...], all of one float dtype. Halves
// add up in single precision. Shapes that do not belong together throw before anything is recorded.
#pragma once

#include <optional>

#include "engine/neural/windows.hpp"
#include "engine/operations.hpp"

namespace fumo::neural {

/// One number for each of the operands' spatial axes.
struct Steps {
  Dims stride, pad;
};

Array convolve(const Array& images, const Array& filters, const Steps& steps);
/// With a stride, images of several `extents` give the same features. The smallest is the default.
Array convolve_to_images(const Array& features, const Array& filters, const Steps& steps,
                         const std::optional<Dims>& extents);
Array convolve_to_filters(const Array& images, const Array& features, const Steps& steps, const Dims& shape);

/// `bias` has an element for each channel, or just one.
Array add_bias(const Array& array, const Array& bias);

}  // namespace fumo::neural
