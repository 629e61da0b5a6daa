#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "frontend/draft.hpp"
#include "runtime/evaluation/evaluator.hpp"
#include "runtime/explain/conditions.hpp"
#include "runtime/io/dictionary.hpp"
#include "warplog/explanation.hpp"

namespace warplog::runtime {

struct Fact {
  RelationId relation = 0;
  std::vector<Value> values;

  auto operator<=>(const Fact&) const = default;
};

/// For each of a rule's variables, its value if it has one.
using Binding = std::vector<std::optional<Value>>;

/// What explaining a fact works with: a database at its fixpoint, which it asks many small questions.
struct Explainer {
  const frontend::Program& program;
  const std::vector<frontend::WrittenRule>& written_rules;
  const Dictionary& dictionary;
  const RecordTable& records;
  Evaluator& evaluator;
  std::stop_token stop;

  /// Throws QueryFailed once a stop has been requested.
  void query(const std::function<void(QueryContext&)>& ask) const;

  [[nodiscard]] bool holds(const Fact& fact) const;
  [[nodiscard]] bool is_given(const Fact& fact) const;
  /// The rules that add to the relation.
  [[nodiscard]] std::vector<const frontend::Rule*> rules_for(RelationId relation) const;
  [[nodiscard]] Rule as_written(const frontend::Rule& rule) const;

  struct Search {
    u64 enough = 0;
    std::vector<RelationId> with_dead_rows;  ///< Where rows that were subsumed count too.
  };
  /// The ways in which the conditions hold if the head is `head`. There may be others if it finds enough.
  [[nodiscard]] std::vector<Binding> solve(const frontend::Rule& rule, std::span<const Condition> conditions,
                                           std::span<const Value> head, const Search& search) const;
};

/// Throws QueryFailed if the fact does not hold.
[[nodiscard]] Proof prove(const Explainer& explainer, const Fact& fact, u32 depth);
[[nodiscard]] WhyNot find_failures(const Explainer& explainer, const Fact& fact);

}  // namespace warplog::runtime
