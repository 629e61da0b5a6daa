#include "planner/rewrite/update_rules.hpp"

#include <algorithm>
#include <utility>

#include "planner/rewrite/renumbering.hpp"
#include "planner/rewrite/simplify.hpp"

namespace warplog::planner {
namespace {

/// Each set of these can be the atoms and requests that read lost rows, and needs a rule.
constexpr std::size_t kMostReadersOfLosses = 4;

Stratum stratum_for(const Substitutes& substitutes) {
  Stratum stratum;
  for (const auto& [relation, substitute] : substitutes) stratum.relations.push_back(substitute);
  std::ranges::sort(stratum.relations);
  return stratum;
}

/// An atom that leaves only the bindings whose terms are in the relation. An equality would take 0 and -0 for the same,
/// so it binds no float that the body's atoms do not.
Atom among(RelationId relation, std::vector<Term> terms, const Rule& rule) {
  for (Term& term : terms) {
    const auto binds = [&](const Atom& other) { return std::ranges::count(other.terms, term) > 0; };
    if (term.is_variable() && rule.variables[term.variable()].kind == Kind::Float &&
        std::ranges::none_of(rule.body.atoms, binds))
      term = Term::wildcard();
  }
  return {relation, std::move(terms)};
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
  rule.is_one_shot = rule.keeps_indexes = true;
  rule.starts_at_first_atom = false;
  return rule;
}

/// Of the rule, with one more atom.
Rule one_shot(const Rule& rule, Atom atom) {
  Rule narrowed = one_shot(rule);
  narrowed.body.atoms.push_back(std::move(atom));
  return narrowed;
}

}  // namespace

std::optional<std::vector<Rule>> losing_variants(const Rule& rule, const Differences& differences) {
  // Such a negation may have held before, whatever it does now.
  Rule lenient = one_shot(rule);
  std::erase_if(lenient.body.negations, [&](const Atom& atom) { return differences.gained.contains(atom.relation); });
  std::vector<Rule> variants;
  for (const Atom& negation : rule.body.negations)
    if (const auto rows = differences.gained.find(negation.relation); rows != differences.gained.end())
      variants.push_back(one_shot(lenient, among(rows->second, negation.terms, rule)));

  const Substitutes& lost = differences.lost;
  const auto has_lost = [&](RelationId id) { return lost.contains(id); };
  const auto readers = static_cast<std::size_t>(std::ranges::count_if(rule.body.atoms, has_lost, &Atom::relation) +
                                                std::ranges::count_if(rule.requests, has_lost, &Request::memo));
  if (readers > kMostReadersOfLosses) return std::nullopt;
  for (u32 subset = 1; subset < 1U << readers; ++subset) {
    Rule& variant = variants.emplace_back(lenient);
    u32 bit = 0;
    const auto is_chosen = [&](RelationId id) { return has_lost(id) && (subset >> bit++ & 1) != 0; };
    for (Atom& atom : variant.body.atoms)
      if (is_chosen(atom.relation)) atom.relation = lost.at(atom.relation);
    for (Request& request : std::exchange(variant.requests, {})) {
      if (is_chosen(request.memo)) {
        variant.body.atoms.emplace_back(among(lost.at(request.memo), request.arguments, rule))
            .terms.push_back(Term::of_variable(request.result));
      } else {
        variant.requests.push_back(std::move(request));
      }
    }
  }
  return variants;
}

std::vector<Rule> gaining_variants(const Rule& rule, const Differences& differences) {
  const auto& [gained, lost] = differences;
  std::vector<Rule> variants;
  for (std::size_t at = 0; at < rule.body.atoms.size(); ++at)
    if (const auto rows = gained.find(rule.body.atoms[at].relation); rows != gained.end())
      variants.emplace_back(one_shot(rule)).body.atoms[at].relation = rows->second;
  for (const Atom& negation : rule.body.negations)
    if (const auto rows = lost.find(negation.relation); rows != lost.end())
      variants.push_back(one_shot(rule, among(rows->second, negation.terms, rule)));
  for (const Request& request : rule.requests)
    if (const auto rows = gained.find(request.memo); rows != gained.end())
      variants.push_back(one_shot(rule, among(rows->second, with(request.arguments, Term::wildcard()), rule)));
  return variants;
}

std::optional<Stratum> overdeletion_stratum(const Stratum& stratum, const Differences& differences,
                                            const Substitutes& overdeleted) {
  Stratum overdeletion = stratum_for(overdeleted);
  bool is_feasible = true;
  stratum.for_each_rule([&](const Rule& rule) {
    if (rule.head.relation == kError) return;
    const auto add = [&](Rule variant, std::vector<Rule>& rules) {
      variant.body.atoms.push_back(among(rule.head.relation, rule.head.terms, rule));
      variant.keeps_indexes = true;
      rules.push_back(redirected(std::move(variant), overdeleted));
    };
    for (std::size_t at = 0; at < rule.body.atoms.size(); ++at) {
      if (!stratum.derives(rule.body.atoms[at].relation)) continue;
      Rule spreading = rule;
      spreading.body.atoms[at].relation = overdeleted.at(rule.body.atoms[at].relation);
      add(std::move(spreading), overdeletion.loop_rules);
    }
    std::optional<std::vector<Rule>> seeds = losing_variants(rule, differences);
    is_feasible = is_feasible && seeds;
    if (seeds)
      for (Rule& seed : *seeds) add(std::move(seed), overdeletion.seed_rules);
  });
  return is_feasible ? std::optional(std::move(overdeletion)) : std::nullopt;
}

Stratum arriving_stratum(const Stratum& stratum, const Differences& differences, const Substitutes& overdeleted,
                         const std::function<bool(const Rule&)>& is_new, const Substitutes& arriving) {
  Stratum arrivals = stratum_for(arriving);
  const auto add = [&](Rule rule) { arrivals.seed_rules.push_back(redirected(std::move(rule), arriving)); };
  stratum.for_each_rule([&](const Rule& written) {
    const Rule rule = without_overdeleted_rows(written, overdeleted);
    if (is_new(rule)) return add(rule);
    for (Rule& variant : gaining_variants(rule, differences)) {
      if (rule.head.relation != kError) variant.body.negations.push_back(rule.head);
      add(std::move(variant));
    }
    if (const auto rows = overdeleted.find(rule.head.relation); rows != overdeleted.end())
      add(one_shot(rule, among(rows->second, rule.head.terms, rule)));
  });
  return arrivals;
}

Stratum resuming_stratum(const Stratum& stratum, const Substitutes& arriving, const Schema& schema) {
  Stratum resuming = stratum;
  resuming.seed_rules.clear();
  resuming.is_resumed = true;
  for (const auto& [relation, rows] : arriving)
    resuming.seed_rules.push_back(simplify(copy_rule(schema, rows, relation, stratum.seed_rules.front().position)));
  return resuming;
}

Stratum difference_stratum(RelationId from, std::optional<RelationId> without, RelationId to, const Schema& schema) {
  Rule rule = copy_rule(schema, from, to, {});
  if (without) rule.body.negations.push_back({*without, rule.head.terms});
  return {.relations = {to}, .seed_rules = {simplify(std::move(rule))}};
}

}  // namespace warplog::planner
