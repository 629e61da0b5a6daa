#pragma once

#include <string>
#include <vector>

#include "planner/rule.hpp"
#include "planner/statistics.hpp"

namespace warplog::planner {

/// Relations that reach their fixpoint together.
struct Stratum {
  std::vector<RelationId> relations;  ///< In ascending order.
  std::vector<Rule> seed_rules;       ///< Read only earlier strata, so they run once.
  std::vector<Rule> loop_rules;
  bool has_own_rules = false;  ///< Beyond those that copy given facts.

  [[nodiscard]] bool derives(RelationId relation) const;
  /// False if the rule reads an empty relation of an earlier stratum.
  [[nodiscard]] bool can_fire(const Rule& rule, Statistics& statistics) const;
};

struct Signature {
  std::string name;
  std::vector<Kind> columns;
};

/// A program as strata, in the order of their evaluation.
struct Schedule {
  /// The program's relations, then as many that hold their given facts.
  std::vector<Signature> relations;
  std::vector<Stratum> strata;
  RelationId first_given = 0;

  [[nodiscard]] RelationId given(RelationId relation) const { return first_given + relation; }
};

Schedule stratify(const frontend::Program& program);

}  // namespace warplog::planner
