#include "cluster/calls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cluster/spread_stratum.hpp"

namespace warplog::cluster {
namespace {

using planner::Rule;
using planner::Stratum;

std::vector<planner::Atom*> atoms_of(std::vector<Rule>& rules) {
  std::vector<planner::Atom*> atoms;
  for (Rule& rule : rules)
    for (const planner::Site& site : planner::sites_of(rule)) atoms.push_back(site.atom);
  return atoms;
}

}  // namespace

bool Calls::is_pending(RelationId id) const {
  const auto deferred = run_.schedule.deferred.find(id);
  return deferred != run_.schedule.deferred.end() && !whole_.contains(deferred->second.get());
}

std::optional<Stratum> Calls::answer(const Stratum& stratum, runtime::StratumReport& report,
                                     std::vector<RelationId>& temporaries) {
  for (const RelationId id : planner::direct_dependencies_of(stratum, context_.catalog.schema()).all())
    if (is_pending(id) && !derive_whole(id, report)) return std::nullopt;
  std::vector<Rule> rules;
  for (const frontend::Rule& rule : stratum.calling_rules) rules.push_back({rule});
  const auto is_call = [&](const planner::Atom* atom) { return is_pending(atom->relation); };
  while (std::ranges::any_of(atoms_of(rules), is_call)) {
    const std::optional<RelationId> wanted = answer_on_first(stratum, rules, temporaries);
    if (!context_.executor.ok() || (wanted && !derive_whole(*wanted, report))) return std::nullopt;
    if (wanted) continue;
    if (context_.executor.options.describe_plans) report.plan += "  demand: its calls are answered on rank 0\n";
    break;
  }

  Stratum lowered = stratum;
  lowered.calling_rules.clear();
  lowered.footprint.clear();
  for (const Stratum& helper : context_.scratch.lower(std::move(rules), lowered, context_.settings.tuning)) {
    temporaries.insert(temporaries.end(), helper.relations.begin(), helper.relations.end());
    if (!derive_part(helper, report)) return std::nullopt;
  }
  std::ranges::copy_if(lowered.relations, std::back_inserter(temporaries),
                       [&](RelationId id) { return !stratum.derives(id); });
  return lowered;
}

bool Calls::derive_part(const Stratum& stratum, runtime::StratumReport& report) {
  runtime::StratumReport own;
  const bool has_converged = derive_(stratum, own);
  report.plan += own.plan;
  report.launches += own.launches;
  return has_converged;
}

bool Calls::derive_whole(RelationId id, runtime::StratumReport& report) {
  const planner::Deferred& deferred = *run_.schedule.deferred.at(id);
  whole_.insert(&deferred);
  if (context_.executor.options.describe_plans)
    report.plan += fmt::format("  demand: all of {}\n", context_.catalog.schema()[deferred.relations.front()].name);
  // While they were pending, they passed for empty.
  for (const Stratum& stratum : deferred.strata)
    for (const RelationId own : stratum.relations) {
      context_.directory.drop(own);
      context_.statistics.forget(own);
    }
  return std::ranges::all_of(deferred.strata, [&](const Stratum& stratum) { return derive_part(stratum, report); });
}

/// Returns a relation that is needed whole before that can be done. The rules are then as they were.
std::optional<RelationId> Calls::answer_on_first(const Stratum& stratum, std::vector<Rule>& rules,
                                                 std::vector<RelationId>& temporaries) {
  runtime::Catalog& catalog = context_.catalog;
  for (const RelationId id : inputs_of(stratum, catalog.schema())) context_.directory.require(id, {});
  // That is how demand tells that they are no longer pending.
  for (const planner::Deferred* deferred : whole_)
    for (const RelationId id : deferred->relations) catalog.settle(catalog.schema().stored(id), runtime::Seconds{});

  const RelationId first_scratch = catalog.schema().size();
  std::vector<Rule> answered = rules;
  std::vector<RelationId> wanted;
  if (context_.ranks.is_first()) {
    if (const std::optional<RelationId> id = run_.demand.try_answer_calls(answered, stratum)) wanted = {*id};
    if (!context_.executor.ok()) return std::nullopt;
  }
  const RelationId end_of_scratch = catalog.schema().size();
  context_.ranks.broadcast(wanted);
  if (wanted.empty()) {
    std::vector<RelationId> answers;
    for (const planner::Atom* atom : atoms_of(answered)) answers.push_back(atom->relation);
    context_.ranks.broadcast(answers);
    // The first rank's scratch relations have other numbers than the rest's, so all make new ones.
    for (auto answer = answers.begin(); planner::Atom* atom : atoms_of(rules)) {
      const RelationId rows = *answer++;
      if (rows == atom->relation) continue;
      atom->relation = temporaries.emplace_back(context_.scratch.add_like(atom->relation, "demanded"));
      if (context_.ranks.is_first()) catalog.adopt(atom->relation, catalog.release(rows));
    }
  }
  for (RelationId id = first_scratch; id < end_of_scratch; ++id) catalog.drop(id);
  return wanted.empty() ? std::nullopt : std::optional(wanted.front());
}

}  // namespace warplog::cluster
