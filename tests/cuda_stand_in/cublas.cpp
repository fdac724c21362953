// libcublas.so: matrix products by their definition, with cuBLAS's checks of the arguments.
#include <cublas_v2.h>

#include <algorithm>
#include <bit>
#include <complex>
#include <cstdint>
#include <vector>

#include "engine/half.hpp"
#include "tests/cuda_stand_in/gpu.hpp"

struct cublasContext {};

namespace {

using Element = std::complex<double>;

std::int64_t bytes_of(cudaDataType type) {
  if (type == CUDA_R_16F || type == CUDA_R_16BF) return 2;
  if (type == CUDA_R_32F) return 4;
  return type == CUDA_C_64F ? 16 : 8;
}

Element read_element(const void* at, cudaDataType type) {
  switch (type) {
    case CUDA_R_16F: return fumo::widen_hfloat(*static_cast<const std::uint16_t*>(at));
    case CUDA_R_16BF: return fumo::widen_bfloat(*static_cast<const std::uint16_t*>(at));
    case CUDA_R_32F: return *static_cast<const float*>(at);
    case CUDA_R_64F: return *static_cast<const double*>(at);
    case CUDA_C_32F: return *static_cast<const std::complex<float>*>(at);
    default: return *static_cast<const Element*>(at);
  }
}

void write_element(void* at, cudaDataType type, Element value) {
  const auto single = static_cast<float>(value.real());
  switch (type) {
    case CUDA_R_16F: *static_cast<std::uint16_t*>(at) = fumo::narrow_to_hfloat(single); break;
    case CUDA_R_16BF: *static_cast<std::uint16_t*>(at) = fumo::narrow_to_bfloat(single); break;
    case CUDA_R_32F: *static_cast<float*>(at) = single; break;
    case CUDA_R_64F: *static_cast<double*>(at) = value.real(); break;
    case CUDA_C_32F: *static_cast<std::complex<float>*>(at) = value; break;
    default: *static_cast<Element*>(at) = value;
  }
}

/// Keeps ten bits after the point.
double to_tf32(double value) {
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(static_cast<float>(value)) & ~0x1FFFU);
}

/// A batch of column-major matrices that are `rows` by `columns` after `operation`.
struct Matrices {
  const void* data;
  cudaDataType type;
  cublasOperation_t operation;
  std::int64_t rows, columns, leading, stride;

  [[nodiscard]] std::int64_t offset(std::int64_t batch, std::int64_t row, std::int64_t column) const {
    return bytes_of(type) *
           (batch * stride + (operation == CUBLAS_OP_N ? row + column * leading : column + row * leading));
  }
  [[nodiscard]] void* at(std::int64_t batch, std::int64_t row, std::int64_t column) const {
    return static_cast<char*>(const_cast<void*>(data)) + offset(batch, row, column);
  }
  [[nodiscard]] bool is_valid(std::int64_t batches) const {
    return operation != CUBLAS_OP_C && leading >= (operation == CUBLAS_OP_N ? rows : columns) &&
           stand_in::is_allocated(data, offset(batches - 1, rows - 1, columns - 1) + bytes_of(type));
  }
  /// One matrix, column after column.
  [[nodiscard]] std::vector<Element> read(std::int64_t batch, bool as_tf32) const {
    std::vector<Element> values;
    for (std::int64_t i = 0; i < rows * columns; ++i) {
      const Element value = read_element(at(batch, i % rows, i / rows), type);
      values.push_back(as_tf32 ? Element(to_tf32(value.real()), to_tf32(value.imag())) : value);
    }
    return values;
  }
};

/// The rows of cuBLAS's table of types that have a float accumulator.
bool is_supported(cudaDataType in, cudaDataType out, cublasComputeType_t compute) {
  if (bytes_of(in) == 2) return compute == CUBLAS_COMPUTE_32F && (out == in || out == CUDA_R_32F);
  if (in == CUDA_R_64F || in == CUDA_C_64F) return compute == CUBLAS_COMPUTE_64F && out == in;
  return (compute == CUBLAS_COMPUTE_32F || compute == CUBLAS_COMPUTE_32F_FAST_TF32) && out == in;
}

