#pragma once

#include <atomic>
#include <future>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "relational/backend.hpp"
#include "warplog/options.hpp"

namespace warplog::runtime {

/// Decides where a database's relations are. A GPU takes some tenths of a second to open, so that happens in the
/// background, and they start out on the CPU.
class Placement {
 public:
  explicit Placement(const Options& options);

  [[nodiscard]] Device device() const { return gpu_ ? Device::Gpu : Device::Cpu; }
  [[nodiscard]] relational::Backend& backend() const { return gpu_ ? *gpu_ : *cpu_; }

  /// Takes the GPU if it has opened. If it cannot open, Device::Auto stays on the
  /// CPU, and Device::Gpu throws DeviceUnavailable.
  void take_gpu_if_ready();
  /// The same, but it waits, unless the CPU may work meanwhile.
  void settle();
  void set_memory_limit(std::uint64_t bytes);
  /// Requests a stop once the GPU has opened, if it is still opening.
  [[nodiscard]] std::stop_token gpu_opened() const {
    return opening_.valid() ? opened_.get_token() : std::stop_token{};
  }

  /// Once: why Device::Auto stays on the CPU.
  std::optional<std::string> take_note();

 private:
  using OwnedBackend = std::unique_ptr<relational::Backend>;

  void take_gpu();
  void limit_memory(relational::Backend& backend) const;

  Device wanted_;
  bool cpu_starts_;
  std::optional<std::uint64_t> memory_limit_;
  OwnedBackend cpu_;
  OwnedBackend gpu_;
  std::optional<std::string> why_no_gpu_;
  std::future<OwnedBackend> opening_;
  std::stop_source opened_;
  std::atomic<bool> opener_failed_ = false;
  std::jthread opener_;
};

}  // namespace warplog::runtime
