// Matrix products through cuBLAS, which takes long to start and so is loaded for the first product.
#pragma once

#include <memory>

#include "engine/backend.hpp"

struct cublasContext;

namespace fumo::cuda {

class Context;

class Blas {
 public:
  explicit Blas(const Context& context);
  ~Blas();
  Blas(const Blas&) = delete;
  Blas& operator=(const Blas&) = delete;

  /// Queues a `Routine::MatMul`. An extent or row stride past 2^31 - 1 is a range error.
  void multiply(const Call& call);

 private:
  struct Api;

  const Context& context_;
  std::unique_ptr<const Api> api_;
  cublasContext* handle_ = nullptr;
};

}  // namespace fumo::cuda
