#include "runtime/placement.hpp"

#include <utility>

#include "runtime/evaluation/backends.hpp"
#include "runtime/evaluation/pause.hpp"

namespace warplog::runtime {
namespace {

/// A process cannot end while the driver starts, so a program that is over by then never touches it.
constexpr std::chrono::milliseconds kHeadStartOfCpu{25};

}  // namespace

Placement::Placement(const Options& options)
    : wanted_(options.device),
      cpu_starts_(options.device == Device::Auto && options.outputs_only && !options.waits_for_gpu),
      memory_limit_(options.memory_limit),
      cpu_(open_cpu(options.threads)) {
  limit_memory(*cpu_);
  if (wanted_ == Device::Cpu) return;
  if (!may_have_gpu()) {
    opening_ = std::async(std::launch::deferred, open_gpu);
    return;
  }
  std::promise<OwnedBackend> gpu;
  opening_ = gpu.get_future();
  opener_ = std::jthread([this, gpu = std::move(gpu)](const std::stop_token& dismissed) mutable {
    if (cpu_starts_ && !pause(kHeadStartOfCpu, dismissed)) return;
    try {
      gpu.set_value(open_gpu());
      opened_.request_stop();
    } catch (...) {
      gpu.set_exception(std::current_exception());
      opener_failed_ = true;
    }
  });
}

void Placement::take_gpu_if_ready() {
  const bool is_opening = opening_.valid() && opening_.wait_for(std::chrono::seconds(0)) == std::future_status::timeout;
  if (!is_opening) take_gpu();
}

void Placement::settle() { cpu_starts_ ? take_gpu_if_ready() : take_gpu(); }

void Placement::set_memory_limit(std::uint64_t bytes) {
  memory_limit_ = bytes;
  limit_memory(backend());
}

void Placement::take_gpu() {
  try {
    if (opening_.valid()) limit_memory(*(gpu_ = opening_.get()));
  } catch (const relational::DeviceUnavailable& reason) {
    why_no_gpu_ = reason.what();
  }
  if (wanted_ == Device::Gpu && why_no_gpu_) throw relational::DeviceUnavailable(*why_no_gpu_);
}

std::optional<std::string> Placement::take_note() {
  if (opener_failed_) take_gpu();
  if (!why_no_gpu_) return std::nullopt;
  return "note: running on the CPU, as " + *std::exchange(why_no_gpu_, std::nullopt);
}

void Placement::limit_memory(relational::Backend& backend) const {
  if (memory_limit_) backend.pool().set_limit(*memory_limit_);
}

}  // namespace warplog::runtime
