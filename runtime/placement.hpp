#pragma once

#include <memory>
#include <optional>
#include <string>

#include "relational/backend.hpp"
#include "relational/forks.hpp"
#include "runtime/evaluation/evaluation.hpp"
#include "warplog/options.hpp"

namespace warplog::runtime {

/// Decides where a database's relations are. A GPU takes some tenths of a second to open, so that happens in the
/// background, and they start out on the CPU. Where runs choose the device by stratum, facts stay on the CPU, and the
/// GPU opens only once it is likely to pay.
class Placement {
 public:
  Placement(const Options& options, bool chooses_by_stratum);
  Placement(const Placement&) = delete;
  Placement& operator=(const Placement&) = delete;
  ~Placement();

  /// Where facts go and runs start.
  [[nodiscard]] relational::Backend& backend() const {
    return gpu_ && !chooses_ ? *gpu_ : small_cpu_ ? *small_cpu_ : *cpu_;
  }
  /// Where rows may wait that the device has no room for.
  [[nodiscard]] relational::Backend& host() const { return *cpu_; }
  /// Null unless it has been taken.
  [[nodiscard]] relational::Backend* gpu() const { return gpu_.get(); }
  /// For a run, if it is to choose by stratum.
  [[nodiscard]] std::optional<GpuSource> gpu_source();
  /// Whether the relations are on a GPU that only the parent of this process can use.
  [[nodiscard]] bool is_on_parents_gpu() const { return gpu_ && gpu_process_.is_inherited(); }

  /// Takes the GPU if it has opened. If it cannot open, Device::Auto stays on the
  /// CPU, and Device::Gpu throws DeviceUnavailable.
  void take_gpu_if_ready();
  /// The same, but it waits, unless the CPU may work meanwhile.
  void settle();
  /// Nothing may be stored in a back end meanwhile.
  void set_threads(unsigned threads);
  void give_up_gpu();
  [[nodiscard]] std::optional<std::uint64_t> memory_limit() const { return memory_limit_; }
  void set_memory_limit(std::optional<std::uint64_t> bytes);
  /// From now on, everything is on the GPU if there is one.
  void prefer_gpu();
  /// Leaves no thread that is opening the GPU, or about to, so that the process may exit.
  void stop_opening();

  /// Once: why Device::Auto stays on the CPU.
  std::optional<std::string> take_note();

 private:
  struct Opening;

  /// Null once the GPU has been taken or given up.
  Opening* opening();
  void open_now();
  void take_gpu();
  void limit_memory(relational::Backend& backend) const;

  Device wanted_;
  int gpu_number_;
  bool chooses_;
  std::optional<std::uint64_t> memory_limit_;
  std::optional<std::uint64_t> device_memory_;
  std::unique_ptr<relational::Backend> cpu_;
  /// Where there is to be no GPU but the device's memory is bounded: the CPU with that much.
  std::unique_ptr<relational::Backend> small_cpu_;
  std::unique_ptr<relational::Backend> gpu_;
  relational::ProcessMark gpu_process_;
  std::optional<std::string> why_no_gpu_;
  std::unique_ptr<Opening> opening_;
};

}  // namespace warplog::runtime
