#include "runtime/placement.hpp"

#include <fmt/format.h>

#include <atomic>
#include <future>
#include <thread>
#include <utility>

#include "runtime/evaluation/backends.hpp"
#include "support/pause.hpp"

namespace warplog::runtime {
namespace {

using OwnedBackend = std::unique_ptr<relational::Backend>;

/// A process cannot end while the driver starts, so a program that is over by then never touches it.
constexpr std::chrono::milliseconds kHeadStartOfCpu{250};

/// Less is not worth the trip.
constexpr std::uint64_t kLeastFreeBytes = std::uint64_t{256} << 20;

OwnedBackend open_gpu_with_room(int number) {
  OwnedBackend gpu = open_gpu(number);
  if (const std::uint64_t room = gpu->pool().available(); room < kLeastFreeBytes)
    throw relational::DeviceUnavailable(fmt::format("the GPU is out of memory: {} MiB are free", room >> 20));
  return gpu;
}

}  // namespace

struct Placement::Opening {
  /// It takes place when someone asks for the result.
  explicit Opening(int number) : gpu(std::async(std::launch::deferred, open_gpu_with_room, number)) {}

  Opening(int number, std::chrono::milliseconds delay) {
    std::promise<OwnedBackend> promise;
    gpu = promise.get_future();
    thread = std::jthread([=, this, promise = std::move(promise)](const std::stop_token& dismissed) mutable {
      if (const std::stop_callback on_dismissal(dismissed, [this] { waking.request_stop(); }); delay.count() > 0)
        pause(delay, waking.get_token());
      if (dismissed.stop_requested()) return;
      has_begun = true;
      try {
        promise.set_value(open_gpu_with_room(number));
      } catch (...) {
        promise.set_exception(std::current_exception());
        has_failed = true;
      }
    });
  }

  relational::ProcessMark process;
  std::future<OwnedBackend> gpu;
  std::stop_source waking;
  std::atomic<bool> has_begun = false;
  std::atomic<bool> has_failed = false;
  std::jthread thread;
};

Placement::Placement(const Options& options, bool chooses_by_stratum)
    : wanted_(options.device),
      gpu_number_(options.gpu),
      chooses_(chooses_by_stratum && options.device == Device::Auto && !options.waits_for_gpu),
      memory_limit_(options.memory_limit),
      device_memory_(options.device_memory) {
  set_threads(options.threads);
  if (wanted_ == Device::Cpu) return;
  opening_ = may_have_gpu()
                 ? std::make_unique<Opening>(gpu_number_, chooses_ ? kHeadStartOfCpu : std::chrono::milliseconds{})
                 : std::make_unique<Opening>(gpu_number_);
}

Placement::~Placement() { opening(); }

Placement::Opening* Placement::opening() {
  // Its thread stayed in the parent, so it will never finish and cannot be joined.
  if (opening_ && opening_->process.is_inherited())
    static_cast<void>(std::exchange(opening_, std::make_unique<Opening>(gpu_number_)).release());
  return opening_ && opening_->gpu.valid() ? opening_.get() : nullptr;
}

void Placement::take_gpu_if_ready() {
  const Opening* const pending = opening();
  if (pending == nullptr || pending->gpu.wait_for(std::chrono::seconds(0)) != std::future_status::timeout) take_gpu();
}

void Placement::settle() { chooses_ ? take_gpu_if_ready() : take_gpu(); }

void Placement::set_threads(unsigned threads) {
  limit_memory(*(cpu_ = open_cpu(threads)));
  if (device_memory_ && (wanted_ == Device::Cpu || !may_have_gpu())) limit_memory(*(small_cpu_ = open_cpu(threads)));
}

void Placement::give_up_gpu() {
  opening();
  opening_.reset();
  gpu_.reset();
  chooses_ = false;
}

void Placement::set_memory_limit(std::optional<std::uint64_t> bytes) {
  memory_limit_ = bytes;
  limit_memory(*cpu_);
  if (small_cpu_) limit_memory(*small_cpu_);
  if (gpu_) limit_memory(*gpu_);
}

std::optional<GpuSource> Placement::gpu_source() {
  take_gpu_if_ready();
  if (!chooses_) return std::nullopt;
  return GpuSource{[this] { open_now(); },
                   [this] {
                     take_gpu_if_ready();
                     return gpu();
                   },
                   [this] { take_gpu(); }};
}

void Placement::prefer_gpu() {
  if (!std::exchange(chooses_, false)) return;
  open_now();
  take_gpu();
}

void Placement::open_now() {
  if (!opening_) opening_ = std::make_unique<Opening>(gpu_number_, std::chrono::milliseconds{});
  opening_->waking.request_stop();
}

void Placement::stop_opening() {
  Opening* const pending = opening();
  if (pending == nullptr || !pending->thread.joinable()) return;
  if (chooses_) pending->thread.request_stop();
  pending->thread.join();
  if (!pending->has_begun) opening_.reset();
}

void Placement::take_gpu() {
  try {
    if (Opening* const pending = opening()) {
      limit_memory(*(gpu_ = pending->gpu.get()));
      gpu_process_ = {};
    }
  } catch (const relational::DeviceUnavailable& reason) {
    why_no_gpu_ = reason.what();
    chooses_ = false;
  }
  if (wanted_ == Device::Gpu && why_no_gpu_) throw relational::DeviceUnavailable(*why_no_gpu_);
}

std::optional<std::string> Placement::take_note() {
  if (const Opening* const pending = opening(); pending != nullptr && pending->has_failed) take_gpu();
  if (!why_no_gpu_) return std::nullopt;
  return "note: running on the CPU, as " + *std::exchange(why_no_gpu_, std::nullopt);
}

void Placement::limit_memory(relational::Backend& backend) const {
  backend.pool().set_limit(memory_limit_.value_or(~std::uint64_t{0}));
  if (device_memory_ && &backend != cpu_.get()) backend.pool().set_capacity(*device_memory_);
}

}  // namespace warplog::runtime
