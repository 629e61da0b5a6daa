#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "warplog/graph_flags.hpp"

namespace warplog::gpu {

/// What CUDA's own writer makes of a graph. Throws OutputError if there is no place for a temporary file.
std::string graph_dot(cudaGraph_t graph, GraphFlags flags);

}  // namespace warplog::gpu
