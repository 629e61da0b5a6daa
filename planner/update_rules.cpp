#include "planner/update_rules.hpp"

#include <algorithm>
#include <utility>

#include "planner/renumbering.hpp"
#include "planner/simplify.hpp"

namespace warplog::planner {
namespace {

/// Each set of these can be the atoms that read lost rows, and needs a rule.
constexpr std::size_t kMostAtomsWithLosses = 4;

template <class Visit>
void for_each_rule(const Stratum& stratum, Visit visit) {
  for (const auto* rules : {&stratum.seed_rules, &stratum.loop_rules, &stratum.judging_rules})
    std::ranges::for_each(*rules, visit);
}

void add_needs(const Stratum& stratum, const Schedule& schedule, std::set<RelationId>& joined, Needs& needs) {
  for_each_rule(stratum, [&](const Rule& rule) {
    for (const Atom& atom : rule.body.atoms)
      if (!stratum.derives(atom.relation)) joined.insert(atom.relation);
    for (const Atom& negation : rule.body.negations) needs.judged.insert(negation.relation);
    if (std::ranges::count(rule.body.computations, frontend::Operator::Iteration, &Computation::op) > 0)
      needs.is_monotone = false;
    for (const Request& request : rule.requests) {
      const Responder& responder = schedule.responders.at(request.memo);
      needs.counts = needs.counts || std::holds_alternative<Numbering>(responder);
      if (const auto* aggregation = std::get_if<Aggregation>(&responder))
        add_needs(aggregation->stratum, schedule, needs.judged, needs);
    }
  });
}

Stratum stratum_for(const StandIns& stand_ins) {
  Stratum stratum;
  for (const auto& [relation, stand_in] : stand_ins) stratum.relations.push_back(stand_in);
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

Rule redirected(Rule rule, const StandIns& heads) {
  if (rule.head.relation != kError) rule.head.relation = heads.at(rule.head.relation);
  return simplify(std::move(rule));
}

Rule without_doubted_rows(Rule rule, const StandIns& doubted) {
  for (Atom& atom : rule.body.atoms) {
    if (!doubted.contains(atom.relation)) continue;
    for (Term& term : atom.terms)
      if (term.is_wildcard()) term = add_variable(rule, Kind::Number);
    rule.body.negations.push_back({doubted.at(atom.relation), atom.terms});
  }
  return rule;
}

Rule passing(Rule rule) {
  rule.is_passing = true;
  return rule;
}

}  // namespace

Needs needs_of(const Stratum& stratum, const Schedule& schedule) {
  const auto is_limited = [&](RelationId id) { return schedule.relations[id].size_limit.has_value(); };
  Needs needs{.is_monotone = stratum.judging_rules.empty() && std::ranges::none_of(stratum.relations, is_limited)};
  add_needs(stratum, schedule, needs.joined, needs);
  return needs;
}

std::optional<Stratum> doubting_stratum(const Stratum& stratum, const StandIns& lost, const StandIns& doubted) {
  Stratum doubting = stratum_for(doubted);
  bool is_feasible = true;
  for_each_rule(stratum, [&](Rule rule) {
    if (rule.head.relation == kError) return;
    const std::size_t atoms = rule.body.atoms.size();
    rule.body.atoms.push_back(among(rule.head.relation, rule));

    std::vector<std::size_t> losing;
    for (std::size_t at = 0; at < atoms; ++at) {
      const RelationId relation = rule.body.atoms[at].relation;
      if (lost.contains(relation)) losing.push_back(at);
      if (!stratum.derives(relation)) continue;
      Rule spreading = rule;
      spreading.body.atoms[at].relation = doubted.at(relation);
      doubting.loop_rules.push_back(redirected(std::move(spreading), doubted));
    }

    is_feasible = is_feasible && losing.size() <= kMostAtomsWithLosses;
    for (u32 subset = 1; is_feasible && subset < 1U << losing.size(); ++subset) {
      Rule seed = passing(rule);
      for (std::size_t bit = 0; bit < losing.size(); ++bit)
        if (RelationId& relation = seed.body.atoms[losing[bit]].relation; (subset >> bit & 1) != 0)
          relation = lost.at(relation);
      doubting.seed_rules.push_back(redirected(std::move(seed), doubted));
    }
  });
  return is_feasible ? std::optional(std::move(doubting)) : std::nullopt;
}

Stratum arriving_stratum(const Stratum& stratum, const StandIns& gained, const StandIns& doubted,
                         const std::function<bool(const Rule&)>& is_new, const StandIns& arriving) {
  Stratum arrivals = stratum_for(arriving);
  const auto add = [&](Rule rule) { arrivals.seed_rules.push_back(redirected(std::move(rule), arriving)); };
  for_each_rule(stratum, [&](const Rule& written) {
    const Rule rule = without_doubted_rows(written, doubted);
    if (is_new(rule)) return add(rule);
    for (std::size_t at = 0; at < rule.body.atoms.size(); ++at) {
      const auto rows = gained.find(rule.body.atoms[at].relation);
      if (rows == gained.end()) continue;
      Rule variant = passing(rule);
      variant.body.atoms[at].relation = rows->second;
      if (rule.head.relation != kError) variant.body.negations.push_back(rule.head);
      add(std::move(variant));
    }
    if (const auto rows = doubted.find(rule.head.relation); rows != doubted.end()) {
      Rule again = passing(rule);
      again.body.atoms.push_back(among(rows->second, rule));
      add(std::move(again));
    }
  });
  return arrivals;
}

Stratum resuming_stratum(const Stratum& stratum, const StandIns& arriving, const Schedule& schedule) {
  Stratum resuming = stratum;
  resuming.seed_rules.clear();
  for (const auto& [relation, rows] : arriving)
    resuming.seed_rules.push_back(simplify(copy_rule(schedule, rows, relation, stratum.seed_rules.front().position)));
  return resuming;
}

Stratum difference_stratum(RelationId from, RelationId without, RelationId to, const Schedule& schedule) {
  Rule rule = copy_rule(schedule, from, to, {});
  rule.body.negations.push_back({without, rule.head.terms});
  return {.relations = {to}, .seed_rules = {simplify(std::move(rule))}};
}

}  // namespace warplog::planner
