#include "runtime/cuda/blas.hpp"

#include <cublas_v2.h>

#include <format>
#include <utility>

#include "engine/error.hpp"
#include "engine/settings.hpp"
#include "jit/nvrtc_compiler.hpp"
#include "runtime/cuda/context.hpp"

namespace fumo::cuda {
namespace {

int to_int(std::int64_t size) {
  if (!std::in_range<int>(size)) {
    fail(ErrorKind::Range, std::format("a matrix product has an extent or stride of {}, too large for cuBLAS", size));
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

cudaDataType data_type(DType dtype) {
  switch (dtype) {
    case DType::HFloat: return CUDA_R_16F;
    case DType::BFloat: return CUDA_R_16BF;
    case DType::SFloat: return CUDA_R_32F;
    case DType::DFloat: return CUDA_R_64F;
    case DType::SComplex: return CUDA_C_32F;
    case DType::DComplex: return CUDA_C_64F;
    default: fail_internally("a matrix product is of floats or complex numbers");
  }
}

cublasComputeType_t compute_type(DType dtype) {
  if (info(dtype).real == DType::DFloat) return CUBLAS_COMPUTE_64F;
  return settings().allow_tf32 && !is_half(dtype) ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

// In C++ the header overloads these two, so their types have to be spelled out. The casts check them.
using Gemm = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*,
                                const void*, cudaDataType, int, const void*, cudaDataType, int, const void*, void*,
                                cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t);
using BatchedGemm = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*,
                                       const void*, cudaDataType, int, long long, const void*, cudaDataType, int,
                                       long long, const void*, void*, cudaDataType, int, long long, int,
                                       cublasComputeType_t, cublasGemmAlgo_t);

}  // namespace

struct Blas::Api {
  SharedLibrary library;
  FUMO_IMPORT(cublasCreate);
  FUMO_IMPORT(cublasDestroy);
  FUMO_IMPORT(cublasGetStatusString);
  FUMO_IMPORT(cublasSetAtomicsMode);
  FUMO_IMPORT(cublasSetMathMode);
  FUMO_IMPORT(cublasSetStream);
  decltype(static_cast<Gemm>(cublasGemmEx)) gemm = library.function<Gemm>("cublasGemmEx");
  decltype(static_cast<BatchedGemm>(cublasGemmStridedBatchedEx)) batched_gemm =
      library.function<BatchedGemm>("cublasGemmStridedBatchedEx");

  void require(cublasStatus_t status, const char* function) const {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    fail(status == CUBLAS_STATUS_ALLOC_FAILED ? ErrorKind::Memory : ErrorKind::Backend, Library::Cublas,
         std::format("{} failed: {}", function, cublasGetStatusString(status)));
  }

  /// Row-major `left * right` has the layout of column-major `right' * left'`.
  void multiply(cublasHandle_t handle, const Call& call) const {
    const Transposed a(call.inputs[1]);
    const Transposed b(call.inputs[0]);
    const Tensor& c = call.output;
    const int batch = to_int(c.shape[0]);
    const int m = to_int(c.shape[2]);
    const int n = to_int(c.shape[1]);
    const int k = to_int(call.inputs[0].shape[2]);
    const DType dtype = call.inputs[0].dtype;
    const cudaDataType in = data_type(dtype);
    const cudaDataType out = data_type(c.dtype);
    alignas(cuDoubleComplex) const auto one = Number::from_int(accumulator_of(dtype), 1).bytes;
    alignas(cuDoubleComplex) const auto zero = Number().bytes;
    if (batch == 1) {
      return require(gemm(handle, a.operation, b.operation, m, n, k, &one, a.data, in, a.leading, b.data, in, b.leading,
                          &zero, c.data, out, m, compute_type(dtype), CUBLAS_GEMM_DEFAULT),
                     "cublasGemmEx");
    }
    require(batched_gemm(handle, a.operation, b.operation, m, n, k, &one, a.data, in, a.leading, a.batch_stride, b.data,
                         in, b.leading, b.batch_stride, &zero, c.data, out, m, std::int64_t{m} * n, batch,
                         compute_type(dtype), CUBLAS_GEMM_DEFAULT),
            "cublasGemmStridedBatchedEx");
  }
};

Blas::Blas(const Context& context) : context_(context) {
  context.enter();
  api_ = std::make_unique<Api>(Api{jit::load_toolkit_library("cublas", context.properties().driver_major)});
  api_->require(api_->cublasCreate(&handle_), "cublasCreate");
  api_->require(api_->cublasSetStream(handle_, context.stream()), "cublasSetStream");
  // Left to itself, cuBLAS may add up the partial sums of a half product in half precision.
  constexpr int kMode = CUBLAS_DEFAULT_MATH | CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
  api_->require(api_->cublasSetMathMode(handle_, static_cast<cublasMath_t>(kMode)), "cublasSetMathMode");
  // With no atomics, a product gives the same bits on every run.
  api_->require(api_->cublasSetAtomicsMode(handle_, CUBLAS_ATOMICS_NOT_ALLOWED), "cublasSetAtomicsMode");
}

Blas::~Blas() {
  if (context_.try_enter() != nullptr) api_->cublasDestroy(handle_);
}

void Blas::multiply(const Call& call) {
  context_.submit();
  api_->multiply(handle_, call);
}

}  // namespace fumo::cuda
