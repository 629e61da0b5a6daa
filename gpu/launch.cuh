#pragma once

#include "gpu/check.hpp"
#include "gpu/kernels.hpp"

namespace warplog::gpu {

template <class... Parameters, class... Arguments>
void launch(const EnqueueToken& token, void (*kernel)(Parameters...), Grid grid, const Arguments&... arguments) {
  cudaLaunchConfig_t configuration{};
  configuration.gridDim = grid.blocks;
  configuration.blockDim = grid.threads;
  configuration.dynamicSmemBytes = grid.shared_bytes;
  configuration.stream = token.stream();
  check(cudaLaunchKernelEx(&configuration, kernel, arguments...), "launching a kernel");
}

/// CUDA loads a kernel at its first use. Asking about it moves that cost to where the device is opened.
template <class... Kernels>
void preload(Kernels*... kernels) {
  cudaFuncAttributes attributes{};
  (check(cudaFuncGetAttributes(&attributes, kernels), "loading its kernels"), ...);
}

}  // namespace warplog::gpu
