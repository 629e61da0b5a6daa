#pragma once

#include <algorithm>
#include <vector>

#include "planner/rule.hpp"

namespace warplog::planner {

/// Which of a rule's variables have values so far, and which of its conditions (all but the atoms) have run.
class Bindings {
 public:
  explicit Bindings(const Rule& rule)
      : body_(&rule.body),
        bound_(rule.variables.size()),
        done_(rule.body.comparisons.size() + rule.body.negations.size() + rule.body.computations.size()) {}

  [[nodiscard]] bool has(VariableId variable) const { return bound_[variable]; }
  [[nodiscard]] bool has(const Term& term) const {
    return term.is_variable() ? has(term.variable()) : term.is_constant();
  }

  /// Whether the terms would bind nothing.
  [[nodiscard]] bool cover(const std::vector<Term>& terms) const {
    return std::ranges::all_of(terms, [&](const Term& term) { return term.is_wildcard() || has(term); });
  }

  [[nodiscard]] ColumnSet known_columns(const Atom& atom) const {
    ColumnSet known = 0;
    for (std::size_t column = 0; column < atom.terms.size(); ++column)
      if (has(atom.terms[column])) known |= column_bit(column);
    return known;
  }

  void bind(const std::vector<Term>& terms) {
    for (const Term& term : terms)
      if (term.is_variable()) bound_[term.variable()] = true;
  }

  /// Runs every condition that can run. `visit` gets each Comparison, negated Atom or Computation before it binds.
  template <class Visit>
  void settle(Visit&& visit) {
    for (bool progress = true; progress;) {
      progress = false;
      std::size_t number = 0;
      const auto run_ready = [&](const auto& conditions) {
        for (const auto& condition : conditions) {
          if (!done_[number] && ready(condition)) {
            visit(condition);
            bind_results(condition);
            done_[number] = progress = true;
          }
          ++number;
        }
      };
      run_ready(body_->comparisons);
      run_ready(body_->negations);
      run_ready(body_->computations);
    }
  }

 private:
  [[nodiscard]] bool ready(const Comparison& comparison) const {
    const int known = (has(comparison.left) ? 1 : 0) + (has(comparison.right) ? 1 : 0);
    return known >= (comparison.op == frontend::Comparator::Equal ? 1 : 2);
  }
  [[nodiscard]] bool ready(const Atom& negation) const { return cover(negation.terms); }
  [[nodiscard]] bool ready(const Computation& computation) const { return cover(computation.arguments); }

  void bind_results(const Comparison& comparison) { bind({comparison.left, comparison.right}); }
  void bind_results(const Atom& /*negation*/) {}
  void bind_results(const Computation& computation) { bound_[computation.result] = true; }

  const frontend::Body* body_;
  std::vector<bool> bound_;
  std::vector<bool> done_;
};

template <class... Visitors>
struct Overloaded : Visitors... {
  using Visitors::operator()...;
};

}  // namespace warplog::planner
