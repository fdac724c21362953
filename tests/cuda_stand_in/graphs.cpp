// The driver's graphs, as far as chains of kernels go.
#include <list>

#include "tests/cuda_stand_in/driver_support.hpp"

struct CUgraphNode_st {
  /// A generated kernel has one parameter.
  void set(const CUDA_KERNEL_NODE_PARAMS& given) {
    std::size_t bytes = 0;
    cuFuncGetParamInfo(given.func, 0, nullptr, &bytes);
    parameters = given;
    argument.assign(static_cast<const char*>(given.kernelParams[0]),
                    static_cast<const char*>(given.kernelParams[0]) + bytes);
  }

  std::size_t place = 0;
  CUDA_KERNEL_NODE_PARAMS parameters{};
  std::vector<char> argument{};
};

struct CUgraph_st {
  std::list<CUgraphNode_st> nodes;
  std::size_t links = 0;
};

struct CUgraphExec_st {
  std::vector<CUgraphNode_st> nodes;
};

CUresult cuGraphCreate(CUgraph* graph, unsigned /*flags*/) {
  return in_context([&] { *graph = new CUgraph_st; });
}

CUresult cuGraphDestroy(CUgraph graph) {
  delete graph;
  return CUDA_SUCCESS;
}

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, std::size_t count,
                              const CUDA_KERNEL_NODE_PARAMS* parameters) {
  return in_context([&] {
    *node = &graph->nodes.emplace_back(graph->nodes.size());
    (*node)->set(*parameters);
    if (count == 1 && (*after)->place + 1 == (*node)->place) ++graph->links;
  });
}

CUresult cuGraphInstantiate(CUgraphExec* executable, CUgraph graph, unsigned long long /*flags*/) {
  stand_in::require(graph->links + 1 == graph->nodes.size(), "a graph's kernels are not in order");
  return in_context([&] { *executable = new CUgraphExec_st{{std::from_range, graph->nodes}}; });
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  delete executable;
  return CUDA_SUCCESS;
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS* parameters) {
  return in_context([&] { executable->nodes.at(node->place).set(*parameters); });
}

// It fails as a whole or not at all.
CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  if (!stand_in::has_room_to_launch()) return CUDA_ERROR_OUT_OF_MEMORY;
  return in_stream(stream, [&](Queue& queue) {
    for (CUgraphNode_st& node : executable->nodes) {
      void* argument = node.argument.data();
      stand_in::queue_launch(queue, node.parameters.func, {node.parameters.gridDimX, 1, 1},
                             {node.parameters.blockDimX, 1, 1}, &argument);
    }
  });
}
