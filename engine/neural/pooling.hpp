// Pooling over [batch, channels, ...], built from primitives so that it fuses with its neighbours.
#pragma once

#include "engine/neural/windows.hpp"
#include "engine/operations.hpp"

namespace fumo::neural {

enum class Pooling : std::uint8_t {
  Max,              ///< Passes over NaN, unless a window holds nothing else.
  MeanWithPadding,  ///< The padding counts as zeros.
  Mean,
};

/// Throws unless every window holds an element.
Dims pooled_shape(const Dims& shape, const Windows& windows);

Array pool(Pooling kind, const Array& images, const Windows& windows);

/// The gradient for `images`, from `gradient`, which has the pooled shape. Of equal maxima the first gets it all.
Array pool_gradient(Pooling kind, const Array& images, const Array& gradient, const Windows& windows);

}  // namespace fumo::neural
