// Finds the bounds that a rule's comparisons put on an atom's columns.
#pragma once

#include <optional>
#include <vector>

#include "planner/bindings.hpp"
#include "planner/stratum/statistics.hpp"

namespace warplog::planner {

/// A comparison of a known value with `±column + offsets`, for a column that an atom is about to bind.
struct Limit {
  struct Offset {
    Term term;
    bool is_subtracted = false;
  };

  OrderedColumn column;
  relational::Bound bound{};
  Term value;
  std::vector<Offset> offsets;
  const Comparison* comparison = nullptr;
  std::vector<const Computation*> path;  ///< From the column to the comparison.

  [[nodiscard]] bool is_ordering() const { return bound.test != relational::Test::NotEqual; }
  [[nodiscard]] bool is_from_below() const { return bound.is_lower != bound.is_negated; }
};

/// A lookup in an ordered index.
struct Search {
  IndexKey index;
  std::vector<Limit> limits;
  /// Whether known values close it in from both sides, so that it is likely to have few matches.
  bool is_window = false;
};

/// The search that leaves the fewest of the atom's rows, if a comparison bounds any of its columns. With `statistics`,
/// the samples decide between several, which takes longer.
std::optional<Search> find_search(const Rule& rule, const Atom& atom, const Bindings& bindings,
                                  Statistics* statistics = nullptr);

/// For the last atom of a rule that folds: a search whose summary is the fold of all its matches, if the rule has no
/// other conditions left.
std::optional<Search> find_summary(const Rule& rule, const Atom& atom, const Bindings& bindings);

}  // namespace warplog::planner
