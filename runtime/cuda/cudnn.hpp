// Convolutions through cuDNN, which is loaded for the first of them.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "engine/backend.hpp"

struct cudnnContext;

namespace fumo::cuda {

class Context;
namespace cudnn {
class Plan;
}

/// One device's handle and plans. Use it under the engine's lock.
class Cudnn {
 public:
  explicit Cudnn(const Context& context);
  ~Cudnn();
  Cudnn(const Cudnn&) = delete;
  Cudnn& operator=(const Cudnn&) = delete;

  /// Queues one of the convolution routines.
  void convolve(const Call& call);

 private:
  void follow_stream();

  const Context& context_;
  cudnnContext* handle_ = nullptr;
  const void* stream_ = nullptr;
  std::map<std::vector<std::int64_t>, std::unique_ptr<const cudnn::Plan>> plans_;
};

/// Throws a cuDNN error unless the library can be loaded.
void require_cudnn();

}  // namespace fumo::cuda
