#include "gpu/backend.hpp"

#include <fmt/format.h>

#include <algorithm>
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

/// Less is not worth the trip.
constexpr u64 kLeastFreeBytes = u64{256} << 20;

int attribute(cudaDeviceAttr name) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, name, 0), "starting");
  return value;
}

Device start_device() {
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "starting");
  int count = 0;
  check_start(cudaGetDeviceCount(&count), driver);
  check_capability(attribute(cudaDevAttrComputeCapabilityMajor), attribute(cudaDevAttrComputeCapabilityMinor));
  check_start(cudaInitDevice(0, 0, 0), driver);

  preload_loop_kernels();
  preload_job_kernels();
  Device device;
  device.multiprocessors = static_cast<u32>(attribute(cudaDevAttrMultiProcessorCount));
  check(cudaMemGetInfo(&device.free_bytes, &device.total_bytes), "starting");
  if (device.free_bytes < kLeastFreeBytes)
    throw relational::DeviceUnavailable(fmt::format("the GPU is out of memory: {} MiB of {} are free",
                                                    device.free_bytes >> 20, device.total_bytes >> 20));
  return device;
}

Owned<cudaStream_t, cudaStreamDestroy> create_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return Owned<cudaStream_t, cudaStreamDestroy>(stream);
}

/// Host memory that the device sees at the same address, so using it does not wait for a running graph.
Owned<relational::Signals*, cudaFreeHost> create_signals() {
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, sizeof(relational::Signals), cudaHostAllocMapped), "mapping host memory");
  return Owned<relational::Signals*, cudaFreeHost>(new (memory) relational::Signals);
}

class GpuBackend final : public relational::Backend {
 public:
  GpuBackend(const Device& device, Driving driving)
      : multiprocessors_(device.multiprocessors),
        driving_(driving),
        stream_(create_stream()),
        allocator_(stream_.get(), device.total_bytes, [this] { queue_.drain(); }),
        pool_(allocator_, device.free_bytes, "the GPU's free memory"),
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

  std::shared_ptr<void> allocate_detached(u64 bytes) override {
    void* memory = nullptr;
    check(cudaMalloc(&memory, std::max<u64>(bytes, 1)), "allocating memory");
    // This waits for whoever still reads it. It may come after the runtime has been unloaded, with no one to tell.
    return {memory, [](void* block) { static_cast<void>(cudaFree(block)); }};
  }

  void finish() override { queue_.drain(); }
  [[nodiscard]] void* stream() const override { return stream_.get(); }

  void follow(void* stream) override {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
    const Owned<cudaEvent_t, cudaEventDestroy> owner(event);
    check(cudaEventRecord(event, static_cast<cudaStream_t>(stream)), "waiting for a stream");
    queue_.admit({}, [&](const EnqueueToken& token) {
      check(cudaStreamWaitEvent(token.stream(), event), "waiting for a stream");
    });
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

  relational::Signals& signals() override { return *signals_; }

  [[nodiscard]] u32 lanes() const override { return kWarpSize; }

  relational::Staffing staff(const relational::FrameShape& frame, relational::Repertoire repertoire) override {
    const LoopShape shape = shape_loop(multiprocessors_, frame, repertoire);
    return {shape.workers(), shape.shared_frame_size == 0};
  }

  void launch(const Loop& loop, std::span<const void* const> buffers) override {
    LoopShape shape = shape_loop(multiprocessors_, loop.frame, loop.repertoire);
    shape.indexes_grow = loop.indexes_grow;
    shape.is_profiled = loop.is_profiled();
    (loop.repetition == relational::Repetition::Fixpoint ? last_recursive_shape_ : last_shape_) = shape;
    upload(loop_.data(), &loop, sizeof loop);
    if (driving_ == Driving::FromHost) {
      drive_from_host(loop, shape, buffers);
      return;
    }
    const ResidentGraph& graph = graph_of(shape);
    queue_.admit({buffers}, [&](const EnqueueToken& token) { graph.launch(token); });
  }

  std::optional<std::string> draw_graph(GraphFlags flags) override {
    if (!last_shape_) last_shape_ = shape_loop(multiprocessors_, {kWarpSize}, relational::Repertoire::Basic);
    return graph_of(last_recursive_shape_.value_or(*last_shape_)).draw(flags);
  }

 private:
  const ResidentGraph& graph_of(const LoopShape& shape) {
    return graphs_.try_emplace(shape, queue_, device_loop(), shape).first->second;
  }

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
      // Indexes that have stalled are still to be settled.
      return !control.convergence.stopping() || control.indexes.tickets() > 0;
    };
    queue_.admit({buffers}, [&](const EnqueueToken& token) { enqueue_prepare(token, device_loop(), shape, {}); });
    while (running())
      queue_.admit({buffers}, [&](const EnqueueToken& token) { enqueue_turn(token, device_loop(), shape, {}); });
  }

  u32 multiprocessors_;
  Driving driving_;
  Owned<cudaStream_t, cudaStreamDestroy> stream_;
  Owned<relational::Signals*, cudaFreeHost> signals_ = create_signals();
  DeviceAllocator allocator_;
  relational::Pool pool_;
  Queue queue_;
  relational::Buffer loop_;
  std::map<LoopShape, ResidentGraph> graphs_;
  std::optional<LoopShape> last_shape_;
  std::optional<LoopShape> last_recursive_shape_;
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
