#include "runtime/explain/conditions.hpp"

#include <algorithm>
#include <utility>

namespace warplog::runtime {
namespace {

using frontend::Body;
using frontend::Term;

template <class Visit>
void for_each_list(Visit visit) {
  visit(&Body::comparisons);
  visit(&Body::constructions);
  visit(&Body::computations);
  visit(&Body::calls);
  visit(&Body::negations);
  visit(&Body::sequences);
  visit(&Body::aggregates);
}

class Ordering {
 public:
  explicit Ordering(const frontend::Rule& rule) : left_(rule.body), bound_(bound_by_head(rule)) {
    std::erase_if(left_.computations, [](const auto& made) { return made.op == frontend::Operator::Iteration; });
  }

  std::vector<Condition> run() && {
    for (settle(); !left_.atoms.empty(); settle()) {
      const auto is_connected = [&](const frontend::Atom& atom) {
        return std::ranges::any_of(atom.terms, [&](const Term& term) { return has(term); });
      };
      const auto connected = std::ranges::find_if(left_.atoms, is_connected);
      take(&Body::atoms, connected == left_.atoms.end() ? left_.atoms.begin() : connected);
    }
    return std::move(conditions_);
  }

 private:
  [[nodiscard]] bool has(const Term& term) const {
    return term.is_variable() ? bound_[term.variable()] : term.is_constant();
  }
  [[nodiscard]] bool has(const std::vector<Term>& terms) const {
    return std::ranges::all_of(terms, [&](const Term& term) { return term.is_wildcard() || has(term); });
  }

  [[nodiscard]] bool is_ready(const frontend::Comparison& comparison) const {
    return comparison.op == frontend::Comparator::Equal ? has(comparison.left) || has(comparison.right)
                                                        : has(comparison.left) && has(comparison.right);
  }
  [[nodiscard]] bool is_ready(const frontend::Construction& made) const {
    return has(made.record) || std::ranges::all_of(made.fields, [&](const Term& field) { return has(field); });
  }
  [[nodiscard]] bool is_ready(const frontend::Atom& negation) const { return has(negation.terms); }
  [[nodiscard]] bool is_ready(const frontend::Aggregate& aggregate) const {
    return std::ranges::all_of(aggregate.outer, [&](frontend::VariableId variable) { return bound_[variable]; });
  }
  [[nodiscard]] bool is_ready(const auto& definition) const { return has(definition.arguments); }

  void bind(const std::vector<Term>& terms) {
    for (const Term& term : terms)
      if (term.is_variable()) bound_[term.variable()] = true;
  }
  void bind(const frontend::Comparison& comparison) { bind(std::vector{comparison.left, comparison.right}); }
  void bind(const frontend::Atom& atom) { bind(atom.terms); }
  void bind(const frontend::Construction& made) {
    bind(std::vector{made.record});
    bind(made.fields);
  }
  void bind(const auto& definition) { bound_[definition.result] = true; }

  template <class Literal>
  void take(std::vector<Literal> Body::* list, std::vector<Literal>::iterator literal) {
    bind(*literal);
    (conditions_.emplace_back(Condition{{}, bound_}).body.*list).push_back(std::move(*literal));
    (left_.*list).erase(literal);
  }

  void settle() {
    for (bool progress = true; std::exchange(progress, false);)
      for_each_list([&](auto list) {
        const auto ready = std::ranges::find_if(left_.*list, [&](const auto& literal) { return is_ready(literal); });
        if (progress || ready == (left_.*list).end()) return;
        take(list, ready);
        progress = true;
      });
  }

  Body left_;
  std::vector<bool> bound_;
  std::vector<Condition> conditions_;
};

}  // namespace

std::vector<bool> bound_by_head(const frontend::Rule& rule) {
  std::vector<bool> bound(rule.variables.size());
  for (const Term& term : rule.head.terms)
    if (term.is_variable()) bound[term.variable()] = true;
  return bound;
}

std::vector<Condition> order_conditions(const frontend::Rule& rule) { return Ordering(rule).run(); }

void append(Body& body, const Body& more) {
  const auto add = [&](auto list) {
    (body.*list).insert((body.*list).end(), (more.*list).begin(), (more.*list).end());
  };
  add(&Body::atoms);
  for_each_list(add);
}

}  // namespace warplog::runtime
