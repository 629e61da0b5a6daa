#pragma once

#include <cstdint>
#include <optional>

namespace warplog {

namespace planner {
struct Tuning;
}  // namespace planner

enum class Device : std::uint8_t {
  Auto,  ///< The GPU if there is one, and otherwise the CPU.
  Gpu,   ///< Never falls back to the CPU.
  Cpu,
};

/// What is fixed for the life of a database.
struct Options {
  Device device = Device::Auto;
  unsigned threads = 0;  ///< For the CPU back end; 0 for all cores.
};

struct RunOptions {
  /// For the rounds of all strata together.
  std::optional<std::uint64_t> max_iterations;
  /// Whether the receipt keeps the text of each stratum's plan.
  bool describe_plans = false;
  /// The engine's own thresholds, which its tests move to force the rare paths. No setting changes an answer.
  const planner::Tuning* tuning = nullptr;
};

}  // namespace warplog
