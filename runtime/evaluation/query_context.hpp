#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <vector>

#include "frontend/draft.hpp"
#include "planner/schedule.hpp"
#include "runtime/evaluation/demand.hpp"
#include "runtime/evaluation/storage/first_rows.hpp"
#include "runtime/evaluation/storage/row_reading.hpp"
#include "runtime/evaluation/storage/sorted_rows.hpp"

namespace warplog::runtime {

/// A query was cancelled, or met an arithmetic error.
class QueryFailed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Of more, a limit without an order takes any.
inline constexpr u64 kMostRowsToCut = u64{4} << 20;

/// Rows on the host.
struct Fetched {
  std::vector<Value> values;
  u64 count = 0;
  u64 total = 0;  ///< With those that a limit has left behind.
  bool is_sorted = false;
};

/// Asks the relations something between runs. What it derives for that goes with it. Its members throw OutOfMemory and
/// QueryFailed, after which the catalog must recover.
class QueryContext {
 public:
  QueryContext(const planner::Schedule& schedule, Catalog& catalog, Host& host, const std::stop_token& stop)
      : schedule_(schedule),
        catalog_(catalog),
        executor_(catalog, host, {.tuning = catalog.storage().tuning, .stop = stop}) {}

  [[nodiscard]] const planner::Schedule& schedule() const { return schedule_; }
  [[nodiscard]] Catalog& catalog() const { return catalog_; }
  [[nodiscard]] const SymbolTable& symbols() const { return executor_.host.symbols; }
  [[nodiscard]] Scratch& scratch() { return scratch_; }

  // See Demand.

  [[nodiscard]] bool is_pending(RelationId relation) const { return demand_.is_pending(relation); }
  void derive_whole(RelationId relation);
  void answer_calls(planner::Rule& rule);
  void derive_support(RelationId relation, std::span<const Value> row);

  // These return a relation for those further down to read.

  RelationId rows_of(RelationId relation);
  RelationId given_facts(RelationId relation);
  /// The rows of a list, without those that repeat.
  RelationId distinct_rows(RelationId list);
  RelationId list_like(RelationId model, std::span<const Value> values, u64 count);
  RelationId derive(std::vector<frontend::Kind> columns, std::vector<planner::Rule> rules,
                    const SearchLimits& limits = {});
  RelationId answer(const frontend::CompiledQuery& query, std::span<const Value> arguments,
                    const SearchLimits& limits = {});

  /// Of one of the program's relations.
  u64 size(RelationId relation);
  /// Of any relation, whose log may then be read.
  u64 readable_rows(RelationId id);
  /// With a limit, it may bring more rows than that, which then need sorting first.
  Fetched fetch(RelationId id, std::optional<u64> limit = std::nullopt, Order order = {});
  std::vector<Value> in_order_of_log(RelationId id);
  /// The other columns of the rows that have the key. None if the index is not ready, or there are very many.
  std::optional<Fetched> look_up(RelationId id, planner::ColumnSet columns, std::span<const Value> key);
  /// It does not list the pairs of an equivalence relation.
  bool has_row(RelationId id, std::span<const Value> row);
  /// In chunks, ordered by their columns: numbers by value, symbols by text, and records by their numbers.
  void read_sorted(RelationId id, const RowSink& sink);
  void read_unsorted(RelationId id, const RowSink& sink);
  /// Some columns, row after row, in memory that needs no back end.
  std::shared_ptr<void> snapshot(RelationId id, u32 first_column, u32 columns);

 private:
  void require_success() const;
  [[nodiscard]] const std::vector<frontend::Kind>& kinds(RelationId id) const { return catalog_.schema()[id].columns; }
  bool exports_records(RelationId id);

  const planner::Schedule& schedule_;
  Catalog& catalog_;
  Executor executor_;
  Scratch scratch_{executor_};
  Demand demand_{schedule_, executor_, scratch_};
};

}  // namespace warplog::runtime
