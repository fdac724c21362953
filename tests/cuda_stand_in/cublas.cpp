// libcublas.so: matrix products by their definition, with cuBLAS's checks of the arguments.
#include <cublas_v2.h>

#include <algorithm>
#include <complex>

#include "tests/cuda_stand_in/gpu.hpp"

struct cublasContext {};

namespace {

/// A batch of column-major matrices that are `rows` by `columns` after `operation`.
template <class T>
struct Matrices {
  T* data;
  cublasOperation_t operation;
  std::int64_t rows, columns, leading, stride;

  [[nodiscard]] T& at(std::int64_t batch, std::int64_t row, std::int64_t column) const {
    return data[batch * stride + (operation == CUBLAS_OP_N ? row + column * leading : column + row * leading)];
  }
  [[nodiscard]] bool is_valid(std::int64_t batches) const {
    return operation != CUBLAS_OP_C && leading >= (operation == CUBLAS_OP_N ? rows : columns) &&
           stand_in::is_allocated(data, (&at(batches - 1, rows - 1, columns - 1) + 1 - data) * sizeof(T));
  }
};

template <class T>
void multiply(Matrices<const T> a, Matrices<const T> b, Matrices<T> c, int batches, T alpha, T beta) {
  for (int batch = 0; batch < batches; ++batch) {
    for (std::int64_t column = 0; column < c.columns; ++column) {
      for (std::int64_t row = 0; row < c.rows; ++row) {
        T sum{};
        for (std::int64_t i = 0; i < a.columns; ++i) sum += a.at(batch, row, i) * b.at(batch, i, column);
        T& result = c.at(batch, row, column);
        result = beta == T{} ? alpha * sum : alpha * sum + beta * result;
      }
    }
  }
}

template <class T>
cublasStatus_t gemm(Matrices<const T> a, Matrices<const T> b, Matrices<T> c, int batches, T alpha, T beta) {
  if (!stand_in::has_context()) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (std::min<std::int64_t>({c.rows, c.columns, a.columns, batches}) < 1 || !a.is_valid(batches) ||
      !b.is_valid(batches) || !c.is_valid(batches)) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  stand_in::enqueue({a.data, b.data, c.data}, [=] { multiply(a, b, c, batches, alpha, beta); });
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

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
  return mode == CUBLAS_DEFAULT_MATH ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED;
}

cublasStatus_t cublasSetAtomicsMode(cublasHandle_t /*handle*/, cublasAtomicsMode_t mode) {
  return mode == CUBLAS_ATOMICS_NOT_ALLOWED ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED;
}

#define DEFINE_GEMM(name, Api, T)                                                                                      \
  cublasStatus_t name##StridedBatched(cublasHandle_t, cublasOperation_t on_a, cublasOperation_t on_b, int m, int n,    \
                                      int k, const Api* alpha, const Api* a, int lda, long long a_stride,              \
                                      const Api* b, int ldb, long long b_stride, const Api* beta, Api* c, int ldc,     \
                                      long long c_stride, int batches) {                                               \
    const auto typed = [](const Api* values) { return reinterpret_cast<const T*>(values); };                           \
    return gemm<T>({typed(a), on_a, m, k, lda, a_stride}, {typed(b), on_b, k, n, ldb, b_stride},                       \
                   {reinterpret_cast<T*>(c), CUBLAS_OP_N, m, n, ldc, c_stride}, batches, *typed(alpha), *typed(beta)); \
  }                                                                                                                    \
  cublasStatus_t name(cublasHandle_t handle, cublasOperation_t on_a, cublasOperation_t on_b, int m, int n, int k,      \
                      const Api* alpha, const Api* a, int lda, const Api* b, int ldb, const Api* beta, Api* c,         \
                      int ldc) {                                                                                       \
    return name##StridedBatched(handle, on_a, on_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1);         \
  }

DEFINE_GEMM(cublasSgemm, float, float)
DEFINE_GEMM(cublasDgemm, double, double)
DEFINE_GEMM(cublasCgemm, cuComplex, std::complex<float>)
DEFINE_GEMM(cublasZgemm, cuDoubleComplex, std::complex<double>)
