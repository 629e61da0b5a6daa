#pragma once

#include <map>
#include <vector>

#include "runtime/evaluation/execution/executor.hpp"
#include "runtime/evaluation/execution/launcher.hpp"
#include "runtime/evaluation/execution/work_budget.hpp"

namespace warplog::runtime {

struct SeededStratum {
  const planner::Stratum* stratum = nullptr;
  StratumReport* report = nullptr;
  planner::Plan seeds;
};

/// Takes some strata that do not read each other to their fixpoints: launches their seeds together and then each one's
/// loop, and answers the receipts.
class StratumRun {
 public:
  /// See the executor's members.
  struct Terms {
    u64 most_rows = ~u64{0};
    Peers* peers = nullptr;
  };

  StratumRun(Executor& executor, std::vector<SeededStratum> strata, const Terms& terms)
      : executor_(executor), catalog_(executor.catalog), terms_(terms), strata_(std::move(strata)) {}

  /// If it does not converge, the evaluation says why.
  void run();

 private:
  bool run_seeds();
  bool run_loop(SeededStratum& member);
  void finish(const SeededStratum& member);

  bool run_plan(planner::Plan plan, relational::Repetition repetition);
  relational::Receipt launch(Launcher& launcher, u64 budget, const DeviceChooser::Account& account);
  planner::Plan combine_seeds();
  planner::Plan plan_loop(const planner::Plan* incumbent = nullptr);
  void plan_again(Launcher& launcher, WorkBudget& budget, bool is_loop);
  planner::Plan plan_seeds_again(bool has_counts);
  bool tell_listener(u64 round);
  bool has_enough();
  [[nodiscard]] bool has_too_many_rows() const;
  bool exchange_rows(Launcher& launcher, bool is_loop);
  bool answer(const planner::Plan& plan);
  bool spend_patience(Seconds time);
  bool was_interrupted();
  bool conclude(const relational::Receipt& receipt, const planner::Plan& plan);
  void describe(const planner::Plan& plan);
  /// For a message: which relation grew the most, and by which rule.
  [[nodiscard]] std::string name_largest() const;

  Executor& executor_;
  Catalog& catalog_;
  Terms terms_;
  std::vector<SeededStratum> strata_;
  std::span<SeededStratum> running_ = strata_;  ///< Those of the present plan.
  planner::Feedback feedback_;
  const planner::Rule* feeder_ = nullptr;
  std::map<RelationId, u64> rows_told_;  ///< Of the watched relations.
};

}  // namespace warplog::runtime