struct Product {
  Matrices a, b, c;
  Element alpha, beta;
  bool as_tf32;

  void run(int batch) const {
    const std::vector<Element> left = a.read(batch, as_tf32);
    const std::vector<Element> right = b.read(batch, as_tf32);
    for (std::int64_t column = 0; column < c.columns; ++column) {
      std::vector<Element> sums(c.rows);
      for (std::int64_t i = 0; i < a.columns; ++i) {
        const Element factor = right[column * b.rows + i];
        for (std::int64_t row = 0; row < c.rows; ++row) sums[row] += left[i * a.rows + row] * factor;
      }
      for (std::int64_t row = 0; row < c.rows; ++row) {
        void* result = c.at(batch, row, column);
        const Element sum = alpha == 1.0 ? sums[row] : alpha * sums[row];
        write_element(result, c.type, beta == 0.0 ? sum : sum + beta * read_element(result, c.type));
      }
    }
  }
};

}  // namespace

cublasStatus_t cublasGetProperty(libraryPropertyType type, int* value) {
  *value = type == MAJOR_VERSION ? CUBLAS_VER_MAJOR : 0;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  if (!stand_in::has_context()) return CUBLAS_STATUS_NOT_INITIALIZED;
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

const char* cublasGetStatusString(cublasStatus_t /*status*/) { return "the stand-in refused"; }
cublasStatus_t cublasSetStream(cublasHandle_t /*handle*/, cudaStream_t /*stream*/) { return CUBLAS_STATUS_SUCCESS; }

cublasStatus_t cublasSetMathMode(cublasHandle_t /*handle*/, cublasMath_t mode) {
  return mode == CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED;
}

cublasStatus_t cublasSetAtomicsMode(cublasHandle_t /*handle*/, cublasAtomicsMode_t mode) {
  return mode == CUBLAS_ATOMICS_NOT_ALLOWED ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED;
}

// NOLINTBEGIN(readability-function-size,readability-inconsistent-declaration-parameter-name): cuBLAS's signatures
cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t /*handle*/, cublasOperation_t on_a, cublasOperation_t on_b,
                                          int m, int n, int k, const void* alpha, const void* a, cudaDataType a_type,
                                          int lda, long long a_stride, const void* b, cudaDataType b_type, int ldb,
                                          long long b_stride, const void* beta, void* c, cudaDataType c_type, int ldc,
                                          long long c_stride, int batches, cublasComputeType_t compute,
                                          cublasGemmAlgo_t /*algorithm*/) {
  if (!stand_in::has_context()) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (a_type != b_type || !is_supported(a_type, c_type, compute)) return CUBLAS_STATUS_NOT_SUPPORTED;
  const cudaDataType factor_type = bytes_of(a_type) == 2 ? CUDA_R_32F : a_type;
  const Product product{{a, a_type, on_a, m, k, lda, a_stride},
                        {b, b_type, on_b, k, n, ldb, b_stride},
                        {c, c_type, CUBLAS_OP_N, m, n, ldc, c_stride},
                        read_element(alpha, factor_type),
                        read_element(beta, factor_type),
                        compute == CUBLAS_COMPUTE_32F_FAST_TF32};
  if (std::min({m, n, k, batches}) < 1 || !product.a.is_valid(batches) || !product.b.is_valid(batches) ||
      !product.c.is_valid(batches)) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  stand_in::enqueue({a, b, c}, [=] {
    for (int batch = 0; batch < batches; ++batch) product.run(batch);
  });
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t on_a, cublasOperation_t on_b, int m, int n, int k,
                            const void* alpha, const void* a, cudaDataType a_type, int lda, const void* b,
                            cudaDataType b_type, int ldb, const void* beta, void* c, cudaDataType c_type, int ldc,
                            cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  return cublasGemmStridedBatchedEx(handle, on_a, on_b, m, n, k, alpha, a, a_type, lda, 0, b, b_type, ldb, 0, beta, c,
                                    c_type, ldc, 0, 1, compute, algorithm);
}
// NOLINTEND(readability-function-size,readability-inconsistent-declaration-parameter-name)
