#include "planner/demand/magic_sets.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "planner/demand/binding_passing.hpp"
#include "planner/demand/factoring.hpp"

namespace warplog::planner {
namespace {

std::vector<Term> add_variables(frontend::Rule& rule, const std::vector<Kind>& kinds) {
  std::vector<Term> terms;
  terms.reserve(kinds.size());
  for (const Kind kind : kinds) terms.push_back(add_variable(rule, kind));
  return terms;
}

std::vector<Term> joined(std::vector<Term> first, const std::vector<Term>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

Stratum support_stratum(const Deferred& deferred, const DemandProgram& program) {
  Stratum support{.declared = deferred.relations, .relations = deferred.relations};
  for (const frontend::Rule& rule : deferred.written) {
    const auto keep_to = [&](RelationId rows) {
      support.calling_rules.emplace_back(rule).body.atoms.push_back({rows, rule.head.terms});
    };
    if (deferred.steps) keep_to(*deferred.steps);
    for (const DemandProgram::Copy& copy : program.copies)
      if (copy.original == rule.head.relation) keep_to(copy.rows);
  }
  return support;
}

/// Without those that read an empty relation.
std::vector<frontend::Rule> DemandRewriter::rules_of(RelationId relation) const {
  const auto is_empty = [&](const Atom& atom) {
    return !deferred_.contains(atom.relation) && statistics_.rows(schema_.stored(atom.relation)) == 0;
  };
  std::vector<frontend::Rule> rules;
  for (const frontend::Rule& rule : deferred_.at(relation)->rules)
    if (rule.head.relation == relation && std::ranges::none_of(rule.body.atoms, is_empty)) rules.push_back(rule);
  return rules;
}

ColumnSet DemandRewriter::choose_columns(RelationId relation, ColumnSet bound) const {
  if (deferred_.at(relation)->relations.size() > 1) return bound;
  const std::vector<frontend::Rule> rules = rules_of(relation);
  const ColumnSet carried = bound & carried_columns(rules);
  // A column of few values, such as a label, tells little by itself.
  if (carried != 0 && (carried == bound || count_keys(relation, carried) >= count_keys(relation, bound & ~carried) / 2))
    return carried;
  return bound;
}

double DemandRewriter::count_keys(RelationId relation, ColumnSet columns) const {
  double keys = 1;
  for (std::size_t column = 0; column < schema_[relation].columns.size(); ++column) {
    std::set<std::pair<RelationId, std::size_t>> seen;
    if ((columns & column_bit(column)) != 0) keys *= std::max(1.0, count_values(relation, column, seen));
  }
  return keys;
}

/// The most that any rule gives the column from a stored one.
double DemandRewriter::count_values(RelationId relation, std::size_t column,
                                    std::set<std::pair<RelationId, std::size_t>>& seen) const {
  if (!deferred_.contains(relation)) {
    const RelationId stored = schema_.stored(relation);
    return statistics_.rows(stored) == 0 ? 0 : statistics_.sample(stored).spread(column_bit(column)).keys;
  }
  double values = 0;
  if (!seen.emplace(relation, column).second) return values;
  for (const frontend::Rule& rule : deferred_.at(relation)->rules) {
    if (rule.head.relation != relation || !rule.head.terms[column].is_variable()) continue;
    for (const Atom& atom : rule.body.atoms)
      for (std::size_t at = 0; at < atom.terms.size(); ++at)
        if (atom.terms[at] == rule.head.terms[column]) values = std::max(values, count_values(atom.relation, at, seen));
  }
  return values;
}

std::vector<Kind> DemandRewriter::kinds_in(RelationId relation, ColumnSet columns) const {
  std::vector<Kind> kinds;
  for (std::size_t column = 0; column < schema_[relation].columns.size(); ++column)
    if ((columns & column_bit(column)) != 0) kinds.push_back(schema_[relation].columns[column]);
  return kinds;
}

std::optional<DemandProgram> DemandRewriter::rewrite(RelationId relation, ColumnSet columns, RelationId seeds) {
  called_ = deferred_.at(relation).get();
  program_ = {};
  // Each seed has a search of its own, where magic sets would share the answers of their steps.
  const double most_seeds = std::max(1.0, tuning_.demand_share * count_keys(relation, ~columns));
  if (tuning_.factors && called_->relations.size() == 1 && static_cast<double>(statistics_.rows(seeds)) <= most_seeds &&
      can_factor(rules_of(relation), columns)) {
    factor(relation, columns, seeds);
  } else {
    frontend::Rule start{.position = called_->rules.back().position};
    start.head = {copy_of(relation, columns).magic, add_variables(start, schema_[seeds].columns)};
    start.body.atoms = {{seeds, start.head.terms}};
    program_.rules.push_back(std::move(start));
  }
  for (std::size_t next = program_.is_factored ? 1 : 0; next < program_.copies.size(); ++next) {
    const Copy copy = program_.copies[next];
    const Deferred& own = *deferred_.at(copy.original);
    for (frontend::Rule& rule : rules_of(copy.original)) {
      const bool is_recursive = &own != called_ || std::ranges::any_of(rule.body.atoms, [&](const Atom& atom) {
        return own.has(atom.relation);
      });
      const Atom guard{copy.magic, terms_in(rule.head, copy.columns)};
      rule.head.relation = copy.rows;
      if (!add_rule(std::move(rule), guard, copy.original, is_recursive)) return std::nullopt;
    }
  }
  return std::move(program_);
}

/// A copy that binds fewer columns serves too.
DemandRewriter::Copy DemandRewriter::copy_of(RelationId relation, ColumnSet columns) {
  for (const Copy& copy : program_.copies)
    if (copy.original == relation && (copy.columns & ~columns) == 0) return copy;
  const Signature original = schema_[relation];
  Signature magic{"demand for " + original.name, kinds_in(relation, columns)};
  const double most = tuning_.demand_share * count_keys(relation, columns);
  if (!deferred_.at(relation)->is_forced && most < 0x1p62) magic.size_limit = static_cast<u64>(most) + 1;
  return program_.copies.emplace_back(Copy{relation, columns, schema_.add(std::move(magic)),
                                           schema_.add({"demanded " + original.name, original.columns})});
}

/// The magic set keeps each value with the seed that it came from, so that an exit's row is an answer for that seed.
void DemandRewriter::factor(RelationId relation, ColumnSet columns, RelationId seeds) {
  const Signature original = schema_[relation];
  const std::vector<Kind> kinds = kinds_in(relation, columns);
  Signature pairs{"demand for " + original.name, kinds};
  pairs.columns.insert(pairs.columns.end(), kinds.begin(), kinds.end());
  const Copy copy{relation, columns, schema_.add(std::move(pairs)),
                  schema_.add({"demanded " + original.name, original.columns})};
  program_ = {.copies = {copy}, .is_factored = true};

  frontend::Rule start{.position = called_->rules.back().position};
  start.body.atoms = {{seeds, add_variables(start, kinds)}};
  start.head = {copy.magic, joined(start.body.atoms[0].terms, start.body.atoms[0].terms)};
  program_.rules.push_back(std::move(start));
  for (frontend::Rule& rule : rules_of(relation)) {
    const Linearity linearity = linearity_of(rule, columns);
    const auto call = std::ranges::find(rule.body.atoms, relation, &Atom::relation);
    const std::vector<Term> seed = add_variables(rule, kinds);
    Atom guard{copy.magic, joined(seed, terms_in(rule.head, columns))};
    rule.head.relation = copy.rows;
    if (linearity == Linearity::Exit) {
      auto next = seed.begin();
      for (std::size_t column = 0; column < rule.head.terms.size(); ++column)
        if ((columns & column_bit(column)) != 0) rule.head.terms[column] = *next++;
    } else {
      if (linearity == Linearity::Left) guard = {copy.rows, call->terms};
      if (linearity == Linearity::Right) rule.head = {copy.magic, joined(seed, terms_in(*call, columns))};
      *call = guard;
    }
    add_rule(std::move(rule), guard, relation, linearity != Linearity::Exit);
  }
}

/// Passes the guard's values to the rule's calls: those of its own component, and in a recursion, whose values come too
/// late for a call of its own, those of other forced ones. Returns false if one of the former gets none.
bool DemandRewriter::add_rule(frontend::Rule rule, const Atom& guard, RelationId original, bool is_recursive) {
  const Deferred* const own = deferred_.at(original).get();
  std::vector<Atom*> calls;
  for (Atom& atom : rule.body.atoms) {
    const auto callee = deferred_.find(atom.relation);
    if (callee != deferred_.end() &&
        (callee->second.get() == own || (is_recursive && callee->second->is_forced && !callee->second->rules.empty())))
      calls.push_back(&atom);
  }
  bool is_guarded = std::ranges::count(rule.body.atoms, guard) > 0;
  Prefix prefix(rule, {&rule.body}, [&](RelationId id) { return !deferred_.contains(id); }, false);
  prefix.join(guard);
  while (!calls.empty()) {
    const auto boundness = [&](const Atom* atom) { return std::popcount(prefix.bound_columns(*atom, false)); };
    if (std::ranges::none_of(calls, boundness) && prefix.extend()) continue;
    const auto best = std::ranges::max_element(calls, {}, boundness);
    Atom& call = **best;
    calls.erase(best);
    const ColumnSet bound = prefix.bound_columns(call);
    if (bound == 0 && own->has(call.relation)) return false;
    if (bound == 0) continue;
    const Copy copy = copy_of(call.relation, bound);
    Atom wanted{copy.magic, terms_in(call, copy.columns)};
    // Rows that follow from demanded ones with the same values need no guard.
    is_guarded |= own->has(call.relation) && wanted.terms == guard.terms;
    if (wanted != guard) program_.rules.push_back(prefix.rule_for(std::move(wanted)));
    call.relation = copy.rows;
    prefix.join(call);
  }
  if (!is_guarded) add_guard(rule, guard);
  program_.rules.push_back(std::move(rule));
  return true;
}

/// A functor or an aggregate must not meet a value that only the demand has, so the rule's atoms see to it first.
void DemandRewriter::add_guard(frontend::Rule& rule, Atom guard) {
  if (!rule.body.calls.empty() || !rule.body.aggregates.empty()) {
    frontend::Rule known{.body = {.atoms = {guard}}, .variables = rule.variables, .position = rule.position};
    Signature signature{"known " + schema_[guard.relation].name};
    for (const Term& term : guard.terms) {
      if (!term.is_variable() || std::ranges::count(known.head.terms, term) > 0) continue;
      const auto has_term = [&](const Atom& atom) { return std::ranges::count(atom.terms, term) > 0; };
      if (std::ranges::none_of(rule.body.atoms, has_term) && mentions_in(rule.body, term) > 0) continue;
      std::ranges::copy_if(rule.body.atoms, std::back_inserter(known.body.atoms), [&](const Atom& atom) {
        return has_term(atom) && std::ranges::count(known.body.atoms, atom) == 0;
      });
      known.head.terms.push_back(term);
      signature.columns.push_back(kind_of(rule, term));
    }
    known.head.relation = schema_.add(std::move(signature));
    guard = known.head;
    program_.rules.push_back(std::move(known));
  }
  rule.body.atoms.push_back(std::move(guard));
}

}  // namespace warplog::planner
