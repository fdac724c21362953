// One convolution, as cuDNN will run it.
#pragma once

#include <deque>
#include <optional>

#include "engine/neural/convolution_call.hpp"
#include "runtime/cuda/cudnn_api.hpp"

namespace fumo::cuda::cudnn {

/// What plans ask of every address, in bytes. Being fixed, it cannot sway the choice of an engine.
inline constexpr std::int64_t kAlignment = 32;

/// Serves every call with the same routine, dtype, shapes and option. Calls have 2 or 3 spatial axes.
class Plan {
 public:
  /// Queues `call` with the first engine in cuDNN's own ranking that is deterministic, keeps the dtype's precision and
  /// fits the workspace setting. If none fits, it is the one that needs least. Nothing is timed.
  Plan(cudnnContext* handle, const neural::ConvolutionCall& call);

  void run(const neural::ConvolutionCall& call) const;

 private:
  /// Keeps a new descriptor for as long as the plan, which may refer to it.
  Descriptor& add(Kind kind) { return parts_.emplace_back(kind); }
  const Descriptor& describe(const Tensor& tensor, std::int64_t id);
  const Descriptor& describe(const neural::Windows& windows, DType dtype);
  const Descriptor& describe(const neural::ConvolutionCall& call);
  std::vector<Descriptor> rank_engines(const Descriptor& graph, HeuristicMode mode);
  /// Makes `config` the plan's own. Fails for an engine that cannot take this problem after all.
  Status adopt(const Descriptor& config);
  [[nodiscard]] Status execute(const neural::ConvolutionCall& call) const;

  cudnnContext* handle_;
  std::deque<Descriptor> parts_;
  std::optional<Descriptor> plan_;
  std::int64_t workspace_bytes_ = 0;
};

}  // namespace fumo::cuda::cudnn
