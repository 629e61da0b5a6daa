#pragma once

#include <map>
#include <vector>

#include "planner/rule.hpp"

namespace warplog::planner {

/// How a relation's rows fall on the values of some columns.
struct Spread {
  double keys = 1;
  /// As many keys as would make a row's run as long as it is on average. Under skew, that is far fewer.
  double effective_keys = 1;
};

/// Rows drawn at random from a relation.
class Sample {
 public:
  /// Which rows to draw: enough that a key with two rows shows.
  static std::vector<u64> choose_rows(u64 rows);

  Sample(u64 rows, std::size_t arity, u64 drawn, std::vector<Value> values)
      : rows_(rows), arity_(arity), drawn_(drawn), values_(std::move(values)) {}

  [[nodiscard]] u64 rows() const { return rows_; }
  [[nodiscard]] u64 drawn() const { return drawn_; }
  [[nodiscard]] Value value(u64 row, std::size_t column) const { return values_[row * arity_ + column]; }
  [[nodiscard]] Spread spread(ColumnSet columns) const;
  /// The share of the rows that have the atom's constants.
  [[nodiscard]] double selectivity(const Atom& atom) const;

 private:
  u64 rows_;
  std::size_t arity_;
  u64 drawn_;
  std::vector<Value> values_;
  mutable std::map<ColumnSet, Spread> spreads_;
  mutable std::map<std::vector<std::pair<std::size_t, Value>>, double> selectivities_;
};

}  // namespace warplog::planner
