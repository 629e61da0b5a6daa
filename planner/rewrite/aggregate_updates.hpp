// The rules that bring the answers in an aggregate's memo up to date. They are as the front end makes them, and each
// head starts with a request.
#pragma once

#include <optional>
#include <vector>

#include "planner/rewrite/update_rules.hpp"

namespace warplog::planner {

class AggregateUpdate {
 public:
  /// The memo must have its aggregate as it was written.
  AggregateUpdate(RelationId memo, const Schema& schema, const Differences& differences);

  [[nodiscard]] bool is_needed() const;
  /// The requests whose bindings may have changed. None if the aggregate cannot be followed.
  [[nodiscard]] std::optional<std::vector<Rule>> touched_rules() const;
  /// Those requests with the answers that the memo has.
  [[nodiscard]] Rule old_answers_rule(RelationId touched, Request request) const;

  /// An extreme is worked out again only where a binding that had it may be gone. Elsewhere it is the best candidate.
  [[nodiscard]] bool has_candidates() const;
  [[nodiscard]] std::vector<Rule> candidate_rules(RelationId old_answers) const;
  [[nodiscard]] std::vector<Rule> dethroned_rules(RelationId old_answers) const;
  [[nodiscard]] std::vector<Rule> extreme_rules(RelationId touched, RelationId candidates, RelationId dethroned) const;

  /// For any other aggregate: by adding what has changed to the old answer if that is exact, or else from the start.
  [[nodiscard]] Rule new_answers_rule(RelationId touched, RelationId old_answers) const;

 private:
  /// A rule with the aggregate's variables, and no head or body.
  [[nodiscard]] Rule blank() const { return bindings(false); }
  [[nodiscard]] Rule bindings(bool has_body = true) const;
  [[nodiscard]] Rule afresh(RelationId requests) const;
  [[nodiscard]] std::optional<std::vector<std::size_t>> linear_atoms() const;

  RelationId memo_;
  const frontend::Rule& written_;
  const frontend::Aggregate& aggregate_;
  const Differences& differences_;
  std::vector<Term> request_;
};

}  // namespace warplog::planner
