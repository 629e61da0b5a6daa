#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <memory>
#include <vector>

#include "relational/forks.hpp"
#include "relational/portable.hpp"

namespace warplog::gpu {

using relational::u32;
using relational::u64;

/// Makes a context current for as long as it lives, and then leaves the thread as the application had it. Every entry
/// to this back end starts with one.
class ContextScope {
 public:
  explicit ContextScope(CUcontext context) noexcept;
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope();

 private:
  bool is_pushed_;
  /// In any other mode, an allocation here would spoil a capture that the application has begun.
  cudaStreamCaptureMode capture_mode_ = cudaStreamCaptureModeRelaxed;
};

/// What the databases and tensors on one GPU share: its primary context, and a pool, as each pool reserves addresses
/// for more than the whole device.
class Device {
 public:
  /// Throws DeviceUnavailable or DeviceFailure.
  static std::shared_ptr<const Device> open(int number);

  explicit Device(int number);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  [[nodiscard]] ContextScope enter() const { return ContextScope(context_); }
  /// Nothing of CUDA may be called in a forked child.
  [[nodiscard]] bool is_inherited() const { return process_.is_inherited(); }

  /// Those whose work an application may mean by this stream, as each context has default streams of its own.
  [[nodiscard]] std::vector<CUcontext> contexts_of(cudaStream_t stream) const;

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] CUcontext context() const { return context_; }
  [[nodiscard]] cudaMemPool_t pool() const { return pool_; }
  [[nodiscard]] int attribute(cudaDeviceAttr name) const;

 private:
  void create_pool();

  int number_;
  relational::ProcessMark process_;
  CUdevice handle_ = 0;
  CUcontext context_ = nullptr;
  cudaMemPool_t pool_ = nullptr;
};

}  // namespace warplog::gpu
