#include "cluster/planning/obstacles.hpp"

#include <algorithm>
#include <functional>

#include "planner/bindings.hpp"
#include "planner/dependencies.hpp"
#include "planner/partition/reads.hpp"

namespace warplog::cluster {
namespace {

using planner::Rule;

std::optional<std::string_view> obstacle_in(const Rule& rule, const planner::Schema& schema) {
  if (rule.choice && rule.choice->priority == relational::Priority::Earliest) return "has a choice-domain";
  if (rule.folds && std::ranges::any_of(find_constructions(rule), std::identity{}))
    return "makes records within an aggregate";
  std::optional<std::string_view> found;
  for (const planner::Request& request : rule.requests) {
    const planner::Responder& responder = *schema[request.memo].responder;
    if (std::holds_alternative<planner::Numbering>(responder)) return "uses autoinc";
    if (std::holds_alternative<planner::LatticeJoin>(responder)) return "has a lattice";
    if (const auto* aggregation = std::get_if<planner::Aggregation>(&responder);
        aggregation != nullptr && aggregation->op == frontend::Aggregator::User)
      return "has a user's aggregate";
    if (const planner::Stratum* const body = planner::body_of(request, schema))
      body->for_each_rule([&](const Rule& inner) { found = found ? found : obstacle_in(inner, schema); });
  }
  return found;
}

}  // namespace

bool may_take_longer(const planner::Stratum& stratum, const planner::Schema& schema, bool limits_rounds) {
  return !limits_rounds && planner::direct_dependencies_of(stratum, schema).is_monotone;
}

std::optional<std::string_view> find_obstacle(const planner::Stratum& stratum, const planner::Schema& schema,
                                              bool limits_rounds) {
  if (!stratum.iterated_rules.empty()) return "iterates";
  if (std::ranges::any_of(stratum.relations, [&](planner::RelationId id) { return schema[id].size_limit.has_value(); }))
    return "has a .limitsize";
  // A copy with derived columns reaches other ranks a round late.
  if (!may_take_longer(stratum, schema, limits_rounds) && std::ranges::any_of(stratum.loop_rules, &Rule::is_copy))
    return "joins on computed values, in rounds that must stay as they are";
  std::optional<std::string_view> found;
  stratum.for_each_rule([&](const Rule& rule) { found = found ? found : obstacle_in(rule, schema); });
  return found;
}

std::vector<bool> find_constructions(const Rule& rule) {
  std::vector<bool> constructs(rule.records.size());
  planner::Bindings bindings(rule);
  for (const planner::Atom& atom : rule.body.atoms) bindings.bind(atom.terms);
  // What atoms bind is taken apart first, however deep, so that none of it passes for new.
  for (std::size_t pass = 0; pass < rule.records.size(); ++pass)
    for (const planner::Record& record : rule.records)
      if (bindings.has(record.record)) bindings.bind(record.fields);
  bindings.finish(planner::Overloaded{
      [&](const planner::Record& record) { constructs[&record - rule.records.data()] = !bindings.has(record.record); },
      [](const auto& /*condition*/) {}});
  return constructs;
}

}  // namespace warplog::cluster
