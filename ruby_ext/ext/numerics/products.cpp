// mulsum, dot and poly.
#include "engine/methods/products.hpp"

#include <vector>

#include "ruby_ext/ext/numerics/along.hpp"
#include "ruby_ext/ext/numerics/numerics.hpp"
#include "ruby_ext/ext/operands.hpp"

namespace fumo::ruby {
namespace {

void require_elements(const Array& array) {
  if (array.size() == 0) fail(ErrorKind::Shape, "cannot reduce empty NArray");
}

/// Nothing if the two meet in RObject.
std::optional<DType> product_type(VALUE self, VALUE other) {
  return upcast_with(space_of(self), array_of(self).dtype, other);
}

VALUE mulsum_method(VALUE self, Args args) {
  check_arity(args, 1, SIZE_MAX);
  const auto dtype = product_type(self, args[0]);
  if (!dtype) return forward_to_robject(self, args);
  const Array b = to_array(args[0], *dtype);
  const Array a = to_array(self, *dtype);
  require_elements(a);
  require_elements(b);
  const Dims shape = broadcast_shapes(a.shape, b.shape);
  const AxisSet marked = handle_of(self).marked_axes << (shape.size() - a.rank());
  const Along along = to_along(parse_reduction(args.subspan(1), shape, marked));
  return wrap_result(space_of(self), multiply_and_sum(a, b, along));
}

VALUE dot_method(VALUE self, VALUE other) {
  // As in Numo, a Ruby Array or number takes the receiver's dtype.
  const bool typed = is_array(other) || is_robject(other);
  const auto dtype = typed ? product_type(self, other) : array_of(self).dtype;
  if (!dtype) return forward_to_robject(self, {&other, 1});
  if (*dtype == DType::Bit) fail(ErrorKind::Type, "dot is not defined for Bit; cast an operand to a numeric type");
  const Array b = to_array(other, *dtype);
  const Array a = to_array(self, *dtype);
  require_elements(a);
  require_elements(b);
  return wrap_result(space_of(self), dot(a, b));
}

VALUE poly_method(VALUE self, Args args) {
  const DType dtype = array_of(self).dtype;
  std::vector<Array> coefficients;
  coefficients.reserve(args.size());
  for (const VALUE coefficient : args) coefficients.push_back(to_array(coefficient, dtype));
  return wrap_result(space_of(self), polynomial(snapshot(self), coefficients));
}

}  // namespace

void define_products(Namespace& space) {
  define_methods(space, {{kNumeric, "mulsum", method<mulsum_method>()}, {kNumeric, "poly", method<poly_method>()}});
  define(space.narray, "dot", method<dot_method>());
}

}  // namespace fumo::ruby
