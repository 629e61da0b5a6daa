#include "planner/rewrite/aggregate_updates.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "planner/demand/binding_passing.hpp"
#include "planner/rewrite/division_guards.hpp"

namespace warplog::planner {
namespace {

using frontend::Aggregate;
using frontend::Aggregator;

/// Each of these atoms triples the terms of a total's difference.
constexpr std::size_t kMostLinearAtoms = 2;

/// A request that no rule makes any more must not end the run.
bool may_raise(const frontend::Body& body) {
  return std::ranges::any_of(body.computations, may_fail) ||
         std::ranges::count(body.calls, frontend::Function::FromString, &frontend::Call::function) > 0 ||
         std::ranges::any_of(body.aggregates, may_raise, &Aggregate::body);
}

bool reads_change(const frontend::Body& body, const Differences& differences) {
  bool reads = false;
  for_each_read(body, [&](RelationId id) { reads |= differences.has(id); });
  return reads;
}

Term add_aggregate(Rule& rule, Aggregate aggregate) {
  const Term result = add_variable(rule, aggregate.kind);
  aggregate.result = result.variable();
  rule.body.aggregates.push_back(std::move(aggregate));
  return result;
}

}  // namespace

AggregateUpdate::AggregateUpdate(RelationId memo, const Schema& schema, const Differences& differences)
    : memo_(memo),
      written_(*schema[memo].aggregate),
      aggregate_(written_.body.aggregates.front()),
      differences_(differences) {
  for (const VariableId variable : aggregate_.outer) request_.push_back(Term::of_variable(variable));
}

Rule AggregateUpdate::bindings(bool has_body) const {
  Rule rule{{.head = {0, request_}, .variables = written_.variables, .position = written_.position}};
  rule.keeps_indexes = true;
  if (!has_body) return rule;
  rule.body = aggregate_.body;
  rule.body.atoms.push_back({memo_, request_});
  return rule;
}

bool AggregateUpdate::is_needed() const { return reads_change(aggregate_.body, differences_); }

std::optional<std::vector<Rule>> AggregateUpdate::touched_rules() const {
  const auto has_changed = [&](const Aggregate& inner) { return reads_change(inner.body, differences_); };
  if (may_raise(aggregate_.body) || std::ranges::any_of(aggregate_.body.aggregates, has_changed)) return std::nullopt;
  std::optional<std::vector<Rule>> rules = losing_variants(bindings(), differences_);
  if (rules) std::ranges::move(gaining_variants(bindings(), differences_), std::back_inserter(*rules));
  return rules;
}

Rule AggregateUpdate::old_answers_rule(RelationId touched, Request request) const {
  Rule rule = blank();
  rule.body.atoms.push_back({touched, request_});
  request.arguments = request_;
  request.result = rule.head.terms.emplace_back(add_variable(rule, aggregate_.kind)).variable();
  rule.requests.push_back(std::move(request));
  return rule;
}

bool AggregateUpdate::has_candidates() const {
  return (aggregate_.op == Aggregator::Min || aggregate_.op == Aggregator::Max) && is_integer(aggregate_.kind);
}

std::vector<Rule> AggregateUpdate::candidate_rules(RelationId old_answers) const {
  Rule gaining = bindings();
  gaining.head.terms.push_back(aggregate_.value);
  std::vector<Rule> rules = gaining_variants(gaining, differences_);
  Rule& old = rules.emplace_back(blank());
  old.head.terms.push_back(add_variable(old, aggregate_.kind));
  old.body.atoms.push_back({old_answers, old.head.terms});
  return rules;
}

std::vector<Rule> AggregateUpdate::dethroned_rules(RelationId old_answers) const {
  Rule rule = bindings();
  rule.body.atoms.back() = {old_answers, with(request_, aggregate_.value)};
  return losing_variants(rule, differences_).value();
}

std::vector<Rule> AggregateUpdate::extreme_rules(RelationId touched, RelationId candidates,
                                                 RelationId dethroned) const {
  Rule best = blank();
  best.body = {.atoms = {{touched, request_}}, .negations = {{dethroned, request_}}};
  const Term value = add_variable(best, aggregate_.kind);
  best.head.terms.push_back(add_aggregate(best, {.op = aggregate_.op,
                                                 .kind = aggregate_.kind,
                                                 .value = value,
                                                 .outer = aggregate_.outer,
                                                 .locals = {value.variable()},
                                                 .body = {.atoms = {{candidates, with(request_, value)}}}}));
  return {std::move(best), afresh(dethroned)};
}

Rule AggregateUpdate::afresh(RelationId requests) const {
  Rule rule = blank();
  rule.body.atoms.push_back({requests, request_});
  rule.head.terms.push_back(add_aggregate(rule, aggregate_));
  return rule;
}

/// The changed atoms, if the aggregate is a sum over their rows: each binding must tell its row of each.
std::optional<std::vector<std::size_t>> AggregateUpdate::linear_atoms() const {
  const bool adds_integers =
      aggregate_.op == Aggregator::Count || (aggregate_.op == Aggregator::Sum && is_integer(aggregate_.kind));
  if (!adds_integers || reads_change({.negations = aggregate_.body.negations}, differences_)) return std::nullopt;
  const auto is_told = [&](const Term& term) {
    return term.is_constant() || (term.is_variable() && (std::ranges::count(aggregate_.locals, term.variable()) > 0 ||
                                                         std::ranges::count(aggregate_.outer, term.variable()) > 0));
  };
  std::vector<std::size_t> changed;
  for (std::size_t at = 0; at < aggregate_.body.atoms.size(); ++at) {
    const Atom& atom = aggregate_.body.atoms[at];
    if (!differences_.has(atom.relation)) continue;
    if (!std::ranges::all_of(atom.terms, is_told) || changed.size() == kMostLinearAtoms) return std::nullopt;
    changed.push_back(at);
  }
  return changed;
}

Rule AggregateUpdate::new_answers_rule(RelationId touched, RelationId old_answers) const {
  const std::optional<std::vector<std::size_t>> changed = linear_atoms();
  if (!changed) return afresh(touched);
  // A relation was what it is, less the gained rows, plus the lost. Multiplied out, the old total is the new one and
  // these terms.
  std::vector<std::pair<Aggregate, bool>> terms{{aggregate_, false}};
  for (const std::size_t at : *changed)
    for (const auto& [term, is_negative] : std::vector(terms))
      for (const Substitutes* rows : {&differences_.gained, &differences_.lost}) {
        const auto found = rows->find(aggregate_.body.atoms[at].relation);
        if (found == rows->end()) continue;
        terms.emplace_back(term, is_negative != (rows == &differences_.gained)).first.body.atoms[at].relation =
            found->second;
      }

  Rule rule = blank();
  Term total = add_variable(rule, aggregate_.kind);
  rule.body.atoms.push_back({old_answers, with(request_, total)});
  for (const auto& [term, is_negative] : std::span(terms).subspan(1)) {
    const std::vector operands{total, add_aggregate(rule, term)};
    total = add_variable(rule, aggregate_.kind);
    rule.body.computations.push_back({is_negative ? frontend::Operator::Add : frontend::Operator::Subtract,
                                      aggregate_.kind, total.variable(), operands});
  }
  rule.head.terms.push_back(total);
  return rule;
}

}  // namespace warplog::planner
