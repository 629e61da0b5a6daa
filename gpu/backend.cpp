#include "gpu/backend.hpp"

#include <fmt/format.h>

#include <array>
#include <map>

#include "gpu/allocator.hpp"
#include "gpu/check.hpp"
#include "gpu/kernels.hpp"
#include "gpu/queue.hpp"
#include "gpu/resident_graph.hpp"
#include "relational/errors.hpp"

namespace warplog::gpu {
namespace {

using relational::Loop;

struct Device {
  u32 multiprocessors = 0;
  u64 free_bytes = 0;
  u64 total_bytes = 0;
};

Device start_device() {
  int count = 0;
  const cudaError_t found = cudaGetDeviceCount(&count);
  if (found == cudaErrorNoDevice) throw relational::DeviceUnavailable("no GPU was found");
  if (found == cudaErrorInsufficientDriver || found == cudaErrorStubLibrary)
    throw relational::DeviceUnavailable(fmt::format("there is no NVIDIA driver for CUDA {}", CUDART_VERSION / 1000));
  check(found, "starting");
  check(cudaInitDevice(0, 0, 0), "starting");

  preload_loop_kernels();
  preload_job_kernels();
  Device device;
  int multiprocessors = 0;
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0), "starting");
  device.multiprocessors = static_cast<u32>(multiprocessors);
  check(cudaMemGetInfo(&device.free_bytes, &device.total_bytes), "starting");
  return device;
}

Owned<cudaStream_t, cudaStreamDestroy> create_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return Owned<cudaStream_t, cudaStreamDestroy>(stream);
}

/// Host memory that the device reads at the same address, so setting it does not wait for a running graph.
Owned<u32*, cudaFreeHost> create_flag() {
  void* flag = nullptr;
  check(cudaHostAlloc(&flag, sizeof(u32), cudaHostAllocMapped), "mapping host memory");
  return Owned<u32*, cudaFreeHost>(new (flag) u32(0));
}

class GpuBackend final : public relational::Backend {
 public:
  GpuBackend(const Device& device, Driving driving)
      : multiprocessors_(device.multiprocessors),
        driving_(driving),
        stream_(create_stream()),
        allocator_(stream_.get(), device.total_bytes, [this] { queue_.drain(); }),
        pool_(allocator_, device.free_bytes),
        queue_(stream_.get(), pool_),
        loop_(pool_.allocate(sizeof(Loop))) {}

  relational::Pool& pool() override { return pool_; }

  relational::Buffer allocate_zeroed(u64 bytes) override {
    relational::Buffer buffer = pool_.allocate(bytes);
    if (bytes == 0) return buffer;
    queue_.admit({std::array<const void*, 1>{buffer.data()}}, [&](const EnqueueToken& token) {
      check(cudaMemsetAsync(buffer.data(), 0, bytes, token.stream()), "clearing memory");
    });
    return buffer;
  }

  void upload(void* to, const void* from, u64 bytes) override { transfer(to, from, bytes, cudaMemcpyHostToDevice); }
  void copy(void* to, const void* from, u64 bytes) override { transfer(to, from, bytes, cudaMemcpyDeviceToDevice); }
  void download(void* to, const void* from, u64 bytes) override {
    transfer(to, from, bytes, cudaMemcpyDeviceToHost);
    queue_.drain();
  }

  void run(const relational::Job& any_job) override {
    std::visit(
        [&](const auto& job) {
          queue_.admit({job.buffers()},
                       [&](const EnqueueToken& token) { enqueue_job(token, any_job, multiprocessors_); });
        },
        any_job);
  }

  void sort(relational::VectorView<relational::RowRef> list, const relational::RowOrder& order) override {
    queue_.admit({relational::ListRows{order, list}.buffers(), sort_scratch_bytes(list.rows())},
                 [&](const EnqueueToken& token) { enqueue_sort(token, list, order); });
  }

  void set_interrupted(bool interrupted) override { relational::atomic::store(*interrupted_, interrupted ? 1U : 0U); }
  [[nodiscard]] const volatile u32* interrupt_flag() const override { return interrupted_.get(); }

  [[nodiscard]] u32 lanes() const override { return kWarpSize; }

  relational::Staffing staff(const relational::FrameShape& frame, bool is_basic) override {
    const LoopShape shape = shape_loop(multiprocessors_, frame, is_basic);
    return {shape.workers(), shape.shared_frame_size == 0};
  }

  void launch(const Loop& loop, std::span<const void* const> buffers) override {
    LoopShape shape = shape_loop(multiprocessors_, loop.frame, loop.code.is_basic);
    shape.has_indexes = loop.indexes.rows() > 0;
    upload(loop_.data(), &loop, sizeof loop);
    if (driving_ == Driving::FromHost) {
      drive_from_host(loop, shape, buffers);
      return;
    }
    const ResidentGraph& graph = graphs_.try_emplace(shape, queue_, device_loop(), shape).first->second;
    queue_.admit({buffers}, [&](const EnqueueToken& token) { graph.launch(token); });
  }

 private:
  [[nodiscard]] const Loop* device_loop() const { return static_cast<const Loop*>(loop_.data()); }

  void transfer(void* to, const void* from, u64 bytes, cudaMemcpyKind direction) {
    if (bytes == 0) return;
    queue_.admit({std::array<const void*, 2>{to, from}}, [&](const EnqueueToken& token) {
      check(cudaMemcpyAsync(to, from, bytes, direction, token.stream()), "copying memory");
    });
  }

  void drive_from_host(const Loop& loop, const LoopShape& shape, std::span<const void* const> buffers) {
    const auto running = [&] {
      relational::Control control;
      download(&control, loop.control, sizeof control);
      return !control.convergence.stopping();
    };
    queue_.admit({buffers}, [&](const EnqueueToken& token) { enqueue_prepare(token, device_loop(), shape, {}); });
    while (running())
      queue_.admit({buffers}, [&](const EnqueueToken& token) { enqueue_turn(token, device_loop(), shape, {}); });
  }

  u32 multiprocessors_;
  Driving driving_;
  Owned<cudaStream_t, cudaStreamDestroy> stream_;
  Owned<u32*, cudaFreeHost> interrupted_ = create_flag();
  DeviceAllocator allocator_;
  relational::Pool pool_;
  Queue queue_;
  relational::Buffer loop_;
  std::map<LoopShape, ResidentGraph> graphs_;
};

}  // namespace

std::unique_ptr<relational::Backend> open(Driving driving) {
  try {
    return std::make_unique<GpuBackend>(start_device(), driving);
  } catch (const relational::DeviceFailure& failure) {
    throw relational::DeviceUnavailable(failure.what());
  } catch (const relational::OutOfMemory& shortage) {
    throw relational::DeviceUnavailable(shortage.what());
  }
}

}  // namespace warplog::gpu
