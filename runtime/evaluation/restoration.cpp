#include "runtime/evaluation/restoration.hpp"

#include <algorithm>
#include <utility>

#include "planner/dependencies.hpp"
#include "runtime/evaluation/results.hpp"

namespace warplog::runtime {
namespace {

using planner::Rule;
using planner::Stratum;

/// The stratum's other relations, which are copies of those, with their rules.
Stratum without(const Stratum& stratum, const std::set<RelationId>& restored) {
  Stratum rest;
  std::ranges::set_difference(stratum.relations, restored, std::back_inserter(rest.relations));
  if (rest.relations.size() == stratum.relations.size()) return stratum;
  stratum.for_each_rule([&](Rule rule) {
    if (!rest.derives(rule.head.relation)) return;
    rule.is_copy = false;
    const bool is_recursive =
        std::ranges::any_of(rule.body.atoms, [&](const auto& atom) { return rest.derives(atom.relation); });
    (rule.subsumes ? rest.deletion_rules : is_recursive ? rest.loop_rules : rest.seed_rules).push_back(std::move(rule));
  });
  return rest;
}

}  // namespace

RelationId Restoration::begin(RelationId relation, bool is_links, Seconds cost) {
  const auto classes = schedule_.schema.classes.find(relation);
  const RelationId id =
      is_links && classes != schedule_.schema.classes.end() ? classes->second.links : schedule_.schema.stored(relation);
  restored_.insert(id);
  catalog_.settle(id, cost);
  return id;
}

void Restoration::create(RelationId id, std::vector<Range> ranges, u64 rows) {
  const std::optional<Seconds> cost = catalog_.cost_if_settled(id);
  catalog_.create(id, std::move(ranges), rows, Derivations::Distinct, false);
  catalog_.finish(id);
  catalog_.drop_lookups(id);
  catalog_.settle(id, cost);
}

void Restoration::append(RelationId id, std::span<const Value> values, u64 count) {
  catalog_.derived(id).append(values, count);
}

void Restoration::note_round(RelationId id, RoundMark mark) {
  catalog_.derived(id).note_round(mark);
  catalog_.next_round = std::max(catalog_.next_round, mark.round + 1);
}

void Restoration::set_history(RelationId id, const std::function<void(FactList&)>& fill) {
  auto rows = std::make_unique<FactList>(catalog_.storage(), schedule_.schema[id].columns.size());
  fill(*rows);
  catalog_.derived(id).set_history(std::move(rows));
}

/// The user's functors can only be supplied later. What needs them is left to the next run that has work to do.
bool Restoration::can_derive(const Stratum& stratum) const {
  const planner::Dependencies needs = planner::dependencies_of(stratum, schedule_.schema);
  const auto is_ready = [&](RelationId id) {
    const planner::Signature& signature = schedule_.schema[id];
    if (const auto* calls = std::get_if<planner::Calls>(signature.responder.get()))
      return std::ranges::none_of(*calls,
                                  [](const auto& one) { return one.call.function == frontend::Function::User; });
    if (const auto* aggregation = std::get_if<planner::Aggregation>(signature.responder.get()))
      return aggregation->op != frontend::Aggregator::User;
    return !schedule_.deferred.contains(id) && !skipped_.contains(id);
  };
  return std::ranges::all_of(needs.all(), is_ready);
}

bool Restoration::complete(Executor& executor) {
  for (const Stratum& stratum : schedule_.strata) {
    const auto is_restored = [&](RelationId id) { return restored_.contains(schedule_.schema.stored(id)); };
    if (!std::ranges::all_of(stratum.declared, is_restored)) return false;
    const Stratum rest = without(stratum, restored_);
    if (rest.relations.empty()) continue;
    if (!can_derive(rest)) {
      skipped_.insert(rest.relations.begin(), rest.relations.end());
      continue;
    }
    StratumReport report;
    if (!executor.derive(rest, report)) return false;
    for (const RelationId id : rest.relations) catalog_.settle(id, report.time);
    if (stratum.declared.empty()) settle_memos(catalog_, rest);
  }
  return true;
}

}  // namespace warplog::runtime
