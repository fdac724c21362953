// A flush's kernels, held back until it ends. A sequence that comes again goes to the GPU as one CUDA graph, which
// takes the host and the GPU a fraction of the time that separate launches do.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "runtime/cuda/driver.hpp"

namespace fumo::cuda {

/// A launch of a generated kernel, whose one parameter is `words`.
struct QueuedLaunch {
  CUfunction function = nullptr;
  unsigned blocks = 0;
  unsigned threads = 0;
  std::vector<std::int64_t> words{};
  /// It changes an array, so it must not run once its flush has failed.
  bool in_place = false;
};

/// The context must be current.
class LaunchQueue {
 public:
  LaunchQueue(const Driver& driver, CUstream stream) : driver_(driver), stream_(stream) {}

  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] bool full() const;
  /// Whether a queued launch may use the buffer that starts at `address`.
  [[nodiscard]] bool uses(const void* address) const;
  /// The next place, to be filled in. It may hold an earlier launch, whose memory it reuses.
  QueuedLaunch& add();
  /// Puts all that is queued on the stream. If that throws, the rest stays queued for the next call.
  void submit();
  /// Before kernels are unloaded, or the stream is destroyed.
  void forget_graphs();

 private:
  struct Graph {
    int sightings = 0;
    CUgraph shape = nullptr;
    CUgraphExec executable = nullptr;
    std::vector<CUgraphNode> nodes;
    std::vector<QueuedLaunch> launches;  ///< As the nodes have them now.
  };

  bool try_as_graph(std::span<const QueuedLaunch> launches);
  bool build(Graph& graph, std::span<const QueuedLaunch> launches) const;
  void discard(Graph& graph) const;
  [[nodiscard]] CUresult launch(const QueuedLaunch& launch) const;

  const Driver& driver_;
  CUstream stream_;
  std::vector<QueuedLaunch> launches_;
  std::size_t size_ = 0;
  std::vector<CUfunction> key_;
  std::map<std::vector<CUfunction>, Graph> graphs_;
};

}  // namespace fumo::cuda
