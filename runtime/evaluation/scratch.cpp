#include "runtime/evaluation/scratch.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "planner/lowering.hpp"
#include "runtime/evaluation/stratum_run.hpp"

namespace warplog::runtime {

Scratch::~Scratch() {  // NOLINT(bugprone-exception-escape)
  planner::Schedule& schedule = context_.schedule;
  if (schedule.relations.size() == first_) return;
  // Tables of records stay, as the host may not have seen all of their rows.
  std::map<std::size_t, std::unique_ptr<Relation>> tables;
  for (const auto& [arity, table] : schedule.record_tables)
    if (table >= first_) tables[arity] = context_.catalog.release(table);
  std::erase_if(schedule.record_tables, [&](const auto& table) { return table.second >= first_; });
  schedule.responders.erase(schedule.responders.lower_bound(first_), schedule.responders.end());
  schedule.relations.resize(first_);
  context_.catalog.fit_schedule();
  for (auto& [arity, rows] : tables) {
    const RelationId table = schedule.record_table(arity);
    context_.catalog.fit_schedule();
    context_.catalog.adopt(table, std::move(rows));
  }
}

RelationId Scratch::add(std::string name, std::vector<frontend::Kind> columns) {
  const RelationId id = context_.schedule.add_relation(std::move(name), std::move(columns));
  context_.catalog.fit_schedule();
  return id;
}

RelationId Scratch::add_like(RelationId model, const std::string& adjective) {
  const planner::Signature& signature = context_.schedule.relations[model];
  return add(adjective + " " + signature.name, signature.columns);
}

RelationId Scratch::adopt(RelationId model, const std::string& adjective, std::unique_ptr<Relation> rows) {
  const RelationId id = add_like(model, adjective);
  context_.schedule.relations[id].is_list = context_.schedule.relations[model].is_list;
  context_.catalog.adopt(id, std::move(rows));
  return id;
}

RelationId Scratch::add_list(std::string name, std::vector<frontend::Kind> columns, std::span<const Value> values,
                             u64 count) {
  const RelationId id = add(std::move(name), std::move(columns));
  context_.schedule.relations[id].is_list = true;
  context_.catalog.list(id).append(values, count);
  return id;
}

bool Scratch::derive(const planner::Stratum& stratum, StratumReport& report) {
  context_.catalog.import_records();
  StratumReport own;
  StratumRun(context_, stratum, own).run();
  report.rounds += own.rounds;
  report.launches += own.launches;
  report.plan += own.plan;
  return context_.is_going_well();
}

std::vector<planner::Stratum> Scratch::lower(RelationId head, std::vector<planner::Rule> rules) {
  planner::Schedule& schedule = context_.schedule;
  // Lowering adds the strata that the rules need before them.
  std::vector<planner::Stratum> strata = std::exchange(schedule.strata, {});
  planner::Stratum stratum{.relations = {head}};
  planner::Lowering lowering(schedule);
  for (planner::Rule& rule : rules) {
    rule.head.relation = head;
    planner::use_classes(rule, schedule.classes);
    lowering.add(std::move(rule), stratum);
  }
  std::swap(strata, schedule.strata);
  strata.push_back(std::move(stratum));
  context_.catalog.fit_schedule();
  return strata;
}

bool Scratch::derive(RelationId head, std::vector<planner::Rule> rules, const Leeway& leeway) {
  std::vector<planner::Stratum> strata = lower(head, std::move(rules));
  strata.back().enough = leeway.enough;
  if (leeway.forgives_errors)
    for (planner::Stratum& stratum : strata)
      std::erase_if(stratum.seed_rules,
                    [](const planner::Rule& rule) { return rule.head.relation == planner::kError; });
  StratumReport report;
  return std::ranges::all_of(strata, [&](const planner::Stratum& next) { return derive(next, report); });
}

}  // namespace warplog::runtime
