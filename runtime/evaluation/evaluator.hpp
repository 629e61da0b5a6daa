#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "frontend/program.hpp"
#include "planner/strata.hpp"
#include "planner/tuning.hpp"
#include "relational/backend.hpp"
#include "runtime/functions/host_functions.hpp"
#include "runtime/record_table.hpp"
#include "runtime/symbol_table.hpp"
#include "warplog/receipt.hpp"

namespace warplog::runtime {

struct EvaluationOptions {
  /// For the rounds of all strata together.
  std::uint64_t max_rounds = std::numeric_limits<std::uint64_t>::max();
  /// Whether to keep the text of each stratum's last plan.
  bool describe_plans = false;
  planner::Tuning tuning;
  std::optional<std::chrono::duration<double>> timeout;
  std::stop_token stop;
  std::function<void(const Progress&)> progress;
};

struct StratumReport {
  std::vector<frontend::RelationId> relations;
  /// A recursive stratum counts the turns of its loop, the last of which finds nothing new. Any other counts 1.
  std::uint64_t rounds = 0;
  std::uint64_t launches = 0;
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
  /// The strata that have rules, as far as the run came.
  std::vector<StratumReport> strata;
};

/// Holds a program's relations in a back end's memory and evaluates its strata. What it is made with must outlive it.
class Evaluator {
 public:
  /// Receives `count` rows, one after the other. The memory is valid during the call.
  using RowSink = std::function<void(std::span<const frontend::Value> values, std::uint64_t count)>;

  /// Also gives the relations the program's own constant facts. `records` must start with the program's own.
  Evaluator(const frontend::Program& program, SymbolTable& symbols, RecordTable& records, HostFunctions& functions,
            relational::Backend& backend);
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  ~Evaluator();

  /// Copies `count` rows, which may repeat, into the back end's memory. Throws OutOfMemory.
  void give(frontend::RelationId relation, std::span<const frontend::Value> values, std::uint64_t count);

  /// For each relation, how many rows it has been given.
  [[nodiscard]] std::vector<std::uint64_t> given_counts() const;
  /// Forgets the rows given since those counts.
  void take_back(std::span<const std::uint64_t> counts);

  [[nodiscard]] relational::Backend& backend() const;
  /// Takes the given facts from the CPU to another back end, and drops the rest. Throws OutOfMemory.
  void move_to(relational::Backend& backend);

  /// Derives every relation afresh from the given facts.
  Evaluation run(const EvaluationOptions& options);

  /// These two need a run that converged.
  [[nodiscard]] std::uint64_t size(frontend::RelationId relation) const;
  /// Hands over the rows in chunks, ordered by their columns: numbers by value, symbols by text, and records
  /// by their numbers, which vary from run to run. By then the record table has every record that they refer to.
  void read_sorted(frontend::RelationId relation, const RowSink& sink);

 private:
  struct State;
  void renumber_sparse_identifiers(const planner::Tuning& tuning);

  const frontend::Program& program_;
  std::vector<planner::IdentifierClass> identifiers_;
  std::vector<planner::IdentifierClass> renumbered_;
  planner::Schedule schedule_;
  std::unique_ptr<State> state_;
};

}  // namespace warplog::runtime
