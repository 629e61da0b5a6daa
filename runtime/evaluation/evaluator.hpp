#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "frontend/program.hpp"
#include "runtime/evaluation/maintenance/update.hpp"
#include "runtime/evaluation/query_context.hpp"
#include "runtime/evaluation/shortcuts.hpp"

namespace warplog::runtime {

class Restoration;

/// Holds a program's relations in a back end's memory, and keeps them up to date with its facts and rules. What it is
/// made with must outlive it. Whatever needs memory may throw OutOfMemory, but for `run`.
class Evaluator {
 public:
  /// Appends rows, which may repeat, to a list.
  using Filler = std::function<void(FactList& list)>;

  /// Also gives the relations the program's own constant facts. `records` must start with the program's own. With a
  /// `host`, what does not fit another back end is spilled to that one.
  Evaluator(const frontend::Program& program, SymbolTable& symbols, RecordTable& records, HostFunctions& functions,
            Backend& backend, const Shortcuts& shortcuts, unsigned host_threads = 1, Backend* host = nullptr);
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  ~Evaluator() = default;

  /// If these throw, the facts are as they were.
  void give(RelationId relation, const Filler& fill);
  void give(RelationId relation, std::span<const Value> values, u64 count);
  /// Returns how many distinct rows were among the given facts.
  u64 withdraw(RelationId relation, const Filler& fill);

  [[nodiscard]] bool has_facts(RelationId relation);

  struct Savepoint {
    std::vector<u64> ends;  ///< Of each relation's given facts.
    std::size_t journal_size = 0;
  };
  [[nodiscard]] Savepoint savepoint();
  /// Forgets the rows given since then. None may have been withdrawn meanwhile.
  void take_back(const Savepoint& point);

  /// From now on, it notes by which rows the given facts change.
  void begin_journal() { journal_.emplace(); }
  [[nodiscard]] bool keeps_journal() const { return journal_.has_value(); }
  void end_journal() { journal_.reset(); }
  /// Changes them back, and ends it.
  void undo_journal();

  /// The program must number the relations that it shares with the last one alike. Its facts are not given.
  void change_program(const frontend::Program& program);
  /// The next run derives everything afresh.
  void forget_results();
  /// The same, but it can tell what has changed.
  void distrust_results();

  /// Where facts go and runs start.
  [[nodiscard]] Backend& backend() const { return *backend_; }
  [[nodiscard]] u64 peak_bytes() const { return catalog_.peak_bytes(); }
  /// That of the last run.
  [[nodiscard]] const planner::Tuning& tuning() const { return catalog_.storage().tuning; }
  /// Takes the given facts from the CPU to another back end, and drops the rest.
  void move_to(Backend& backend);
  /// Must come before the host makes a record.
  void export_records() { catalog_.export_records(); }

  /// For a new one. `read` gives it its facts and any results, and returns whether there were results.
  void restore(const std::function<bool(Restoration&)>& read);
  Evaluation run(const EvaluationOptions& options);
  /// Whether the last run converged, and nothing has changed since.
  [[nodiscard]] bool is_current() const { return is_current_; }

  /// Those of the last run, while it is current.
  [[nodiscard]] const std::shared_ptr<const RunChanges>& changes() const { return changes_; }
  void set_changes(std::shared_ptr<const RunChanges> changes) { changes_ = std::move(changes); }

  /// Given facts can always be asked about, and the rest while it is current.
  void query(const std::function<void(QueryContext&)>& ask, const std::stop_token& stop = {});
  [[nodiscard]] u64 size(RelationId relation);
  [[nodiscard]] bool defers(RelationId relation) const { return schedule_.deferred.contains(relation); }
  /// During the action, a pending relation's component seems to have only the rows that a proof of this one needs.
  void with_support(RelationId relation, std::span<const Value> row, const std::stop_token& stop,
                    const std::function<void()>& action);

  /// How many rows `values_in` would read, for a column of each relation.
  [[nodiscard]] u64 stored_rows() const;
  /// For each value below `bound`, whether a row in any of the forms that are kept of a relation has it in one of these
  /// columns.
  [[nodiscard]] std::vector<bool> values_in(std::span<const planner::ColumnRef> columns, u64 bound);
  /// Drops the requests and their answers, whose symbols may be about to go.
  void drop_answers() { catalog_.drop_answers(); }

 private:
  struct JournalEntry {
    RelationId relation = 0;
    Tensor<Value> rows;
    Change change = Change::Added;
  };

  /// Has the catalog use the back end that is to take so many more bytes of facts.
  void turn_to_facts(u64 bytes);
  Evaluation attempt_run(const EvaluationOptions& options);
  void fit_schedule(const planner::Tuning& wanted);
  void set_schedule(planner::Schedule schedule);
  void note_changed_rules(const frontend::Program& program);
  [[nodiscard]] std::vector<const StoredRelation*> forms_of(RelationId relation) const;
  [[nodiscard]] const planner::Schema& schema() const { return schedule_.schema; }

  const frontend::Program* program_;
  Shortcuts shortcuts_;
  Backend* backend_;
  Host host_;
  std::vector<planner::IdentifierClass> identifiers_;
  std::vector<planner::IdentifierClass> renumbered_;
  planner::Schedule schedule_;
  Catalog catalog_;
  Edits edits_;
  std::shared_ptr<const RunChanges> changes_;
  std::optional<std::vector<JournalEntry>> journal_;
  bool has_results_ = false;
  bool has_changed_rules_ = false;
  bool is_current_ = false;
};

}  // namespace warplog::runtime
