#include "gpu/backend.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <utility>

#include "gpu/allocator.hpp"
#include "gpu/check.hpp"
#include "gpu/kernels.hpp"
#include "gpu/queue.hpp"
#include "gpu/resident_graph.hpp"
#include "gpu/small_writes.hpp"
#include "relational/errors.hpp"

namespace warplog::gpu {
namespace {

using relational::Loop;

/// A display's watchdog ends work after two seconds or more.
constexpr u64 kNanosecondsUnderWatchdog = 250'000'000;

Owned<cudaStream_t, cudaStreamDestroy> create_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return Owned<cudaStream_t, cudaStreamDestroy>(stream);
}

/// Host memory that the device sees at the same address, so using it does not wait for a running graph.
void* allocate_mapped(u64 bytes) {
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, std::max<u64>(bytes, 1), cudaHostAllocMapped), "mapping host memory");
  return memory;
}

template <class T>
Owned<T*, cudaFreeHost> create_mapped() {
  return Owned<T*, cudaFreeHost>(new (allocate_mapped(sizeof(T))) T);
}

class GpuBackend final : public relational::Backend {
 public:
  /// The device's context must be current.
  GpuBackend(std::shared_ptr<const Device> device, Driving driving)
      : device_(std::move(device)),
        multiprocessors_(static_cast<u32>(device_->attribute(cudaDevAttrMultiProcessorCount))),
        has_watchdog_(device_->attribute(cudaDevAttrKernelExecTimeout) != 0),
        has_bit_products_(has_bit_products(device_->attribute(cudaDevAttrComputeCapabilityMajor))),
        driving_(driving),
        stream_(create_stream()),
        allocator_(
            *device_, stream_.get(), [this] { flush(); }, [this] { finish(); }),
        pool_(allocator_, allocator_.measure_budget(0).value(), "the GPU's free memory"),
        queue_(stream_.get(), pool_),
        loop_(pool_.allocate(sizeof(Loop))) {}
  ~GpuBackend() override { closing_.emplace(device_->context()); }

  relational::Pool& pool() override { return pool_; }

  relational::Buffer allocate_zeroed(u64 bytes) override {
    relational::Buffer buffer = pool_.allocate(bytes);
    if (bytes <= SmallWrites::kMostClearedBytes) {
      defer(buffer.data(), nullptr, bytes);
      return buffer;
    }
    admit({std::array<const void*, 1>{buffer.data()}}, [&](const EnqueueToken& token) {
      check(cudaMemsetAsync(buffer.data(), 0, bytes, token.stream()), "clearing memory");
    });
    return buffer;
  }

  std::shared_ptr<void> allocate_detached(u64 bytes) override {
    const ContextScope scope = device_->enter();
    void* memory = nullptr;
    if (!found_room(cudaMalloc(&memory, std::max<u64>(bytes, 1)))) {
      allocator_.reclaim();
      check(cudaMalloc(&memory, std::max<u64>(bytes, 1)), "allocating memory");
    }
    return {memory, [device = device_](void* block) {
              if (device->is_inherited()) return;
              const ContextScope freeing = device->enter();
              // This waits for whoever still reads it. It may come after the runtime has gone, with no one to tell.
              static_cast<void>(cudaFree(block));
            }};
  }

  std::shared_ptr<void> allocate_pinned(u64 bytes) override {
    const ContextScope scope = device_->enter();
    return {allocate_mapped(bytes), [device = device_](void* block) {
              const ContextScope freeing = device->enter();
              check_later(cudaFreeHost(block));
            }};
  }

  void finish() override {
    const ContextScope scope = device_->enter();
    flush();
    queue_.drain();
  }

  void trim() noexcept override try {
    if (queue_.holds_buffers()) finish();
    allocator_.trim();
  } catch (const std::runtime_error&) {
    // A device that has failed goes on failing.
  }

  [[nodiscard]] void* stream() const override { return stream_.get(); }

