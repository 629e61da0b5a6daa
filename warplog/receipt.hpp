#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "warplog/export.hpp"
#include "warplog/options.hpp"
#include "warplog/profile.hpp"

namespace warplog {

enum class Status : std::uint8_t {
  Converged,
  IterationLimit,
  MemoryLimit,
  TimeLimit,
  Cancelled,
  ArithmeticError,
  ListenerFailed,
  Oscillates  ///< A component that iterates has returned to an earlier state.
};

/// How a run ended, and what it took.
struct Receipt {
  struct Stratum {
    std::vector<std::string> relations;
    bool updated = false;  ///< Whether it went on from its earlier rows, and did not start afresh.
    /// A recursive stratum counts the turns of its loop, the last of which finds nothing new. Any other counts 1.
    std::uint64_t rounds = 0;
    std::uint64_t launches = 0;
    std::string plan;  ///< Empty unless RunOptions::describe_plans asked for it.
  };

  Status status = Status::Converged;
  std::string message;           ///< One line for the user, unless the run converged.
  Device device = Device::Cpu;   ///< Where the run took place; never Auto.
  std::uint64_t iterations = 0;  ///< The rounds of all strata together.
  std::uint64_t launches = 0;
  std::uint64_t peak_bytes = 0;  ///< Of the memory that holds the relations.
  std::vector<Stratum> strata;   ///< Those that have rules and had work to do, as far as the run came.
  /// Of the run, such as an invalid pattern, and of the loading before it. A line each.
  std::vector<std::string> warnings;
  std::optional<Profile> profile;  ///< If RunOptions::profile asked for it, however the run ended.
  /// The most that the host has held for a run that outgrew the device. `peak_bytes` is then the device's alone.
  std::uint64_t spilled_bytes = 0;
};

/// `converged`, `iteration_limit`, `memory_limit`, `time_limit`, `cancelled`, `arithmetic_error`, `listener_failed` or
/// `oscillates`.
[[nodiscard]] WARPLOG_API std::string_view to_string(Status status);
/// `auto`, `gpu` or `cpu`.
[[nodiscard]] WARPLOG_API std::string_view to_string(Device device);

}  // namespace warplog
