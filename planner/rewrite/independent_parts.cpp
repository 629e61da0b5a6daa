#include "planner/rewrite/independent_parts.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "planner/rewrite/simplify.hpp"

namespace warplog::planner {
namespace {

/// Calls `visit` with each list of literals of the first rule and the same list of the second.
template <class Visit>
void for_each_list(Rule& rule, Rule& other, Visit visit) {
  visit(rule.body.atoms, other.body.atoms);
  visit(rule.body.negations, other.body.negations);
  visit(rule.body.computations, other.body.computations);
  visit(rule.body.comparisons, other.body.comparisons);
  visit(rule.body.sequences, other.body.sequences);
  visit(rule.records, other.records);
  visit(rule.requests, other.requests);
}

/// Groups the variables that literals connect. One more, `anchor`, stands for the rest of the rule.
class Parts {
 public:
  explicit Parts(std::size_t variables) : anchor(static_cast<VariableId>(variables)), part_(variables + 1) {
    std::iota(part_.begin(), part_.end(), 0);
  }

  [[nodiscard]] VariableId of(const std::vector<Term>& terms) const {
    const auto variable = std::ranges::find_if(terms, &Term::is_variable);
    return variable == terms.end() ? anchor : part_[variable->variable()];
  }

  void connect(const std::vector<Term>& terms) {
    for (const Term& term : terms) {
      if (!term.is_variable() || part_[term.variable()] == of(terms)) continue;
      const auto [low, high] = std::minmax({part_[term.variable()], of(terms)});
      std::ranges::replace(part_, low, high);
    }
  }

  void pin(const std::vector<Term>& terms) { connect(with(terms, Term::of_variable(anchor))); }

  const VariableId anchor;

 private:
  std::vector<VariableId> part_;
};

}  // namespace

void extract_independent_parts(Rule& rule, const Stratum& stratum, Schema& schema, std::vector<Stratum>& earlier) {
  if (rule.body.atoms.size() < 2) return;
  Parts parts(rule.variables.size());
  for_each_list(rule, rule, [&](const auto& literals, auto&) {
    for (const auto& literal : literals) parts.connect(terms_of(literal));
  });
  parts.pin(rule.head.terms);
  for (const Atom& atom : rule.body.atoms)
    if (stratum.sees_grow(atom.relation)) parts.pin(atom.terms);
  for (const Computation& computation : rule.body.computations)
    if (computation.op == frontend::Operator::Iteration) parts.pin(terms_of(computation));

  std::set<VariableId> independent;
  for (const Atom& atom : rule.body.atoms) independent.insert(parts.of(atom.terms));
  independent.erase(parts.anchor);
  for (const VariableId part : independent) {
    Rule moved{{.variables = rule.variables, .position = rule.position}};
    for_each_list(rule, moved, [&](auto& from, auto& to) {
      for (auto& literal : std::exchange(from, {}))
        (parts.of(terms_of(literal)) == part ? to : from).push_back(std::move(literal));
    });
    moved.head.relation = schema.add({"part of line " + std::to_string(rule.position.line)});
    rule.body.atoms.push_back(moved.head);
    earlier.push_back({.relations = {moved.head.relation}, .seed_rules = {simplify(std::move(moved))}});
  }
}

}  // namespace warplog::planner
