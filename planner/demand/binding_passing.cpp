#include "planner/demand/binding_passing.hpp"

#include <algorithm>
#include <utility>

#include "planner/rewrite/division_guards.hpp"
#include "planner/rewrite/sequences.hpp"

namespace warplog::planner {
namespace {

using frontend::Body;
using frontend::Function;
using frontend::Operator;

/// The whole rule may use a longer one only as bounds.
constexpr u64 kLongestRange = 4096;

void list_sites(Body& body, std::vector<const Body*> scopes, std::vector<Site>& sites) {
  scopes.push_back(&body);
  for (Atom& atom : body.atoms) sites.push_back({&atom, scopes, scopes.size() == 1});
  for (Atom& atom : body.negations) sites.push_back({&atom, scopes});
  for (frontend::Aggregate& aggregate : body.aggregates) list_sites(aggregate.body, scopes, sites);
}

template <class Literal>
bool add_once(std::vector<Literal>& literals, const Literal& literal) {
  if (std::ranges::count(literals, literal) > 0) return false;
  literals.push_back(literal);
  return true;
}

}  // namespace

std::vector<Site> sites_of(frontend::Rule& rule) {
  std::vector<Site> sites;
  list_sites(rule.body, {}, sites);
  return sites;
}

void for_each_read(const Body& body, const std::function<void(RelationId)>& visit) {
  for (const auto* atoms : {&body.atoms, &body.negations})
    for (const Atom& atom : *atoms) visit(atom.relation);
  for (const frontend::Aggregate& aggregate : body.aggregates) for_each_read(aggregate.body, visit);
}

std::vector<Term> terms_in(const Atom& atom, ColumnSet columns) {
  std::vector<Term> terms;
  for (std::size_t column = 0; column < atom.terms.size(); ++column)
    if ((columns & column_bit(column)) != 0) terms.push_back(atom.terms[column]);
  return terms;
}

bool can_fail(const Body& body) {
  return !body.calls.empty() || !body.aggregates.empty() || !body.sequences.empty() ||
         std::ranges::any_of(body.computations, may_fail);
}

bool has_constant(const Atom& atom) { return std::ranges::any_of(atom.terms, &Term::is_constant); }

Prefix::Prefix(const frontend::Rule& rule, std::vector<const Body*> scopes, Readable readable, bool computes)
    : rule_(&rule),
      scopes_(std::move(scopes)),
      readable_(std::move(readable)),
      computes_(computes),
      bound_(rule.variables.size()) {
  bind({});
}

bool Prefix::has(const Term& term) const { return term.is_variable() ? bound_[term.variable()] : term.is_constant(); }

bool Prefix::covers(const std::vector<Term>& terms) const {
  return std::ranges::all_of(terms, [&](const Term& term) { return term.is_wildcard() || has(term); });
}

void Prefix::bind(const std::vector<Term>& terms) {
  for (const Term& term : terms)
    if (term.is_variable()) bound_[term.variable()] = true;
  while (std::ranges::any_of(scopes_, [&](const Body* scope) { return take_definitions(*scope); })) {
  }
}

bool Prefix::take_definitions(const Body& scope) {
  bool has_taken = false;
  const auto take = [&](auto& literals, const auto& literal, const std::vector<Term>& results) {
    if (!add_once(literals, literal)) return;
    has_taken = true;
    for (const Term& term : results)
      if (term.is_variable()) bound_[term.variable()] = true;
  };
  for (const Comparison& equality : scope.comparisons)
    if (equality.op == frontend::Comparator::Equal && equality.kind != Kind::Float &&
        (has(equality.left) || has(equality.right)))
      take(body_.comparisons, equality, terms_of(equality));
  for (const frontend::Construction& record : scope.constructions)
    if (has(record.record) ||
        (computes_ && std::ranges::all_of(record.fields, [&](const Term& field) { return has(field); })))
      take(body_.constructions, record, with(record.fields, record.record));
  if (!computes_) return has_taken;
  for (const Computation& computation : scope.computations)
    if (!may_fail(computation) && computation.op != Operator::Iteration && covers(computation.arguments))
      take(body_.computations, computation, terms_of(computation));
  for (const frontend::Call& call : scope.calls)
    if ((call.function == Function::Cat || call.function == Function::ToString) && covers(call.arguments))
      take(body_.calls, call, terms_of(call));
  for (const Sequence& sequence : scope.sequences)
    if (std::ranges::all_of(sequence.arguments, &Term::is_constant) &&
        constant_length({*rule_}, sequence).value_or(~u64{0}) <= kLongestRange)
      take(body_.sequences, sequence, terms_of(sequence));
  for (const frontend::Aggregate& aggregate : scope.aggregates) {
    bool is_readable = aggregate.op != frontend::Aggregator::User && aggregate.outer.empty() &&
                       !can_fail(aggregate.body) && std::ranges::count(scopes_, &aggregate.body) == 0;
    for_each_read(aggregate.body, [&](RelationId id) { is_readable = is_readable && readable_(id); });
    if (is_readable) take(body_.aggregates, aggregate, {Term::of_variable(aggregate.result)});
  }
  return has_taken;
}

void Prefix::join(const Atom& atom) {
  body_.atoms.push_back(atom);
  bind(atom.terms);
}

std::vector<const Atom*> Prefix::open_atoms() const {
  std::vector<const Atom*> atoms;
  for (const Body* scope : scopes_)
    for (const Atom& atom : scope->atoms)
      if (&atom != excluded_ && readable_(atom.relation) && std::ranges::count(body_.atoms, atom) == 0)
        atoms.push_back(&atom);
  return atoms;
}

bool Prefix::extend() {
  for (const Atom* atom : open_atoms()) {
    if (bound_columns(*atom, false) == 0) continue;
    join(*atom);
    return true;
  }
  return false;
}

ColumnSet Prefix::bound_columns(const Atom& atom, bool with_constants) const {
  ColumnSet columns = 0;
  for (std::size_t column = 0; column < atom.terms.size(); ++column) {
    const Term& term = atom.terms[column];
    if (has(term) && kind_of(*rule_, term) != Kind::Float && (with_constants || term.is_variable()))
      columns |= column_bit(column);
  }
  return columns;
}

frontend::Rule Prefix::rule_for(Atom head) const {
  // An aggregate that would only serve a test may cost as much as the call saves.
  for (const frontend::Aggregate& aggregate : body_.aggregates) {
    const Term result = Term::of_variable(aggregate.result);
    if (mentions_in(body_, result) > 1 || std::ranges::count(head.terms, result) > 0) continue;
    Prefix without = *this;
    std::erase(without.body_.aggregates, aggregate);
    without.bound_[aggregate.result] = false;
    return without.rule_for(std::move(head));
  }
  frontend::Rule rule{std::move(head), body_, rule_->variables, rule_->position};
  for (const Atom* atom : open_atoms())
    if (covers(atom->terms)) rule.body.atoms.push_back(*atom);
  for (const Body* scope : scopes_) {
    for (const Atom& negation : scope->negations)
      if (readable_(negation.relation) && covers(negation.terms)) rule.body.negations.push_back(negation);
    // An equality of floats may be what defines a variable, with other bits than those that it has here.
    for (const Comparison& comparison : scope->comparisons)
      if (comparison.kind != Kind::Float && covers(terms_of(comparison))) add_once(rule.body.comparisons, comparison);
  }
  return rule;
}

}  // namespace warplog::planner
