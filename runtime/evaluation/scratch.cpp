#include "runtime/evaluation/scratch.hpp"

#include <utility>

#include "planner/rewrite/lowering.hpp"
#include "runtime/evaluation/scheduler.hpp"

namespace warplog::runtime {

RelationId Scratch::add(planner::Signature signature) {
  const RelationId id = schema_.add(std::move(signature));
  catalog_.set_schema(schema_);
  return id;
}

RelationId Scratch::add_like(RelationId model, const std::string& adjective, std::optional<u64> size_limit) {
  return add({adjective + " " + schema_[model].name, schema_[model].columns, size_limit});
}

RelationId Scratch::adopt(RelationId model, const std::string& adjective, std::unique_ptr<StoredRelation> rows) {
  const planner::Signature& like = schema_[model];
  const RelationId id = add({.name = adjective + " " + like.name, .columns = like.columns, .is_list = like.is_list});
  catalog_.adopt(id, std::move(rows));
  return id;
}

RelationId Scratch::add_list(std::string name, std::vector<frontend::Kind> columns, std::span<const Value> values,
                             u64 count) {
  const RelationId id = add({.name = std::move(name), .columns = std::move(columns), .is_list = true});
  catalog_.list(id).append(values, count);
  return id;
}

std::vector<planner::Stratum> Scratch::lower(RelationId head, std::vector<planner::Rule> rules) {
  planner::Stratum stratum{.relations = {head}};
  // A copy of a relation would cost each query more than the scan that it saves.
  planner::Tuning tuning = executor_.options.tuning;
  tuning.rewrites.derived_columns = false;
  for (planner::Rule& rule : rules) rule.head.relation = head;
  std::vector<planner::Stratum> strata = lower(std::move(rules), stratum, tuning);
  strata.push_back(std::move(stratum));
  return strata;
}

std::vector<planner::Stratum> Scratch::lower(std::vector<planner::Rule> rules, planner::Stratum& stratum,
                                             const planner::Tuning& tuning) {
  std::vector<planner::Stratum> earlier;
  planner::Lowering lowering(schema_, earlier, tuning);
  for (planner::Rule& rule : rules) lowering.add_written(std::move(rule), stratum);
  catalog_.set_schema(schema_);
  return earlier;
}

bool Scratch::derive(std::span<const planner::Stratum> strata) {
  return Scheduler(strata, schema_).run([&](Scheduler::Wave wave) {
    std::vector<StratumReport> reports(wave.size());
    return executor_.derive(wave, reports);
  });
}

bool Scratch::derive(RelationId head, std::vector<planner::Rule> rules, const SearchLimits& limits) {
  std::vector<planner::Stratum> strata = lower(head, std::move(rules));
  strata.back().enough = limits.enough;
  if (limits.forgives_errors)
    for (planner::Stratum& stratum : strata)
      std::erase_if(stratum.seed_rules,
                    [](const planner::Rule& rule) { return rule.head.relation == planner::kError; });
  return derive(strata);
}

}  // namespace warplog::runtime
