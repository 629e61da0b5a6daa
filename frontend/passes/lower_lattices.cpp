// A row with a lattice's value stands for all values below it, so a body matches such a column through the greatest
// lower bound, as in Soufflé. Within an aggregate, it is a column like any other.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "frontend/passes/bindings.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

using syntax::Condition;
using syntax::Expression;
using Lattice = syntax::LatticeDeclaration;

bool is_known(const Expression& /*aggregate*/, const Names& /*bound*/) { return true; }

class LatticeMatcher {
 public:
  explicit LatticeMatcher(const Unit& unit) : unit_(unit) {}

  void rewrite(syntax::Clause& clause) && {
    std::vector<std::pair<Place, Expression>> matches;
    // A subsumption compares whole rows.
    for (Condition& condition : std::span(clause.body).subspan(clause.subsumes ? 2 : 0)) {
      if (!condition.is_positive_atom()) continue;
      for (const Place& place : lattice_places(condition.atom))
        matches.emplace_back(place, std::exchange(*place.argument, fresh_variable(place.argument->span)));
    }

    Names bound = bound_variables(clause.body, {}, is_known);
    std::map<std::string, std::vector<std::pair<Place, Expression>>> unbound;
    for (auto& match : std::exchange(matches, {})) {
      const Expression& argument = match.second;
      const bool binds = argument.form == Expression::Form::Variable && !bound.contains(argument.name.text);
      (binds ? unbound[argument.name.text] : matches).push_back(std::move(match));
    }
    std::vector<Condition> added;
    for (const auto& [name, places] : unbound) {
      bind_to_meet(places, added);
      bound.insert(name);
    }
    bound = bound_variables(clause.body, std::move(bound), is_known);
    for (auto& [place, argument] : matches) {
      if (has_value(argument, bound, is_known)) {
        added.push_back(equate(meet(place, argument, *place.argument), argument, argument.span));
      } else {
        *place.argument = std::move(argument);  // A pattern takes the column's value apart.
      }
    }

    for (Condition& condition : clause.body)
      if (condition.form == Condition::Form::Atom && condition.negated) rewrite_negation(condition);
    std::ranges::move(added, std::back_inserter(clause.body));
  }

 private:
  struct Place {
    Expression* argument = nullptr;
    const Lattice* lattice = nullptr;
  };

  /// Without the wildcards.
  [[nodiscard]] std::vector<Place> lattice_places(syntax::Atom& atom) const {
    std::vector<Place> places;
    for (const auto& [column, lattice] : unit_.signatures[atom.relation].lattices) {
      if (atom.arguments[column].form != Expression::Form::Wildcard)
        places.push_back({&atom.arguments[column], lattice});
    }
    return places;
  }

  Expression fresh_variable(Span span) { return variable_named(tagged(tagged("element", 0), ++tags_), span); }

  [[nodiscard]] Expression entry(const Place& place, std::string_view name) const {
    for (const auto& [key, value] : place.lattice->entries)
      if (key.text == name) return value;
    unit_.reporter.error(place.argument->span,
                         fmt::format("matching this needs a '{}' in the lattice '{}'", name, place.lattice->type.text));
    return *place.argument;
  }

  [[nodiscard]] Expression meet(const Place& place, Expression left, Expression right) const {
    Expression call = entry(place, "Glb");
    if (call.form == Expression::Form::UserFunctor) call.operands = {std::move(left), std::move(right)};
    return call;
  }

  [[nodiscard]] Condition is_not_bottom(const Place& place, Expression value) const {
    Condition test = equate(std::move(value), entry(place, "Bottom"), place.argument->span);
    test.comparator = Comparator::NotEqual;
    return test;
  }

  /// For a variable that nothing else binds.
  void bind_to_meet(const std::vector<std::pair<Place, Expression>>& places, std::vector<Condition>& added) const {
    const auto& [first, variable] = places.front();
    if (places.size() == 1) {
      *first.argument = variable;
      return;
    }
    Expression all = *first.argument;
    for (const auto& [place, same] : std::span(places).subspan(1)) all = meet(place, std::move(all), *place.argument);
    added.push_back(equate(variable, std::move(all), variable.span));
    added.push_back(is_not_bottom(first, variable));
  }

  /// No row may meet the value above the bottom, which a count says.
  void rewrite_negation(Condition& negation) {
    const std::vector<Place> places = lattice_places(negation.atom);
    if (places.empty()) return;
    const Span span = negation.span;
    Expression count{.form = Expression::Form::Aggregate, .span = span, .name = {"count", span}};
    for (const Place& place : places) {
      Expression sought = std::exchange(*place.argument, fresh_variable(place.argument->span));
      count.body.push_back(is_not_bottom(place, meet(place, *place.argument, std::move(sought))));
    }
    negation.negated = false;
    count.body.push_back(std::move(negation));
    negation =
        equate(std::move(count), {.form = Expression::Form::Constant, .span = span, .constant = {.span = span}}, span);
  }

  const Unit& unit_;
  std::size_t tags_ = 0;
};

}  // namespace

void lower_lattices(Unit& unit) {
  if (unit.tree.scope.lattices.empty() || unit.reporter.has_errors()) return;
  for (syntax::Clause& clause : unit.clauses) LatticeMatcher(unit).rewrite(clause);
}

}  // namespace warplog::frontend
