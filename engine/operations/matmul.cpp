// Matrix products: which go to a library, and in what layout.
#include <algorithm>
#include <climits>
#include <format>

#include "engine/collection.hpp"
#include "engine/operations.hpp"

namespace fumo {
namespace {

// A product with at most this many multiplications is quicker as a reduction than as a library call.
constexpr std::int64_t kTinyProduct = 512;
// On a GPU that holds far longer, and a reduction fuses with the work around it.
constexpr std::int64_t kTinyDeviceProduct = 1 << 21;
constexpr std::int64_t kThinProductLength = 1 << 15;
constexpr std::int64_t kThinProductResults = 1024;
// Libraries take sizes as an int. With one extent past that, memory keeps the others short, which suits a reduction.
constexpr std::int64_t kLargestLibraryExtent = INT_MAX;

bool has_library_layout(const Array& matrices) {
  const auto lines_fit = [&](int along, int across) {
    const std::int64_t leading = matrices.strides[across];
    return matrices.strides[along] == 1 && leading >= matrices.shape[along] && leading <= kLargestLibraryExtent;
  };
  return matrices.strides[0] >= 0 && (lines_fit(2, 1) || lines_fit(1, 2));
}

/// Whether `array` could become `shape`, which is [batch, rows, columns], in a layout that BLAS takes.
bool view_as_matrices(Array& array, const Dims& shape) {
  return !array.indexed() && restride(array, shape) && has_library_layout(array);
}

/// An operand that has to be copied is stretched over the batch afterwards, if strides can do that.
Array as_matrices(const Array& array, Dims stretched_shape) {
  const Dims shape{element_count(stretched_shape), array.shape[array.rank() - 2], array.shape.back()};
  stretched_shape.push_back(shape[1]);
  stretched_shape.push_back(shape[2]);
  if (Array view = broadcast(array, stretched_shape); view_as_matrices(view, shape)) return view;
  if (Array view = broadcast(copy(array), stretched_shape); view_as_matrices(view, shape)) return view;
  return reshape(broadcast(array, stretched_shape), shape);
}

Dims leading_axes(Dims shape) {
  shape.pop_back();
  shape.pop_back();
  return shape;
}

bool suits_library(DType dtype, const Dims& shape, std::int64_t inner) {
  const std::int64_t rows = shape[shape.size() - 2];
  const std::int64_t columns = shape.back();
  if (kernel_place() == Place::Device && element_count(shape) <= kTinyDeviceProduct / inner) return false;
  return (is_float(dtype) || is_complex(dtype)) && std::min({rows, columns, inner}) > 1 &&
         rows * columns > kTinyProduct / inner &&
         std::max({element_count(leading_axes(shape)), rows, columns, inner}) <= kLargestLibraryExtent;
}

/// cuBLAS leaves most of a card idle on a long product with few results. A column reduction spreads it out, if each
/// row of `b` lies together in memory.
bool is_thin_on_device(const Array& b, const Dims& shape, std::int64_t inner) {
  return kernel_place() == Place::Device && b.dtype == DType::SFloat && inner >= kThinProductLength &&
         element_count(shape) <= kThinProductResults && shape.back() % (2 * kDeviceWidth) == 0 && b.strides.back() == 1;
}

Array multiply_in_library(const Array& a, const Array& b, const Dims& shape, DType dtype) {
  const Dims batch = leading_axes(shape);
  const std::array inputs{as_matrices(a, batch), as_matrices(b, batch)};
  const Dims flat{element_count(batch), shape[shape.size() - 2], shape.back()};
  return reshape(call(Routine::MatMul, 0, dtype, flat, inputs), shape);
}

}  // namespace

Array matmul(const Array& a, const Array& b, bool unrounded) {
  const std::int64_t inner = a.shape.back();
  const std::int64_t columns = b.shape.back();
  if (inner != b.shape[b.rank() - 2]) {
    fail(ErrorKind::Shape, std::format("cannot multiply shapes {} and {}", to_string(a.shape), to_string(b.shape)));
  }
  Dims shape = broadcast_shapes(leading_axes(a.shape), leading_axes(b.shape));
  shape.push_back(a.shape[a.rank() - 2]);
  shape.push_back(columns);
  const DType dtype = unrounded ? accumulator_of(a.dtype) : a.dtype;
  const Operation operation;
  if (checked_count(shape) == 0 || inner == 0) return filled(Number::from_int(dtype, 0), shape);

  if (is_thin_on_device(b, shape, inner)) {
    return reduce(Op::Add, map(Op::Mul, expand(a, a.rank()), expand(b, b.rank() - 2)), axis_bit(shape.size() - 1));
  }
  // A batch times one matrix is one tall product, which reads that matrix once.
  if (a.rank() > 2 && b.size() == inner * columns) {
    const Dims tall{1, a.size() / inner, columns};
    Array stacked = a;
    if (suits_library(dtype, tall, inner) && view_as_matrices(stacked, {1, tall[1], inner})) {
      Array matrix = b;
      while (matrix.rank() > 2) matrix = pick(matrix, 0, 0);
      return reshape(multiply_in_library(stacked, matrix, tall, dtype), shape);
    }
  }
  if (suits_library(dtype, shape, inner)) return multiply_in_library(a, b, shape, dtype);
  return sum_of_products(expand(a, a.rank()), expand(b, b.rank() - 2), axis_bit(shape.size() - 1), false, unrounded);
}

}  // namespace fumo
