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

bool is_real_number(const Number& number, double value) { return number.real() == value && number.imaginary() == 0; }

/// A complex product with 1 would make NaN of an infinity.
Array scaled(const Array& array, const Number& factor) {
  return is_real_number(factor, 1) ? array : map(Op::Mul, array, factor);
}

}  // namespace

Array multiply_and_sum(const Array& a, const Array& b, const Along& along) {
  if (!along.nan || !may_hold_nan(a.dtype)) return sum_of_products(a, b, along.axes, along.keep_dims);
  const Array skipped = map(Op::Or, map(Op::IsNan, a), map(Op::IsNan, b));
  const Array terms =
      map(Op::Select, skipped, Number::from_int(accumulator_of(a.dtype), 0), map(Op::Mul, widened(a), widened(b)));
  return as_type(reduce(Op::Add, terms, along.axes, along.keep_dims), a.dtype);
}

Array dot(const Array& a, const Array& b) {
  if (b.rank() == 0) return dot(a, expand(b, 0));
  if (a.rank() == 0) return dot(expand(a, 0), b);
  if (a.rank() == 1 && b.rank() == 1) return sum_of_products(a, b, axis_bit(0));
  if (b.rank() == 1) return pick(matrix_product(a, expand(b, 1)), a.rank() - 1, 0);
  if (a.rank() == 1) return pick(matrix_product(expand(a, 0), b), b.rank() - 2, 0);
  return matrix_product(a, b);
}

Array scaled_product(const Number& alpha, const Array& a, const Array& b, const Number& beta, const Array& c) {
  const bool adds = !is_real_number(beta, 0);
  if (is_real_number(alpha, 1) && !adds) return matmul(a, b);
  Array result = matmul(a, b, true);
  result = is_real_number(alpha, 0) ? filled(alpha, result.shape) : scaled(result, alpha);
  if (adds) result = map(Op::Add, result, scaled(widened(c), beta));
  return as_type(result, a.dtype);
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
