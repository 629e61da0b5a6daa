#pragma once

#include <string>

#include "gpu/check.hpp"
#include "gpu/graph_dot.hpp"
#include "gpu/kernels.hpp"
#include "gpu/queue.hpp"

namespace warplog::gpu {

/// `prepare; WHILE { one turn }`, where the last kernel of each turn decides whether there is another. It is built
/// from nodes, as a device-wide wait on any of the application's threads would break a stream capture.
class ResidentGraph {
 public:
  /// The graph runs whichever loop of this shape stands at `loop`, in device memory, when it is launched.
  ResidentGraph(const relational::Loop* loop, const LoopShape& shape);

  void launch(const EnqueueToken& token) const;
  [[nodiscard]] std::string draw(GraphFlags flags) const { return graph_dot(graph_.get(), flags); }

 private:
  Owned<cudaGraph_t, cudaGraphDestroy> graph_;
  Owned<cudaGraphExec_t, cudaGraphExecDestroy> executable_;
};

}  // namespace warplog::gpu
