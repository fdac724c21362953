// The activation functions of neural networks, for floats. A half is computed in single precision, and rounded once.
#pragma once

#include "engine/array.hpp"

namespace fumo {

/// x (1 + erf(x / sqrt 2)) / 2
Array gelu(const Array& x);
/// x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2
Array gelu_tanh(const Array& x);
/// x / (1 + exp(-x))
Array silu(const Array& x);
/// 1 / (1 + exp(-x)), which keeps its digits down to the least subnormal.
Array sigmoid(const Array& x);
/// log(1 + exp(x)), or x where that would overflow. As in Cumo the sum is rounded, so tiny results become 0.
Array softplus(const Array& x);

}  // namespace fumo
