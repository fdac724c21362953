// Sums of products. Operands share one dtype.
#pragma once

#include <span>

#include "engine/methods/axes.hpp"

namespace fumo {

/// The sum of `a * b` along axes of their broadcast shape.
Array multiply_and_sum(const Array& a, const Array& b, const Along& along);
/// Sums over `a`'s last axis and `b`'s last but one, or its only one. Lengths of 1 and leading axes broadcast.
Array dot(const Array& a, const Array& b);
/// `alpha * matmul(a, b) + beta * c`, with the factors in `accumulator_of` the dtype, and a half rounded only at the
/// end. As in BLAS, what a factor of 0 multiplies is not read. `c` has the product's shape.
Array scaled_product(const Number& alpha, const Array& a, const Array& b, const Number& beta, const Array& c);
/// `coefficients[0] + coefficients[1] * x + ...`, or with none a copy of `x`.
Array polynomial(const Array& x, std::span<const Array> coefficients);

}  // namespace fumo
