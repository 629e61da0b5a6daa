#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "planner/equivalence.hpp"
#include "planner/identifiers.hpp"
#include "planner/rule.hpp"
#include "planner/statistics.hpp"

namespace warplog::planner {

/// Relations that reach their fixpoint together.
struct Stratum {
  std::vector<RelationId> declared;   ///< The program's relations that it stands for.
  std::vector<RelationId> relations;  ///< In ascending order.
  std::vector<Rule> seed_rules;       ///< Read only earlier strata, so they run once.
  std::vector<Rule> loop_rules;
  std::vector<Rule> judging_rules;  ///< Remove rows, after the seeds and after each round.
  std::optional<u64> enough;        ///< If it has one relation, and may end early: at how many rows.
  bool has_own_rules = false;       ///< Beyond those that copy given facts.

  [[nodiscard]] bool derives(RelationId relation) const;
  /// Whether rows of the relation can die.
  [[nodiscard]] bool judges(RelationId relation) const;
  /// False if the rule reads an empty relation of an earlier stratum.
  [[nodiscard]] bool can_fire(const Rule& rule, Statistics& statistics) const;
};

struct Signature {
  std::string name;
  std::vector<Kind> columns;
  std::optional<u64> size_limit;
  bool is_list = false;  ///< Its rows may repeat, and can only be scanned.
};

/// Answers a batch of requests for an aggregate.
struct Aggregation {
  frontend::Aggregator op = frontend::Aggregator::Count;
  Kind kind = Kind::Number;
  RelationId pending = 0;   ///< The requests, each followed by its position.
  RelationId bindings = 0;  ///< A request's position, the local variables, then any value.
  Stratum stratum;          ///< Derives the second from the first.
  /// Of a user's: its functor, and the column of a request that has the initial value.
  u32 functor = 0;
  u32 initial_column = 0;
};

struct Numbering {};

/// A request is a derived row of a relation with lattices. Its answer is the join of all such rows with its key so far:
/// the value or, if there are several, a record of them.
struct LatticeJoin {
  std::map<u32, u32> functors;  ///< By column.
};

/// Who answers the requests in a relation. Of a call, only what it calls counts.
using Responder = std::variant<frontend::Call, Aggregation, Numbering, LatticeJoin>;

/// A program as strata, in the order of their evaluation.
struct Schedule {
  /// The program's relations, then as many that hold their given facts, then those that the planner adds.
  std::vector<Signature> relations;
  std::vector<Stratum> strata;
  RelationId first_given = 0;
  std::map<std::size_t, RelationId> record_tables;  ///< By their number of fields.
  std::map<RelationId, Responder> responders;
  /// For a relation that is kept in another form: what lists its rows in its one relation, if someone wants them.
  std::map<RelationId, Stratum> views;
  /// For an equivalence relation: one that has the number of its pairs as its only row.
  std::map<RelationId, RelationId> pair_counts;
  std::map<RelationId, Classes> classes;
  /// For a relation with lattices: that of its requests.
  std::map<RelationId, RelationId> lattice_memos;

  [[nodiscard]] RelationId given(RelationId relation) const { return first_given + relation; }
  [[nodiscard]] bool is_given(RelationId relation) const {
    return relation >= first_given && relation < given(first_given);
  }
  RelationId add_relation(std::string name, std::vector<Kind> columns);
  RelationId record_table(std::size_t arity);
};

/// With `outputs_only`, what no output depends on is left out.
Schedule stratify(const frontend::Program& program, bool outputs_only,
                  std::span<const IdentifierClass> renumbered = {});

}  // namespace warplog::planner
