#include "planner/rewrite/update_rules.hpp"

#include <algorithm>
#include <utility>

#include "planner/rewrite/renumbering.hpp"
#include "planner/rewrite/simplify.hpp"

namespace warplog::planner {
namespace {

/// Each set of these can be the atoms that read lost rows, and needs a rule.
constexpr std::size_t kMostAtomsWithLosses = 4;

Stratum stratum_for(const Substitutes& substitutes) {
  Stratum stratum;
  for (const auto& [relation, substitute] : substitutes) stratum.relations.push_back(substitute);
  std::ranges::sort(stratum.relations);
  return stratum;
}

/// An atom that leaves only the bindings whose head is in the relation. An equality would take 0 and -0 for the same,
/// so it binds no float that the body's atoms do not.
Atom among(RelationId relation, const Rule& rule) {
  Atom atom{relation, rule.head.terms};
  for (Term& term : atom.terms) {
    const auto binds = [&](const Atom& other) { return std::ranges::count(other.terms, term) > 0; };
    if (term.is_variable() && rule.variables[term.variable()].kind == Kind::Float &&
        std::ranges::none_of(rule.body.atoms, binds))
      term = Term::wildcard();
  }
  return atom;
}

Rule redirected(Rule rule, const Substitutes& heads) {
  if (rule.head.relation != kError) rule.head.relation = heads.at(rule.head.relation);
  return simplify(std::move(rule));
}

Rule without_overdeleted_rows(Rule rule, const Substitutes& overdeleted) {
  for (Atom& atom : rule.body.atoms) {
    if (!overdeleted.contains(atom.relation)) continue;
    for (Term& term : atom.terms)
      if (term.is_wildcard()) term = add_variable(rule, Kind::Number);
    rule.body.negations.push_back({overdeleted.at(atom.relation), atom.terms});
  }
  return rule;
}

Rule one_shot(Rule rule) {
  rule.is_one_shot = true;
  return rule;
}

}  // namespace

std::optional<Stratum> overdeletion_stratum(const Stratum& stratum, const Substitutes& lost,
                                            const Substitutes& overdeleted) {
  Stratum overdeletion = stratum_for(overdeleted);
  bool is_feasible = true;
  stratum.for_each_rule([&](Rule rule) {
    if (rule.head.relation == kError) return;
    const std::size_t atoms = rule.body.atoms.size();
    rule.body.atoms.push_back(among(rule.head.relation, rule));

    std::vector<std::size_t> losing;
    for (std::size_t at = 0; at < atoms; ++at) {
      const RelationId relation = rule.body.atoms[at].relation;
      if (lost.contains(relation)) losing.push_back(at);
      if (!stratum.derives(relation)) continue;
      Rule spreading = rule;
      spreading.body.atoms[at].relation = overdeleted.at(relation);
      overdeletion.loop_rules.push_back(redirected(std::move(spreading), overdeleted));
    }

    is_feasible = is_feasible && losing.size() <= kMostAtomsWithLosses;
    for (u32 subset = 1; is_feasible && subset < 1U << losing.size(); ++subset) {
      Rule seed = one_shot(rule);
      for (std::size_t bit = 0; bit < losing.size(); ++bit)
        if (RelationId& relation = seed.body.atoms[losing[bit]].relation; (subset >> bit & 1) != 0)
          relation = lost.at(relation);
      overdeletion.seed_rules.push_back(redirected(std::move(seed), overdeleted));
    }
  });
  return is_feasible ? std::optional(std::move(overdeletion)) : std::nullopt;
}

Stratum arriving_stratum(const Stratum& stratum, const Substitutes& gained, const Substitutes& overdeleted,
                         const std::function<bool(const Rule&)>& is_new, const Substitutes& arriving) {
  Stratum arrivals = stratum_for(arriving);
  const auto add = [&](Rule rule) { arrivals.seed_rules.push_back(redirected(std::move(rule), arriving)); };
  stratum.for_each_rule([&](const Rule& written) {
    const Rule rule = without_overdeleted_rows(written, overdeleted);
    if (is_new(rule)) return add(rule);
    for (std::size_t at = 0; at < rule.body.atoms.size(); ++at) {
      const auto rows = gained.find(rule.body.atoms[at].relation);
      if (rows == gained.end()) continue;
      Rule variant = one_shot(rule);
      variant.body.atoms[at].relation = rows->second;
      if (rule.head.relation != kError) variant.body.negations.push_back(rule.head);
      add(std::move(variant));
    }
    if (const auto rows = overdeleted.find(rule.head.relation); rows != overdeleted.end()) {
      Rule again = one_shot(rule);
      again.body.atoms.push_back(among(rows->second, rule));
      add(std::move(again));
    }
  });
  return arrivals;
}

Stratum resuming_stratum(const Stratum& stratum, const Substitutes& arriving, const Schema& schema) {
  Stratum resuming = stratum;
  resuming.seed_rules.clear();
  for (const auto& [relation, rows] : arriving)
    resuming.seed_rules.push_back(simplify(copy_rule(schema, rows, relation, stratum.seed_rules.front().position)));
  return resuming;
}

Stratum difference_stratum(RelationId from, RelationId without, RelationId to, const Schema& schema) {
  Rule rule = copy_rule(schema, from, to, {});
  rule.body.negations.push_back({without, rule.head.terms});
  return {.relations = {to}, .seed_rules = {simplify(std::move(rule))}};
}

}  // namespace warplog::planner
