// Whether the back end in use can convolve.
#pragma once

namespace fumo {

/// Loads cuDNN in a GPU run, and throws its error where that fails. The CPU always can.
void require_convolutions();

}  // namespace fumo
