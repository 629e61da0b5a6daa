#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "relational/errors.hpp"
#include "runtime/evaluation/evaluation.hpp"
#include "runtime/evaluation/execution/device_chooser.hpp"
#include "runtime/evaluation/execution/host.hpp"
#include "runtime/evaluation/execution/launch_buffers.hpp"
#include "runtime/evaluation/execution/peers.hpp"
#include "runtime/evaluation/execution/watchdog.hpp"
#include "runtime/evaluation/observation/observer.hpp"

namespace warplog::runtime {

/// Takes strata to their fixpoints, for one run or one query.
class Executor {
 public:
  Executor(Catalog& catalog, Host& host, EvaluationOptions options);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor() = default;

  // These return whether all converged. If not, the evaluation says why. Relations that the catalog has reopened keep
  // their rows.

  /// None of the strata may read another. Each has a report, to which its figures are added. One that is seen to have
  /// `most_rows` is left unfinished, which is no failure.
  bool derive(std::span<const planner::Stratum* const> strata, std::span<StratumReport> reports,
              u64 most_rows = ~u64{0});
  bool derive(const planner::Stratum& stratum, StratumReport& report, u64 most_rows = ~u64{0});
  /// The same, but it fails where the device is full.
  bool derive_in_memory(std::span<const planner::Stratum* const> strata, std::span<StratumReport> reports,
                        u64 most_rows = ~u64{0});
  /// In step with the peers. The stratum's relations must have been created.
  bool derive_with(Peers& peers, const planner::Stratum& stratum, StratumReport& report);
  /// During that.
  [[nodiscard]] Peers* peers() const { return peers_; }

  /// Brings indexes of the relation up to date, without running a rule.
  void extend_indexes(RelationId relation, std::vector<planner::IndexKey> keys);

  [[nodiscard]] bool ok() const { return evaluation.status == Status::Converged; }
  void fail(Status status, std::string message);
  /// `details` follow the shortage's own message.
  void fail_by_memory(const relational::OutOfMemory& shortage, const std::string& details = "");
  void fail_by_rounds(RelationId relation);
  /// As the observer's, but a listener that fails ends the run.
  bool tell_rows(RelationId relation, u64 round, RelationId holder, u64 first);

  /// Turns the catalog to the back end.
  void use(Backend& backend);
  /// For the present back end.
  LaunchBuffers& buffers() { return buffers_.try_emplace(&catalog.backend(), catalog.backend()).first->second; }

  Catalog& catalog;
  Host& host;
  const EvaluationOptions options;
  Evaluation evaluation;
  u64 max_rounds = options.max_rounds;
  /// What the rules may still take, beside building indexes. Once it is below 0, the evaluation is cancelled.
  std::optional<Seconds> patience;
  /// The relations of which nothing will be read but their sizes.
  std::set<RelationId> only_counted;
  Watchdog watchdog;
  Observer observer;
  DeviceChooser chooser;

 private:
  void measure_inputs(std::span<const planner::Stratum* const> strata);

  std::map<const Backend*, LaunchBuffers> buffers_;
  bool is_deriving_ = false;  ///< So what is derived next is an aggregate's body.
  Peers* peers_ = nullptr;
};

}  // namespace warplog::runtime
