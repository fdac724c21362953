#include "runtime/cuda/cudnn.hpp"

#include <array>

#include "engine/lock.hpp"
#include "engine/memory.hpp"
#include "runtime/cpu/stack.hpp"
#include "runtime/cuda/context.hpp"
#include "runtime/cuda/cudnn_plan.hpp"

namespace fumo::cuda {
namespace {

// Far more than a network has layers, so only shapes that never repeat get there.
constexpr std::size_t kMaxCudnnPlans = 2048;
// Planning may run a compiler, for which a fiber's stack is too small.
constexpr std::size_t kCudnnStackBytes = 2 << 20;

std::vector<std::int64_t> plan_key(const Call& call, const neural::ConvolutionCall& convolution) {
  std::vector<std::int64_t> key{static_cast<int>(call.routine), static_cast<int>(call.output.dtype), call.option};
  for (const Tensor* tensor : {&convolution.images, &convolution.filters}) {
    key.insert(key.end(), tensor->shape.begin(), tensor->shape.end());
  }
  return key;
}

/// Points `tensor` at a copy, if it starts between two aligned addresses.
Buffer align(Tensor& tensor) {
  if (reinterpret_cast<std::uintptr_t>(tensor.data) % cudnn::kAlignment == 0) return {};
  const std::size_t bytes = element_count(tensor.shape) * size_of(tensor.dtype);
  Buffer copy(Place::Device, bytes);
  backend().memory()->copy(copy.data(), tensor.data, bytes);
  tensor.data = copy.data();
  return copy;
}

}  // namespace

void require_cudnn() { cudnn::api(); }

Cudnn::Cudnn(const Context& context) : context_(context) {
  context.enter();
  cudnn::api().require(cudnn::api().cudnnCreate(&handle_), "cudnnCreate");
}

// NOLINTNEXTLINE(bugprone-exception-escape): a handle shows that the library has loaded
Cudnn::~Cudnn() {
  if (context_.try_enter() == nullptr) {
    // Destroying a plan calls the driver, which is gone.
    for (auto& [key, plan] : plans_) plan.release();  // NOLINT(bugprone-unused-return-value)
    return;
  }
  plans_.clear();
  cudnn::api().cudnnDestroy(handle_);
}

void Cudnn::follow_stream() {
  context_.enter();
  if (stream_ == context_.stream()) return;
  cudnn::api().require(cudnn::api().cudnnSetStream(handle_, context_.stream()), "cudnnSetStream");
  stream_ = context_.stream();
}

void Cudnn::convolve(const Call& call) {
  neural::ConvolutionCall convolution(call);
  // With the rank as it was given, on which the option's meaning depends.
  auto key = plan_key(call, convolution);
  convolution.raise_rank_to(2);
  const std::array copies{align(convolution.images), align(convolution.filters), align(convolution.features)};
  follow_stream();
  if (const auto found = plans_.find(key); found != plans_.end()) return found->second->run(convolution);

  if (plans_.size() >= kMaxCudnnPlans) {
    // Queued work may need a plan's code.
    context_.synchronize();
    plans_.clear();
  }
  std::unique_ptr<const cudnn::Plan> plan;
  blocking([&] {
    cpu::with_stack_room(kCudnnStackBytes, [&] { plan = std::make_unique<cudnn::Plan>(handle_, convolution); });
  });
  plans_.emplace(std::move(key), std::move(plan));
}

}  // namespace fumo::cuda
