#include "planner/rewrite/touched_groups.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <span>
#include <utility>

namespace warplog::planner {
namespace {

using frontend::Aggregate;
using frontend::Body;

bool is_any(RelationId /*relation*/) { return true; }

/// The variables that get their values from anything but an atom or a record. `is_counted` chooses the computations.
template <class Predicate>
std::set<Value> defined_variables(const Body& body, Predicate is_counted) {
  std::set<Value> defined;
  for (const Computation& computation : body.computations)
    if (is_counted(computation)) defined.insert(computation.result);
  for (const frontend::Call& call : body.calls) defined.insert(call.result);
  for (const Aggregate& aggregate : body.aggregates) defined.insert(aggregate.result);
  for (std::size_t before = 0; std::exchange(before, defined.size()) != defined.size();)
    for (const Comparison& equality : body.comparisons)
      if (equality.op == frontend::Comparator::Equal && equality.left.is_variable() && equality.right.is_variable() &&
          (defined.contains(equality.left.value) || defined.contains(equality.right.value)))
        defined.insert({equality.left.value, equality.right.value});
  return defined;
}

bool has_any(const Atom& atom, const std::set<Value>& variables) {
  return std::ranges::any_of(atom.terms,
                             [&](const Term& term) { return term.is_variable() && variables.contains(term.value); });
}

}  // namespace

bool reads_from(const Body& body, const Stratum& stratum) {
  bool reads = false;
  for_each_read(body, [&](RelationId id) { reads |= stratum.derives(id); });
  return reads;
}

TouchedGroups::TouchedGroups(const frontend::Rule& rule, const Stratum& component)
    : rule_(rule), component_(component), prefix_(rule, {&body_}, is_any, true) {
  join_atoms();
}

/// Without the component's negations and aggregates, which have one outcome before a change and another after it.
Body TouchedGroups::without_tests(Body body) const {
  std::erase_if(body.negations, [&](const Atom& negation) { return component_.derives(negation.relation); });
  std::erase_if(body.aggregates, [&](const Aggregate& aggregate) { return reads_from(aggregate.body, component_); });
  return body;
}

/// All but those that only a value which the prefix lacks leads to: they would make a cross product.
void TouchedGroups::join_atoms() {
  const std::set<Value> defined = defined_variables(rule_.body, [](const Computation&) { return true; });
  std::set<Value> grouping;
  for (const Aggregate& aggregate : rule_.body.aggregates)
    grouping.insert(aggregate.outer.begin(), aggregate.outer.end());
  for (;;) {
    while (prefix_.extend()) {
    }
    const std::vector<const Atom*> open = prefix_.open_atoms();
    const auto next = std::ranges::find_if(
        open, [&](const Atom* atom) { return !has_any(*atom, defined) || has_any(*atom, grouping); });
    if (next == open.end()) return;
    prefix_.join(**next);
  }
}

ColumnSet TouchedGroups::key_columns() const {
  // A group is looked up by its key, so the key must lead back to the atoms.
  const std::set<Value> one_way = defined_variables(rule_.body, [](const Computation& computation) {
    return !is_invertible(computation) || std::ranges::count_if(computation.arguments, &Term::is_variable) > 1;
  });
  ColumnSet columns = prefix_.bound_columns(rule_.head);
  for (std::size_t column = 0; column < rule_.head.terms.size(); ++column) {
    const Term& term = rule_.head.terms[column];
    if (term.is_variable() && one_way.contains(term.value) && mentions_in({.atoms = rule_.body.atoms}, term) == 0)
      columns &= ~column_bit(column);
  }
  return columns;
}

frontend::Rule TouchedGroups::all_groups(ColumnSet key) const {
  return prefix_.rule_for({rule_.head.relation, terms_in(rule_.head, key)});
}

std::vector<TouchedGroups::Path> TouchedGroups::paths(ColumnSet key) const {
  std::vector<Path> paths;
  frontend::Rule rule = rule_;
  for (const Site& site : sites_of(rule)) {
    if (!component_.derives(site.atom->relation)) continue;
    std::deque<Body> bodies;
    std::vector<const Body*> scopes;
    for (const Body* scope : std::span(site.scopes).subspan(1))
      scopes.push_back(&bodies.emplace_back(without_tests(*scope)));
    Prefix inner(rule_, scopes, is_any, true);
    inner.join(*site.atom);
    while (inner.extend()) {
    }

    Path& path = paths.emplace_back(Path{inner.rule_for({}), all_groups(key)});
    std::vector<Atom>& atoms = path.outer.body.atoms;
    if (const auto own = std::ranges::find(atoms, *site.atom); site.is_positive && own != atoms.end()) atoms.erase(own);
    for (VariableId variable = 0; variable < rule_.variables.size(); ++variable) {
      const Term term = Term::of_variable(variable);
      const bool is_needed = mentions_in(path.outer.body, term) + std::ranges::count(path.outer.head.terms, term) > 0;
      if (is_needed && mentions_in(path.inner.body, term) > 0 &&
          path.inner.head.terms.size() + 1 < relational::kMaxArity)
        path.inner.head.terms.push_back(term);
    }
  }
  return paths;
}

}  // namespace warplog::planner
