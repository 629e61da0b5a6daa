#include "runtime/placement.hpp"

#include <fmt/format.h>

#include <atomic>
#include <future>
#include <thread>
#include <utility>

#include "runtime/evaluation/backends.hpp"
#include "runtime/evaluation/pause.hpp"

namespace warplog::runtime {
namespace {

using OwnedBackend = std::unique_ptr<relational::Backend>;

/// A process cannot end while the driver starts, so a program that is over by then never touches it.
constexpr std::chrono::milliseconds kHeadStartOfCpu{25};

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
      if (delay.count() > 0 && !pause(delay, dismissed)) return;
      try {
        promise.set_value(open_gpu_with_room(number));
        opened.request_stop();
      } catch (...) {
        promise.set_exception(std::current_exception());
        has_failed = true;
      }
    });
  }

  relational::ProcessMark process;
  std::future<OwnedBackend> gpu;
  std::stop_source opened;
  std::atomic<bool> has_failed = false;
  std::jthread thread;
};

Placement::Placement(const Options& options)
    : wanted_(options.device),
      gpu_number_(options.gpu),
      cpu_starts_(options.device == Device::Auto && options.outputs_only && !options.waits_for_gpu),
      memory_limit_(options.memory_limit),
      cpu_(open_cpu(options.threads)) {
  limit_memory(*cpu_);
  if (wanted_ == Device::Cpu) return;
  opening_ = may_have_gpu()
                 ? std::make_unique<Opening>(gpu_number_, cpu_starts_ ? kHeadStartOfCpu : std::chrono::milliseconds{})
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

void Placement::settle() { cpu_starts_ ? take_gpu_if_ready() : take_gpu(); }

void Placement::set_threads(unsigned threads) { limit_memory(*(cpu_ = open_cpu(threads))); }

void Placement::give_up_gpu() {
  opening();
  opening_.reset();
  gpu_.reset();
}

void Placement::set_memory_limit(std::uint64_t bytes) {
  memory_limit_ = bytes;
  limit_memory(backend());
}

std::stop_token Placement::gpu_opened() {
  const Opening* const pending = opening();
  return pending == nullptr ? std::stop_token{} : pending->opened.get_token();
}

void Placement::take_gpu() {
  try {
    if (Opening* const pending = opening()) {
      limit_memory(*(gpu_ = pending->gpu.get()));
      gpu_process_ = {};
    }
  } catch (const relational::DeviceUnavailable& reason) {
    why_no_gpu_ = reason.what();
  }
  if (wanted_ == Device::Gpu && why_no_gpu_) throw relational::DeviceUnavailable(*why_no_gpu_);
}

std::optional<std::string> Placement::take_note() {
  if (const Opening* const pending = opening(); pending != nullptr && pending->has_failed) take_gpu();
  if (!why_no_gpu_) return std::nullopt;
  return "note: running on the CPU, as " + *std::exchange(why_no_gpu_, std::nullopt);
}

void Placement::limit_memory(relational::Backend& backend) const {
  if (memory_limit_) backend.pool().set_limit(*memory_limit_);
}

}  // namespace warplog::runtime
