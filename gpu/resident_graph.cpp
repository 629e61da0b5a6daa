#include "gpu/resident_graph.hpp"

namespace warplog::gpu {
namespace {

constexpr const char* kBuilding = "building a graph";

/// Adds the kernels one after the other, and returns the last.
cudaGraphNode_t add_kernel_nodes(cudaGraph_t graph, std::vector<LoopKernel> kernels) {
  cudaGraphNode_t last = nullptr;
  for (LoopKernel& kernel : kernels) {
    auto arguments = kernel.arguments();
    const cudaKernelNodeParams parameters{kernel.function, kernel.grid.blocks, kernel.grid.threads,
                                          kernel.grid.shared_bytes, arguments.data()};
    cudaGraphNode_t before = last;
    check(cudaGraphAddKernelNode(&last, graph, &before, before == nullptr ? 0 : 1, &parameters), kBuilding);
  }
  return last;
}

/// Returns its body.
cudaGraph_t add_while_node(cudaGraph_t graph, cudaGraphNode_t before, cudaGraphConditionalHandle condition) {
  cudaGraphNodeParams parameters{};
  parameters.type = cudaGraphNodeTypeConditional;
  parameters.conditional.handle = condition;
  parameters.conditional.type = cudaGraphCondTypeWhile;
  parameters.conditional.size = 1;
  cudaGraphNode_t node = nullptr;
  check(cudaGraphAddNode(&node, graph, &before, nullptr, 1, &parameters), kBuilding);
  return parameters.conditional.phGraph_out[0];
}

}  // namespace

ResidentGraph::ResidentGraph(const relational::Loop* loop, const LoopShape& shape) {
  cudaGraph_t graph = nullptr;
  check(cudaGraphCreate(&graph, 0), kBuilding);
  graph_.reset(graph);
  cudaGraphConditionalHandle condition = 0;
  check(cudaGraphConditionalHandleCreate(&condition, graph), kBuilding);

  cudaGraphNode_t prepared = add_kernel_nodes(graph, prepare_kernels(loop, shape, condition));
  add_kernel_nodes(add_while_node(graph, prepared, condition), turn_kernels(loop, shape, condition));

  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, graph), kBuilding);
  executable_.reset(executable);
}

void ResidentGraph::launch(const EnqueueToken& token) const {
  check(cudaGraphLaunch(executable_.get(), token.stream()), "launching a graph");
}

}  // namespace warplog::gpu
