#pragma once

#include <optional>
#include <vector>

#include "planner/stratum/plan.hpp"
#include "runtime/evaluation/execution/contests.hpp"
#include "runtime/evaluation/execution/dense_blocks.hpp"
#include "runtime/evaluation/execution/launch_buffers.hpp"
#include "runtime/evaluation/execution/mail_server.hpp"
#include "runtime/evaluation/observation/launch_recorder.hpp"

namespace warplog::runtime {

/// What one launch may spend before it ends.
struct LaunchLimits {
  u64 batches = relational::kNoBudget;  ///< Of all the plan's launches together.
  u64 nanoseconds = 0;                  ///< Or 0 for the back end's own limit.
};

/// Keeps a plan in a back end's memory, with the state of its round, and launches it on the catalog's relations.
class Launcher {
 public:
  Launcher(Catalog& catalog, const SymbolTable& symbols, Observer& observer, planner::Plan plan,
           relational::Repetition repetition, relational::ConvergenceControl convergence, bool keeps_journal);

  [[nodiscard]] const planner::Plan& plan() const { return plan_; }
  [[nodiscard]] u64 batches() const { return control_.batches; }
  [[nodiscard]] u64 effort() const { return relational::effort_of(loop_, control_); }
  [[nodiscard]] u32 turns() const { return control_.turns; }
  /// False while rows of a round's delta may still be deleted.
  [[nodiscard]] bool has_final_delta() const { return control_.phase == relational::Phase::Derive; }
  /// A rule that was adding rows when a relation last ran short of room, if that is known.
  [[nodiscard]] const planner::Rule* feeding_rule() const;

  /// Whether the next launch has many rows of a complete relation to index.
  [[nodiscard]] bool has_indexes_to_build() const;

  /// Goes on from where the last launch stopped, or from the start of its round if it lost bindings.
  relational::Receipt launch(LaunchLimits limits, LaunchBuffers& reused, MailServer& mail);

  /// From now on, a launch ends after each round's rules, until `complete_round` says that no more rows will come.
  void wait_for_rows() { loop_.exchanges_rows = true; }
  /// If the round `has_changed` a relation elsewhere, the loop goes on even if it has changed none here.
  void complete_round(bool has_changed) {
    control_.has_all_rows = true;
    control_.changed = has_changed ? 1 : 0;
  }

  /// After a launch that ended as contended.
  void settle_contests() { runtime::settle_contests(plan_, catalog_, tier_ends_); }
  /// Keeps the memos of pure functions from growing with the bindings of a join, by deriving in parts and forgetting in
  /// between. The round may start again.
  void bound_memos();

  /// The launches from now on count the bindings of each step.
  void start_counting();
  /// Ends the counting, and has the feedback learn from it.
  void report_counts(planner::Feedback& feedback);
  [[nodiscard]] bool is_counting() const { return counting_.has_value(); }

  /// Returns whether the new plan has other steps, so that the round under way starts again.
  bool change_plan(planner::Plan plan);
  /// After the catalog has turned to another back end. The round under way starts again there.
  void follow_catalog();

 private:
  struct Views;
  struct Counting {
    u64 first_round = 0;
    std::vector<relational::StepCounters> totals;
  };

  [[nodiscard]] std::vector<RelationId> logs_to_read() const;
  void purge_logs();
  void load_tables();
  void lay_out_filters();
  void restart_round();
  void start_recording();
  Views make_views(BufferList& buffers);
  void read_journal(std::span<relational::RelationView> before);

  Catalog& catalog_;
  const SymbolTable& symbols_;
  Observer& observer_;
  planner::Plan plan_;
  relational::Control control_;
  relational::Loop loop_;
  bool keeps_journal_;
  u64 purged_ = 0;  ///< From all its relations, at the last launch.
  UploadBatch code_;
  std::vector<KeyTable> filters_;
  DenseBlocks dense_blocks_;
  Tensor<u64> tier_ends_;
  Vector<relational::JournalEntry> journal_;
  std::optional<LaunchRecorder> recorder_;
  std::optional<Counting> counting_;
};

}  // namespace warplog::runtime
