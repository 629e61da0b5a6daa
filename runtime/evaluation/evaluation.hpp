// What a run is asked for, and what it reports.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "frontend/program.hpp"
#include "planner/tuning.hpp"
#include "relational/backend.hpp"
#include "warplog/receipt.hpp"

namespace warplog::runtime {

class FreshRun;
class Profiler;

/// Lets a run that starts on the CPU take strata to a GPU, which may still be closed.
struct GpuSource {
  std::function<void()> open;                     ///< Does not wait.
  std::function<relational::Backend*()> if_open;  ///< Null until then.
  std::function<void()> wait;                     ///< Until it is open, or has failed to open.
};

/// Hears of a round's new rows, which are complete in the back end's memory. False ends the run.
using Watcher = std::function<bool(frontend::RelationId relation, std::uint64_t round,
                                   relational::TensorView<const frontend::Value> rows, relational::Backend& backend)>;

struct EvaluationOptions {
  /// For the rounds of all strata together.
  std::uint64_t max_rounds = std::numeric_limits<std::uint64_t>::max();
  /// Whether to keep the text of each stratum's last plan.
  bool describe_plans = false;
  planner::Tuning tuning;
  std::optional<std::chrono::duration<double>> timeout;
  std::stop_token stop;
  std::function<void(const Progress&)> progress;
  std::set<frontend::RelationId> watched;
  Watcher watcher;
  Profiler* profiler = nullptr;
  std::optional<GpuSource> gpu;
  /// If set, it carries out a fresh run, together with other processes.
  std::function<void(FreshRun&)> distribute;
};

struct StratumReport {
  std::vector<frontend::RelationId> relations;
  std::size_t number = 0;  ///< The stratum's.
  bool updated = false;
  bool has_begun = false;
  bool has_finished = false;
  /// A recursive stratum counts the turns of its loop, the last of which finds nothing new. Any other counts 1.
  std::uint64_t rounds = 0;
  std::uint64_t launches = 0;
  std::chrono::duration<double> time{};  ///< With its share of a launch that it had with others.
  std::string plan;
  std::map<frontend::RelationId, std::string> aggregate_plans;  ///< On their way into `plan`.
};

struct Evaluation {
  Status status = Status::Converged;
  /// Unless it converged: one line for the user, led by the rule's `file:line:column: ` if a rule is at fault.
  std::string message;
  std::uint64_t rounds = 0;
  std::uint64_t launches = 0;
  std::uint64_t peak_bytes = 0;
  std::uint64_t spilled_bytes = 0;
  bool has_used_gpu = false;
  /// The run has ended for want of the device's memory, and not by the limit.
  bool is_device_full = false;
  /// The names of the strata that the host has derived, as they did not fit the device.
  std::vector<std::string> moved_to_host;
  /// If an iteration oscillates: a relation and a row of it that comes and goes.
  std::optional<std::pair<frontend::RelationId, std::vector<frontend::Value>>> flipping;
  /// The strata that have rules and had work to do, as far as the run came.
  std::vector<StratumReport> strata;
};

}  // namespace warplog::runtime
