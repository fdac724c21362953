// What the engine and the back ends agree on about the three convolution routines.
#pragma once

#include "engine/backend.hpp"
#include "engine/neural/windows.hpp"

namespace fumo::neural {

/// Fits the strides and padding into a call's option. A range error past 2^31 - 1, 32767 or 1023, for 1, 2 or 3 axes.
std::int64_t convolution_option(const Windows& windows, bool allow_tf32);

/// A call's tensors by their roles, whichever of them is the output.
struct ConvolutionCall {
  explicit ConvolutionCall(const Call& call);

  /// Adds leading spatial axes of length 1.
  void raise_rank_to(int rank);

  Routine routine;
  Tensor images, filters, features;  ///< Row-major, so their strides are left out.
  Windows windows;
  bool allow_tf32;
};

}  // namespace fumo::neural
