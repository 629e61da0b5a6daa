#pragma once

#include <array>
#include <optional>
#include <vector>

#include "planner/plan.hpp"
#include "relational/loop.hpp"
#include "runtime/evaluation/context.hpp"
#include "runtime/evaluation/launch_recorder.hpp"
#include "runtime/evaluation/parcel.hpp"

namespace warplog::runtime {

/// Keeps a plan in a back end's memory, with the state of its round, and launches it on the catalog's relations.
class Launcher {
 public:
  Launcher(RunContext& context, planner::Plan plan, relational::Repetition repetition,
           relational::ConvergenceControl convergence, bool keeps_journal);

  [[nodiscard]] const planner::Plan& plan() const { return plan_; }
  [[nodiscard]] u64 batches() const { return control_.batches; }
  /// False while a round's new rows are being judged.
  [[nodiscard]] bool has_judged_delta() const { return control_.phase == relational::Phase::Derive; }
  /// A rule that was adding rows when a relation last ran short of room, if that is known.
  [[nodiscard]] const planner::Rule* feeding_rule() const;

  /// Goes on from where the last launch stopped, or from the start of its round if it lost bindings.
  relational::Receipt launch(u64 batch_budget);

  /// The round under way starts again, unless the new plan has the same steps.
  void change_plan(planner::Plan plan);

 private:
  struct BacklogStore {
    Vector<relational::Task> tasks;
    Tensor<Value> snapshots;
  };

  void load_tables();
  void hire_workers(relational::Repertoire repertoire);
  void make_room_in_backlogs();
  void lay_out_filters();
  void restart_round();
  void read_journal(std::span<relational::RelationView> before);
  void start_recording();
  [[nodiscard]] BufferList own_buffers() const;

  RunContext& context_;
  const planner::Schedule& schedule_;
  Catalog& catalog_;
  Backend& backend_;
  SymbolRanks& ranks_;
  planner::Plan plan_;
  relational::Control control_;
  relational::Loop loop_;
  std::vector<TableStore> filters_;

  Parcel code_;
  std::array<BacklogStore, 2> backlogs_;
  Tensor<Value> frames_;
  Tensor<u64> tier_ends_;
  Vector<relational::JournalEntry> journal_;
  std::optional<LaunchRecorder> recorder_;
};

}  // namespace warplog::runtime