  void follow(void* stream) override {
    constexpr const char* kWaiting = "waiting for a stream";
    for (CUcontext context : device_->contexts_of(static_cast<cudaStream_t>(stream))) {
      const ContextScope scope(context);
      cudaEvent_t event = nullptr;
      check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), kWaiting);
      const Owned<cudaEvent_t, cudaEventDestroy> owner(event);
      check(cudaEventRecord(event, static_cast<cudaStream_t>(stream)), kWaiting);
      admit({}, [&](const EnqueueToken& token) { check(cudaStreamWaitEvent(token.stream(), event), kWaiting); });
    }
  }

  void upload(void* to, const void* from, u64 bytes) override {
    bytes <= SmallWrites::kMostUploadBytes ? defer(to, from, bytes) : transfer(to, from, bytes, cudaMemcpyHostToDevice);
  }
  void copy(void* to, const void* from, u64 bytes) override { transfer(to, from, bytes, cudaMemcpyDeviceToDevice); }
  void download(void* to, const void* from, u64 bytes) override {
    transfer(to, from, bytes, cudaMemcpyDeviceToHost);
    finish();
  }

  void run(const relational::Job& any_job) override {
    std::visit(
        [&](const auto& job) {
          admit({job.buffers()}, [&](const EnqueueToken& token) { enqueue_job(token, any_job, multiprocessors_); });
        },
        any_job);
  }

  void sort(relational::VectorView<relational::RowRef> list, const relational::RowOrder& order) override {
    const ContextScope scope = device_->enter();
    admit({relational::ListRows{order, list}.buffers(), sort_scratch_bytes(list.rows())},
          [&](const EnqueueToken& token) { enqueue_sort(token, list, order); });
  }

  relational::Signals& signals() override { return *signals_; }

  relational::Mailbox& mailbox() override {
    const ContextScope scope = device_->enter();
    if (!mailbox_) mailbox_ = create_mapped<relational::Mailbox>();
    return *mailbox_;
  }

  [[nodiscard]] u32 lanes() const override { return kWarpSize; }

  relational::LaunchShape launch_shape(const relational::FrameShape& frame,
                                       relational::KernelVariant variant) override {
    const ContextScope scope = device_->enter();
    const LoopShape shape = shape_loop(multiprocessors_, frame, variant);
    return {shape.workers(), shape.shared_frame_size == 0};
  }

  [[nodiscard]] bool multiplies_blocks() const override { return has_bit_products_; }

  [[nodiscard]] u64 launch_time_limit() const override { return has_watchdog_ ? kNanosecondsUnderWatchdog : 0; }

  void launch(const Loop& loop, std::span<const void* const> buffers, const std::function<void()>& serve) override {
    const ContextScope scope = device_->enter();
    LoopShape shape = shape_loop(multiprocessors_, loop.frame, loop.variant);
    shape.indexes_grow = loop.indexes_grow;
    shape.has_small_state = loop.relations.bytes() + loop.indexes.bytes() <= kMostSmallStateBytes;
    shape.has_dense_blocks = loop.dense_blocks.rows() > 0;
    shape.is_profiled = loop.is_profiled();
    (loop.repetition == relational::Repetition::Fixpoint ? last_recursive_shape_ : last_shape_) = shape;
    upload(loop_.data(), &loop, sizeof loop);
    if (driving_ == Driving::FromHost) {
      drive_from_host(loop, shape, buffers, serve);
      return;
    }
    const ResidentGraph& graph = graph_of(shape);
    admit({buffers}, [&](const EnqueueToken& token) { graph.launch(token); });
    u32 served = 0;
    serve_mailbox(loop, serve, served);
  }

  std::optional<std::string> draw_graph(GraphFlags flags) override {
    const ContextScope scope = device_->enter();
    if (!last_shape_) last_shape_ = shape_loop(multiprocessors_, {kWarpSize}, relational::KernelVariant::Basic);
    return graph_of(last_recursive_shape_.value_or(*last_shape_)).draw(flags);
  }

 private:
  void admit(const Admission& admission, const std::function<void(const EnqueueToken&)>& enqueue) {
    const ContextScope scope = device_->enter();
    flush();
    queue_.admit(admission, enqueue);
  }

  /// The write takes effect before any other work that is admitted later.
  void defer(void* to, const void* from, u64 bytes) {
    if (bytes == 0) return;
    while (!deferred_.add(to, from, static_cast<u32>(bytes))) flush();
    queue_.hold(to);
  }

  void flush() {
    if (deferred_.count == 0) return;
    const ContextScope scope = device_->enter();
    queue_.admit({}, [&](const EnqueueToken& token) { enqueue_writes(token, deferred_); });
    deferred_.count = deferred_.used = 0;
  }

  const ResidentGraph& graph_of(const LoopShape& shape) {
    return graphs_.try_emplace(shape, device_loop(), shape).first->second;
  }

  [[nodiscard]] const Loop* device_loop() const { return static_cast<const Loop*>(loop_.data()); }

  void transfer(void* to, const void* from, u64 bytes, cudaMemcpyKind direction) {
    if (bytes == 0) return;
    admit({std::array<const void*, 2>{to, from}}, [&](const EnqueueToken& token) {
      check(cudaMemcpyAsync(to, from, bytes, direction, token.stream()), "copying memory");
    });
  }

  /// Until the stream has drained.
  void serve_mailbox(const Loop& loop, const std::function<void()>& serve, u32& served) const {
    using namespace std::chrono_literals;
    using Clock = std::chrono::steady_clock;
    if (loop.mailbox == nullptr) return;
    // Asking the driver takes longer than a post does, so a loop that has just posted is given time for its next.
    while (cudaStreamQuery(stream_.get()) == cudaErrorNotReady)
      for (auto until = Clock::now() + 2us; Clock::now() < until;) {
        if (loop.mailbox->last_post() == served) continue;
        served = loop.mailbox->last_post();
        serve();
        until = Clock::now() + 100us;
      }
  }

  void drive_from_host(const Loop& loop, const LoopShape& shape, std::span<const void* const> buffers,
                       const std::function<void()>& serve) {
    u32 served = 0;
    const auto running = [&] {
      serve_mailbox(loop, serve, served);
      relational::Control control;
      download(&control, loop.control, sizeof control);
      // Indexes that have stalled are still to be settled.
      return !control.convergence.stopping() || control.indexes.tickets() > 0;
    };
    admit({buffers},
          [&](const EnqueueToken& token) { enqueue_kernels(token, prepare_kernels(device_loop(), shape, {})); });
    while (running())
      admit({buffers},
            [&](const EnqueueToken& token) { enqueue_kernels(token, turn_kernels(device_loop(), shape, {})); });
  }

  std::shared_ptr<const Device> device_;
  std::optional<ContextScope> closing_;  ///< Lasts while the members below are destroyed.
  u32 multiprocessors_;
  bool has_watchdog_;
  bool has_bit_products_;
  Driving driving_;
  Owned<cudaStream_t, cudaStreamDestroy> stream_;
  Owned<relational::Signals*, cudaFreeHost> signals_ = create_mapped<relational::Signals>();
  Owned<relational::Mailbox*, cudaFreeHost> mailbox_;
  DeviceAllocator allocator_;
  relational::Pool pool_;
  Queue queue_;
  relational::Buffer loop_;
  SmallWrites deferred_;
  std::map<LoopShape, ResidentGraph> graphs_;
  std::optional<LoopShape> last_shape_;
  std::optional<LoopShape> last_recursive_shape_;
};

}  // namespace

int count_devices() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

void select_device(int number) { static_cast<void>(cudaSetDevice(number)); }

std::unique_ptr<relational::Backend> open(int number, Driving driving) {
  try {
    const std::shared_ptr<const Device> device = Device::open(number);
    const ContextScope scope = device->enter();
    return std::make_unique<GpuBackend>(device, driving);
  } catch (const relational::DeviceFailure& failure) {
    throw relational::DeviceUnavailable(failure.what());
  } catch (const relational::OutOfMemory& shortage) {
    throw relational::DeviceUnavailable(shortage.what());
  }
}

}  // namespace warplog::gpu
