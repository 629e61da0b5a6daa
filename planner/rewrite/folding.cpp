#include "planner/rewrite/folding.hpp"

#include <algorithm>

#include "planner/bindings.hpp"

namespace warplog::planner {
namespace {

using frontend::Aggregator;
using relational::Reply;

/// Whether no two matches of the body give the same head.
bool has_distinct_bindings(const Rule& rule) {
  Bindings asked(rule);
  asked.bind(rule.body.atoms.front().terms);
  Bindings told = asked;
  told.bind(rule.head.terms);
  told.finish([](const auto& /*condition*/) {});
  const auto matches_once = [&](const Atom& atom) {
    return asked.cover(atom.terms) || std::ranges::all_of(atom.terms, [&](const Term& term) { return told.has(term); });
  };
  // A sequence of floats may repeat a value.
  return std::ranges::all_of(rule.body.atoms, matches_once) &&
         std::ranges::count(rule.body.sequences, Kind::Float, &Sequence::kind) == 0;
}

}  // namespace

std::optional<Rule> folding_rule(const Aggregation& aggregation, RelationId memo) {
  const std::vector<Rule>& rules = aggregation.stratum.seed_rules;
  // Without arguments there is one request, and the body is better off scanning than being looked up.
  if (rules.size() != 1 || !rules.front().requests.empty() || !rules.front().starts_at_first_atom) return std::nullopt;
  // A fold keeps the key of an extreme, and a symbol's key does not tell the symbol.
  if (aggregation.kind == Kind::Symbol) return std::nullopt;
  Rule rule = rules.front();
  if (aggregation.op == Aggregator::Min || aggregation.op == Aggregator::Max) {
    rule.folds = aggregation.op == Aggregator::Min ? Reply::Least : Reply::Greatest;
  } else {
    const bool adds_integers =
        aggregation.op == Aggregator::Count || (aggregation.op == Aggregator::Sum && aggregation.kind != Kind::Float);
    if (!adds_integers || !has_distinct_bindings(rule)) return std::nullopt;
    rule.folds = Reply::Total;
  }
  const Term value = aggregation.op == Aggregator::Count ? Term::of_constant(Kind::Number, 1) : rule.head.terms.back();
  rule.head = {memo, {rule.head.terms.front(), value}};
  rule.body.atoms.front().relation = memo;
  rule.body.atoms.front().terms.pop_back();
  return rule;
}

}  // namespace warplog::planner
