#pragma once

#include <map>
#include <span>

#include "planner/rewrite/identifiers.hpp"
#include "planner/rewrite/lowering.hpp"
#include "planner/schedule.hpp"

namespace warplog::planner {

/// Makes the columns of some identifier classes hold numbers in place of their values. A value's number is its row's in
/// a table for the class, as a record's is, so the program's own rules need no change.
class Renumbering {
 public:
  /// Adds the strata that number the given values.
  Renumbering(std::span<const IdentifierClass> classes, Schedule& schedule, Lowering& lowering);

  /// Makes a rule that copies a relation's given facts number them.
  void number_head(Rule& copy) const;
  /// If the relation has such columns, adds the view that lists its rows with their values.
  void add_view(RelationId relation, const frontend::Position& position) const;

 private:
  struct Numbers {
    RelationId table = 0;
    RelationId all = 0;  ///< Lists the table's numbers.
  };

  Schedule& schedule_;
  Lowering& lowering_;
  std::map<ColumnRef, Numbers> numbers_;
};

/// `to(x, y, …) :- from(x, y, …)`.
Rule copy_rule(const Schema& schema, RelationId from, RelationId to, const frontend::Position& position);

}  // namespace warplog::planner
