#include "runtime/cuda/launch_queue.hpp"

#include <algorithm>
#include <ranges>

#include "engine/log.hpp"

namespace fumo::cuda {
namespace {

// A graph's own launch costs about as much as two kernels'. A long one would keep the GPU waiting for its arguments.
constexpr std::size_t kShortestGraph = 4;
constexpr std::size_t kLongestGraph = 32;
// Building a graph costs about what it saves in two runs.
constexpr int kSightingsToBuild = 3;
constexpr int kSightingsAfterRefusal = 1000;
constexpr std::size_t kMostSequences = 512;

/// The driver's description of a launch. It points into itself and into the launch.
struct NodeParameters {
  explicit NodeParameters(const QueuedLaunch& launch) : words(const_cast<std::int64_t*>(launch.words.data())) {
    node.func = launch.function;
    node.gridDimX = launch.blocks;
    node.blockDimX = launch.threads;
    node.gridDimY = node.gridDimZ = node.blockDimY = node.blockDimZ = 1;
    node.kernelParams = &words;
  }

  void* words;
  CUDA_KERNEL_NODE_PARAMS node{};
};

}  // namespace

bool LaunchQueue::full() const { return size_ >= kLongestGraph; }

bool LaunchQueue::uses(const void* address) const {
  return std::ranges::any_of(std::span(launches_).first(size_), [&](const QueuedLaunch& launch) {
    return std::ranges::contains(launch.words, reinterpret_cast<std::intptr_t>(address));
  });
}

QueuedLaunch& LaunchQueue::add() {
  if (size_ == launches_.size()) launches_.emplace_back();
  return launches_[size_++];
}

void LaunchQueue::submit() {
  const auto queued = std::span(launches_).first(size_);
  std::size_t done = size_ >= kShortestGraph && try_as_graph(queued) ? size_ : 0;
  CUresult result = CUDA_SUCCESS;
  while (done < size_ && (result = launch(queued[done])) == CUDA_SUCCESS) ++done;
  size_ -= done;
  if (result == CUDA_SUCCESS) return;
  std::ranges::rotate(queued, queued.begin() + static_cast<std::ptrdiff_t>(done));
  if (launches_[size_ - 1].in_place) --size_;
  driver_.require(result, "launch a kernel (cuLaunchKernel)");
}

CUresult LaunchQueue::launch(const QueuedLaunch& launch) const {
  NodeParameters parameters(launch);
  return driver_.cuLaunchKernel(launch.function, launch.blocks, 1, 1, launch.threads, 1, 1, 0, stream_,
                                &parameters.words, nullptr);
}

/// A graph only saves time, so after any failure here the launches go one by one.
bool LaunchQueue::try_as_graph(std::span<const QueuedLaunch> launches) {
  key_.assign_range(launches | std::views::transform(&QueuedLaunch::function));
  if (graphs_.size() >= kMostSequences && !graphs_.contains(key_)) forget_graphs();
  Graph& graph = graphs_[key_];
  if (graph.executable == nullptr && ++graph.sightings < kSightingsToBuild) return false;
  bool fine = graph.executable != nullptr || build(graph, launches);
  for (std::size_t i = 0; fine && i < launches.size(); ++i) {
    if (graph.launches[i].blocks == launches[i].blocks && graph.launches[i].words == launches[i].words) continue;
    graph.launches[i] = launches[i];
    const NodeParameters parameters(launches[i]);
    fine = driver_.cuGraphExecKernelNodeSetParams(graph.executable, graph.nodes[i], &parameters.node) == CUDA_SUCCESS;
  }
  if (fine && driver_.cuGraphLaunch(graph.executable, stream_) == CUDA_SUCCESS) return true;
  log(LogLevel::Info, "the driver refused a graph of {} kernels", launches.size());
  discard(graph);
  graph.sightings = -kSightingsAfterRefusal;
  return false;
}

bool LaunchQueue::build(Graph& graph, std::span<const QueuedLaunch> launches) const {
  if (driver_.cuGraphCreate(&graph.shape, 0) != CUDA_SUCCESS) return false;
  graph.launches.assign_range(launches);
  graph.nodes.resize(launches.size());
  for (std::size_t i = 0; i < launches.size(); ++i) {
    const NodeParameters parameters(launches[i]);
    CUgraphNode* node = &graph.nodes[i];
    const std::size_t waits = i > 0 ? 1 : 0;
    if (driver_.cuGraphAddKernelNode(node, graph.shape, node - waits, waits, &parameters.node) != CUDA_SUCCESS)
      return false;
  }
  log(LogLevel::Debug, "a graph of {} kernels", launches.size());
  return driver_.cuGraphInstantiate(&graph.executable, graph.shape, 0) == CUDA_SUCCESS;
}

// The driver lets a graph that is running finish.
void LaunchQueue::discard(Graph& graph) const {
  if (graph.executable != nullptr) driver_.cuGraphExecDestroy(graph.executable);
  if (graph.shape != nullptr) driver_.cuGraphDestroy(graph.shape);
  graph = {};
}

void LaunchQueue::forget_graphs() {
  for (auto& [key, graph] : graphs_) discard(graph);
  graphs_.clear();
}

}  // namespace fumo::cuda
