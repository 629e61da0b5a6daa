// Rewrites a deferred component for one call. A relation gets a copy for each set of bound columns, and a magic set of
// the values that those columns are asked for.
#pragma once

#include <optional>

#include "planner/demand/deferral.hpp"
#include "planner/schema.hpp"

namespace warplog::planner {

/// Rules over relations that have been added to the schema. Their other atoms may be calls in turn.
struct DemandProgram {
  struct Copy {
    RelationId original = 0;
    ColumnSet columns = 0;
    RelationId magic = 0;  ///< It has a size limit if the demand may be given up.
    RelationId rows = 0;   ///< Has only rows of the original, and all whose columns are in the magic set.
  };

  std::vector<frontend::Rule> rules;
  std::vector<Copy> copies;  ///< The first answers the call.
  bool is_factored = false;
};

/// The written rules of the component, kept to the rows that an unfactored program has derived.
Stratum support_stratum(const Deferred& deferred, const DemandProgram& program);

class DemandRewriter {
 public:
  /// The map has the relations that have not been derived.
  DemandRewriter(const DeferredRelations& deferred, Schema& schema, Statistics& statistics, const Tuning& tuning)
      : deferred_(deferred), schema_(schema), statistics_(statistics), tuning_(tuning) {}

  /// Of the columns that a call binds, those that are best pushed into the recursion.
  [[nodiscard]] ColumnSet choose_columns(RelationId relation, ColumnSet bound) const;
  /// About how many values the columns of the whole relation have.
  [[nodiscard]] double count_keys(RelationId relation, ColumnSet columns) const;

  /// `seeds` has the values that are asked for. None if the recursion asks for all of a relation.
  std::optional<DemandProgram> rewrite(RelationId relation, ColumnSet columns, RelationId seeds);

 private:
  using Copy = DemandProgram::Copy;

  [[nodiscard]] std::vector<frontend::Rule> rules_of(RelationId relation) const;
  [[nodiscard]] double count_values(RelationId relation, std::size_t column,
                                    std::set<std::pair<RelationId, std::size_t>>& seen) const;
  [[nodiscard]] std::vector<Kind> kinds_in(RelationId relation, ColumnSet columns) const;

  Copy copy_of(RelationId relation, ColumnSet columns);
  void factor(RelationId relation, ColumnSet columns, RelationId seeds);
  bool add_rule(frontend::Rule rule, const Atom& guard, RelationId original, bool is_recursive);
  void add_guard(frontend::Rule& rule, Atom guard);

  const DeferredRelations& deferred_;
  Schema& schema_;
  Statistics& statistics_;
  const Tuning& tuning_;
  const Deferred* called_ = nullptr;
  DemandProgram program_;
};

}  // namespace warplog::planner
