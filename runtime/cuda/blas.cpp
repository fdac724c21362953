#include "runtime/cuda/blas.hpp"

#include <cublas_v2.h>
#include <fmt/core.h>

#include <utility>

#include "engine/error.hpp"
#include "jit/nvrtc_compiler.hpp"
#include "runtime/cuda/context.hpp"

namespace fumo::cuda {
namespace {

int to_int(std::int64_t size) {
  if (!std::in_range<int>(size)) {
    fail(ErrorKind::Range, fmt::format("a matrix product has an extent or stride of {}, too large for cuBLAS", size));
  }
  return static_cast<int>(size);
}

/// A batch of matrices as cuBLAS, which is column-major, must read it to get their transposes.
struct Transposed {
  explicit Transposed(const Tensor& tensor)
      : data(tensor.data),
        operation(tensor.strides[2] == 1 && tensor.strides[1] >= tensor.shape[2] ? CUBLAS_OP_N : CUBLAS_OP_T),
        leading(to_int(tensor.strides[operation == CUBLAS_OP_N ? 1 : 2])),
        batch_stride(tensor.strides[0]) {}

  const void* data;
  cublasOperation_t operation;
  int leading;
  std::int64_t batch_stride;
};

/// Row-major `left * right` has the layout of column-major `right' * left'`.
template <class T, class Single, class Batched>
cublasStatus_t gemm(cublasHandle_t handle, const Call& call, const T one, Single single, Batched batched) {
  const Transposed a(call.inputs[1]);
  const Transposed b(call.inputs[0]);
  const auto* const a_data = static_cast<const T*>(a.data);
  const auto* const b_data = static_cast<const T*>(b.data);
  auto* const out = static_cast<T*>(call.output.data);
  const int batch = to_int(call.output.shape[0]);
  const int m = to_int(call.output.shape[2]);
  const int n = to_int(call.output.shape[1]);
  const int k = to_int(call.inputs[0].shape[2]);
  const T zero{};
  if (batch == 1) {
    return single(handle, a.operation, b.operation, m, n, k, &one, a_data, a.leading, b_data, b.leading, &zero, out, m);
  }
  return batched(handle, a.operation, b.operation, m, n, k, &one, a_data, a.leading, a.batch_stride, b_data, b.leading,
                 b.batch_stride, &zero, out, m, std::int64_t{m} * n, batch);
}

}  // namespace

struct Blas::Api {
  SharedLibrary library;
  FUMO_IMPORT(cublasCreate);
  FUMO_IMPORT(cublasDestroy);
  FUMO_IMPORT(cublasGetStatusString);
  FUMO_IMPORT(cublasSetAtomicsMode);
  FUMO_IMPORT(cublasSetMathMode);
  FUMO_IMPORT(cublasSetStream);
  FUMO_IMPORT(cublasSgemm);
  FUMO_IMPORT(cublasDgemm);
  FUMO_IMPORT(cublasCgemm);
  FUMO_IMPORT(cublasZgemm);
  FUMO_IMPORT(cublasSgemmStridedBatched);
  FUMO_IMPORT(cublasDgemmStridedBatched);
  FUMO_IMPORT(cublasCgemmStridedBatched);
  FUMO_IMPORT(cublasZgemmStridedBatched);

  void require(cublasStatus_t status, const char* action) const {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    fail(status == CUBLAS_STATUS_ALLOC_FAILED ? ErrorKind::Memory : ErrorKind::Backend,
         fmt::format("cuBLAS cannot {}: {}", action, cublasGetStatusString(status)));
  }

  cublasStatus_t multiply(cublasHandle_t handle, const Call& call) const {
    switch (call.output.dtype) {
      case DType::SFloat: return gemm(handle, call, 1.0F, cublasSgemm, cublasSgemmStridedBatched);
      case DType::DFloat: return gemm(handle, call, 1.0, cublasDgemm, cublasDgemmStridedBatched);
      case DType::SComplex: return gemm(handle, call, cuComplex{1, 0}, cublasCgemm, cublasCgemmStridedBatched);
      case DType::DComplex: return gemm(handle, call, cuDoubleComplex{1, 0}, cublasZgemm, cublasZgemmStridedBatched);
      default: fail_internally("a matrix product is of floats or complex numbers");
    }
  }
};

Blas::Blas(const Context& context) : context_(context) {
  context.enter();
  api_ = std::make_unique<Api>(Api{jit::load_toolkit_library("cublas", context.properties().driver_major)});
  api_->require(api_->cublasCreate(&handle_), "start");
  api_->require(api_->cublasSetStream(handle_, context.stream()), "take the stream");
  // The default mode has no TF32. With that and no atomics, a product gives the same bits on every run.
  api_->require(api_->cublasSetMathMode(handle_, CUBLAS_DEFAULT_MATH), "set its precision");
  api_->require(api_->cublasSetAtomicsMode(handle_, CUBLAS_ATOMICS_NOT_ALLOWED), "turn atomics off");
}

Blas::~Blas() {
  if (context_.try_enter() != nullptr) api_->cublasDestroy(handle_);
}

void Blas::multiply(const Call& call) {
  context_.enter();
  api_->require(api_->multiply(handle_, call), "multiply matrices");
}

}  // namespace fumo::cuda
