#include "gpu/resident_graph.hpp"

namespace warplog::gpu {
namespace {

constexpr const char* kBuilding = "building a graph";

/// Adds the node at the end of the graph's chain, and returns its body.
cudaGraph_t add_while_node(cudaGraph_t graph, cudaGraphConditionalHandle condition) {
  cudaGraphNode_t before = nullptr;
  std::size_t count = 1;
  check(cudaGraphGetRootNodes(graph, &before, &count), kBuilding);
  for (cudaGraphNode_t next = before; count == 1;) {
    before = next;
    check(cudaGraphNodeGetDependentNodes(before, &next, nullptr, &count), kBuilding);
  }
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

ResidentGraph::ResidentGraph(Queue& queue, const relational::Loop* loop, const LoopShape& shape) {
  cudaGraph_t graph = nullptr;
  check(cudaGraphCreate(&graph, 0), kBuilding);
  graph_.reset(graph);
  cudaGraphConditionalHandle condition = 0;
  check(cudaGraphConditionalHandleCreate(&condition, graph), kBuilding);

  queue.admit({.capture = graph}, [&](const EnqueueToken& token) { enqueue_prepare(token, loop, shape, condition); });
  queue.admit({.capture = add_while_node(graph, condition)},
              [&](const EnqueueToken& token) { enqueue_turn(token, loop, shape, condition); });

  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, graph), kBuilding);
  executable_.reset(executable);
}

void ResidentGraph::launch(const EnqueueToken& token) const {
  check(cudaGraphLaunch(executable_.get(), token.stream()), "launching a graph");
}

}  // namespace warplog::gpu
