#include "gpu/graph_dot.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <system_error>
#include <utility>

#include "gpu/check.hpp"
#include "warplog/errors.hpp"

namespace warplog::gpu {
namespace {

constexpr std::array kCudaFlags{
    std::pair{GraphFlags::Verbose, cudaGraphDebugDotFlagsVerbose},
    std::pair{GraphFlags::KernelParams, cudaGraphDebugDotFlagsKernelNodeParams},
    std::pair{GraphFlags::MemcpyParams, cudaGraphDebugDotFlagsMemcpyNodeParams},
    std::pair{GraphFlags::MemsetParams, cudaGraphDebugDotFlagsMemsetNodeParams},
    std::pair{GraphFlags::HostParams, cudaGraphDebugDotFlagsHostNodeParams},
    std::pair{GraphFlags::EventParams, cudaGraphDebugDotFlagsEventNodeParams},
    std::pair{GraphFlags::SemaphoreSignalParams, cudaGraphDebugDotFlagsExtSemasSignalNodeParams},
    std::pair{GraphFlags::SemaphoreWaitParams, cudaGraphDebugDotFlagsExtSemasWaitNodeParams},
    std::pair{GraphFlags::KernelAttributes, cudaGraphDebugDotFlagsKernelNodeAttributes},
    std::pair{GraphFlags::Handles, cudaGraphDebugDotFlagsHandles},
    std::pair{GraphFlags::ConditionalParams, cudaGraphDebugDotFlagsConditionalNodeParams},
};

unsigned cuda_flags(GraphFlags flags) {
  unsigned bits = 0;
  for (const auto& [ours, theirs] : kCudaFlags)
    if ((flags | ours) == flags) bits |= theirs;
  return bits;
}

/// CUDA writes only to a file with a name.
std::string make_temporary_file() {
  std::error_code error;
  std::string name = std::filesystem::temp_directory_path(error) / "warplog-graph-XXXXXX";
  if (!error) {
    const int descriptor = mkstemp(name.data());
    if (descriptor >= 0 && close(descriptor) == 0) return name;
    error.assign(errno, std::generic_category());
  }
  throw OutputError("cannot make a temporary file for the graph: " + error.message());
}

}  // namespace

std::string graph_dot(cudaGraph_t graph, GraphFlags flags) {
  const std::string name = make_temporary_file();
  const cudaError_t result = cudaGraphDebugDotPrint(graph, name.c_str(), cuda_flags(flags));
  std::ifstream file(name);
  unlink(name.c_str());
  check(result, "drawing a graph");
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace warplog::gpu
