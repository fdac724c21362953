// gemm, with Cumo's arguments.
#include <format>

#include "engine/methods/products.hpp"
#include "engine/methods/support.hpp"
#include "ruby_ext/ext/numbers.hpp"
#include "ruby_ext/ext/numerics/along.hpp"
#include "ruby_ext/ext/numerics/numerics.hpp"
#include "ruby_ext/ext/operands.hpp"

namespace fumo::ruby {
namespace {

/// The shape of an array of matrices, taken apart.
struct Stack {
  Stack(const char* name, const Array& array) : batch(array.shape) {
    if (array.rank() < 2 || array.size() == 0) {
      fail(ErrorKind::Shape,
           std::format("gemm needs matrices with elements, but {} has shape {}", name, to_string(array.shape)));
    }
    columns = batch.back();
    batch.pop_back();
    rows = batch.back();
    batch.pop_back();
  }

  [[nodiscard]] std::int64_t count() const { return element_count(batch); }
  [[nodiscard]] Dims shape_in(Dims other_batch) const {
    other_batch.push_back(rows);
    other_batch.push_back(columns);
    return other_batch;
  }

  Dims batch;
  std::int64_t rows, columns;
};

bool broadcasts(const Dims& first, const Dims& second) {
  for (int i = first.size() - 1, j = second.size() - 1; i >= 0 && j >= 0; --i, --j) {
    if (first[i] != second[j] && first[i] != 1 && second[j] != 1) return false;
  }
  return true;
}

/// Batches broadcast. As in Cumo, a lone matrix adds no axis, and batches of as many matrices pair up whatever their
/// shapes. Returns the shape of the product.
Dims align_batches(Array& a, Array& b) {
  Stack left("self", a);
  const Stack right("b", b);
  if (left.columns != right.rows) {
    fail(ErrorKind::Shape, std::format("cannot multiply shapes {} and {}", to_string(a.shape), to_string(b.shape)));
  }
  if (right.count() == 1) {
    b = methods::in_shape(b, right.shape_in({}));
  } else if (left.count() == 1) {
    a = methods::in_shape(a, left.shape_in({}));
  } else if (left.count() == right.count() && !broadcasts(left.batch, right.batch)) {
    b = methods::in_shape(b, right.shape_in(left.batch));
  }
  left.columns = right.columns;
  return left.shape_in(broadcast_shapes(Stack("self", a).batch, Stack("b", b).batch));
}

VALUE gemm(VALUE self, Args args) {
  static const std::array kNames{symbol("alpha"), symbol("beta")};
  std::array<VALUE, 2> factors{};
  take_keywords(args, kNames, factors);
  check_arity(args, 1, 2);
  const DType dtype = array_of(self).dtype;
  const Number alpha = to_number(RTEST(factors[0]) ? factors[0] : INT2FIX(1), accumulator_of(dtype));
  const Number beta = to_number(RTEST(factors[1]) ? factors[1] : INT2FIX(0), accumulator_of(dtype));
  const VALUE addend = optional_argument(args, 1);
  Array b = to_array(args[0], dtype);
  const Array c = addend == Qnil ? Array{} : to_array(addend, dtype);
  Array a = snapshot(self);
  const Dims shape = align_batches(a, b);
  if (addend == Qnil) return wrap(space_of(self), scaled_product(alpha, a, b, Number::from_int(beta.dtype, 0), c));

  const Stack sums("c", c);
  if (c.size() != element_count(shape) || sums.rows != shape[shape.size() - 2] || sums.columns != shape.back()) {
    fail(ErrorKind::Shape, std::format("c has shape {}, but the product has {}", to_string(c.shape), to_string(shape)));
  }
  const Updating updating({addend});
  const Array result = scaled_product(alpha, a, b, beta, methods::in_shape(c, shape));
  return deliver(space_of(self), methods::in_shape(result, c.shape), {addend});
}

VALUE allows_tf32(VALUE /*module*/) { return settings().allow_tf32 ? Qtrue : Qfalse; }

}  // namespace

void define_gemm(Namespace& space) {
  define_methods(space, {{kInexact, "gemm", method<gemm>()}});
  define_singleton(space.module, "allow_tf32?", method<allows_tf32>());
}

}  // namespace fumo::ruby
