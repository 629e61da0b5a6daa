#pragma once

#include <map>
#include <optional>
#include <vector>

#include "planner/rule.hpp"
#include "planner/stratum/statistics.hpp"

namespace warplog::planner {

/// Relations that reach their fixpoint together.
struct Stratum {
  std::vector<RelationId> declared;   ///< The program's relations that it stands for.
  std::vector<RelationId> relations;  ///< In ascending order.
  std::vector<Rule> seed_rules;       ///< Read only earlier strata, so they run once.
  std::vector<Rule> loop_rules;
  std::vector<Rule> deletion_rules;  ///< Remove rows, after the seeds and after each round.
  /// As they are written. They call deferred relations, so they are lowered once their answers have been derived.
  std::vector<frontend::Rule> calling_rules;
  /// As they are written, and in place of all others, if its component iterates.
  std::vector<frontend::Rule> iterated_rules;
  /// The state of an iteration that it is part of. Those relations gain and lose rows between its rules' turns.
  std::vector<RelationId> unfinished;
  std::set<RelationId> footprint;  ///< What those read, and all that deriving the deferred relations that it reads may.
  std::optional<u64> enough;       ///< If it has one relation, and may end early: at how many rows.
  std::size_t number = 0;          ///< Its place in the schedule, from 1, or 0.
  bool has_own_rules = false;      ///< Beyond those that copy given facts.
  bool is_resumed = false;         ///< Its relations have most of their rows already.
  std::map<RelationId, u64> expected_rows;  ///< Where an earlier run tells how many there will be.

  [[nodiscard]] bool derives(RelationId relation) const;
  [[nodiscard]] bool is_unfinished(RelationId relation) const;
  /// Whether the relation may get rows while a plan of the stratum is in use.
  [[nodiscard]] bool sees_grow(RelationId relation) const { return derives(relation) || is_unfinished(relation); }
  /// Whether rows of the relation can die.
  [[nodiscard]] bool deletes_from(RelationId relation) const;
  /// False if the rule reads an empty relation of an earlier stratum.
  [[nodiscard]] bool can_fire(const Rule& rule, Statistics& statistics) const;

  template <class Visit>
  void for_each_rule(Visit visit) const {
    for (const auto* rules : {&seed_rules, &loop_rules, &deletion_rules})
      for (const Rule& rule : *rules) visit(rule);
  }
};

}  // namespace warplog::planner
