#include "engine/methods/products.hpp"

#include <algorithm>

#include "engine/methods/support.hpp"

namespace fumo {
namespace {

using namespace methods;

/// `a`'s rows and `b`'s columns, with a length of 1 stretched to the other's.
Array matrix_product(const Array& a, const Array& b) {
  const int a_axis = a.rank() - 1;
  const int b_axis = b.rank() - 2;
  if (a.shape[a_axis] == b.shape[b_axis]) return matmul(a, b);
  if (a.shape[a_axis] != 1 && b.shape[b_axis] != 1) {
    fail(ErrorKind::Shape, "cannot multiply shapes " + to_string(a.shape) + " and " + to_string(b.shape));
  }
  return sum_of_products(expand(a, a.rank()), expand(b, b_axis), axis_bit(std::max(a.rank(), b.rank()) - 1));
}

}  // namespace

Array multiply_and_sum(const Array& a, const Array& b, const Along& along) {
  if (!along.nan || !may_hold_nan(a.dtype)) return sum_of_products(a, b, along.axes, along.keep_dims);
  const Array skipped = map(Op::Or, map(Op::IsNan, a), map(Op::IsNan, b));
  const Array terms = map(Op::Select, skipped, Number::from_int(a.dtype, 0), map(Op::Mul, a, b));
  return reduce(Op::Add, terms, along.axes, along.keep_dims);
}

Array dot(const Array& a, const Array& b) {
  if (b.rank() == 0) return dot(a, expand(b, 0));
  if (a.rank() == 0) return dot(expand(a, 0), b);
  if (a.rank() == 1 && b.rank() == 1) return sum_of_products(a, b, axis_bit(0));
  if (b.rank() == 1) return pick(matrix_product(a, expand(b, 1)), a.rank() - 1, 0);
  if (a.rank() == 1) return pick(matrix_product(expand(a, 0), b), b.rank() - 2, 0);
  return matrix_product(a, b);
}

Array polynomial(const Array& x, std::span<const Array> coefficients) {
  if (coefficients.empty()) return copy(x);
  Array value = coefficients.back();
  if (coefficients.size() == 1) return copy(broadcast(value, broadcast_shapes(x.shape, value.shape)));
  for (auto next = coefficients.rbegin() + 1; next != coefficients.rend(); ++next) {
    value = map(Op::Add, map(Op::Mul, x, value), *next);
  }
  return value;
}

}  // namespace fumo
