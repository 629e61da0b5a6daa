#pragma once

#include <algorithm>
#include <vector>

#include "planner/rule.hpp"

namespace warplog::planner {

/// Which of a rule's variables have values so far, and which of its conditions (all but the atoms) have run.
class Bindings {
 public:
  /// If it `solves`, an invertible computation may run backwards.
  explicit Bindings(const Rule& rule, bool solves = false)
      : rule_(&rule),
        solves_(solves),
        bound_(rule.variables.size()),
        done_(rule.body.comparisons.size() + rule.body.negations.size() + rule.body.computations.size() +
              rule.records.size() + rule.requests.size() + rule.body.sequences.size()) {}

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

  /// Runs the conditions that can run, cheap ones first, and shows each to `visit` before it binds. What is costly or
  /// multiplies the bindings waits for `finish`, unless something tests it.
  template <class Visit>
  void settle(Visit&& visit) {
    for (bool progress = true; progress;) {
      progress = false;
      std::size_t number = 0;
      const auto run_ready = [&](const auto& conditions, bool costly) {
        for (const auto& condition : conditions) {
          if (!done_[number] && !(costly && progress) && ready(condition)) {
            visit(condition);
            bind_results(condition);
            done_[number] = progress = true;
          }
          ++number;
        }
      };
      run_ready(rule_->body.comparisons, false);
      run_ready(rule_->body.negations, false);
      run_ready(rule_->body.computations, false);
      run_ready(rule_->records, false);
      run_ready(rule_->requests, true);
      run_ready(rule_->body.sequences, true);
    }
  }

  /// Runs all that is left, once the atoms have been joined.
  template <class Visit>
  void finish(Visit&& visit) {
    finishing_ = true;
    settle(visit);
    concluding_ = true;
    settle(visit);
  }

 private:
  [[nodiscard]] bool wanted(VariableId variable) const { return finishing_ || rule_->tested[variable]; }

  [[nodiscard]] bool ready(const Comparison& comparison) const {
    const int known = (has(comparison.left) ? 1 : 0) + (has(comparison.right) ? 1 : 0);
    return known >= (comparison.op == frontend::Comparator::Equal ? 1 : 2);
  }
  [[nodiscard]] bool ready(const Atom& negation) const { return cover(negation.terms); }
  [[nodiscard]] bool ready(const Computation& computation) const {
    const auto unknown = std::ranges::count_if(computation.arguments, [&](const Term& term) { return !has(term); });
    return unknown == 0 || (unknown == 1 && solves_ && has(computation.result) && is_invertible(computation));
  }
  [[nodiscard]] bool ready(const Record& record) const {
    return has(record.record) || (wanted(record.record.variable()) &&
                                  std::ranges::all_of(record.fields, [&](const Term& field) { return has(field); }));
  }
  [[nodiscard]] bool ready(const Request& request) const {
    return (concluding_ || !request.is_last) && wanted(request.result) && cover(request.arguments);
  }
  [[nodiscard]] bool ready(const Sequence& sequence) const {
    const bool waits = !finishing_ && !has(sequence.result) && rule_->awaited.contains(sequence.result);
    return !waits && wanted(sequence.result) && cover(sequence.arguments);
  }

  void bind_results(const Comparison& comparison) { bind({comparison.left, comparison.right}); }
  void bind_results(const Atom& /*negation*/) {}
  void bind_results(const Record& record) {
    bind({record.record});
    bind(record.fields);
  }
  void bind_results(const auto& definition) {
    bound_[definition.result] = true;
    bind(definition.arguments);
  }

  const Rule* rule_;
  bool solves_;
  bool finishing_ = false;
  bool concluding_ = false;
  std::vector<bool> bound_;
  std::vector<bool> done_;
};

template <class... Visitors>
struct Overloaded : Visitors... {
  using Visitors::operator()...;
};

}  // namespace warplog::planner
