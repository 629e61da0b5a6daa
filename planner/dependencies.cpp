#include "planner/dependencies.hpp"

#include <algorithm>

#include "planner/demand/binding_passing.hpp"

namespace warplog::planner {
namespace {

void collect(const Stratum& stratum, const Schema& schema, bool is_inner, Dependencies& found) {
  std::set<RelationId>& joined = is_inner ? found.aggregated : found.joined;
  stratum.for_each_rule([&](const Rule& rule) {
    for (const Atom& atom : rule.body.atoms)
      if (!stratum.derives(atom.relation)) joined.insert(atom.relation);
    for (const Atom& negation : rule.body.negations)
      (is_inner ? found.aggregated : found.negated).insert(negation.relation);
    for (const Record& record : rule.records)
      if (record.all_numbers) joined.insert(*record.all_numbers);
    if (asks_for_round(rule.body)) found.is_monotone = false;
    for (const Request& request : rule.requests) {
      found.memos.insert(request.memo);
      const Responder& responder = *schema[request.memo].responder;
      found.uses_autoinc = found.uses_autoinc || std::holds_alternative<Numbering>(responder);
      if (request.fold) collect(*request.fold, schema, true, found);
      if (const auto* aggregation = std::get_if<Aggregation>(&responder))
        collect(aggregation->stratum, schema, true, found);
    }
  });
}

}  // namespace

bool asks_for_round(const frontend::Body& body) {
  return std::ranges::count(body.computations, frontend::Operator::Iteration, &Computation::op) > 0;
}

std::set<RelationId> Dependencies::all() const {
  std::set<RelationId> relations = joined;
  for (const auto* others : {&negated, &aggregated, &memos}) relations.insert(others->begin(), others->end());
  return relations;
}

Dependencies direct_dependencies_of(const Stratum& stratum, const Schema& schema) {
  const auto is_limited = [&](RelationId id) { return schema[id].size_limit.has_value(); };
  Dependencies found{.is_monotone =
                         stratum.deletion_rules.empty() && std::ranges::none_of(stratum.relations, is_limited)};
  collect(stratum, schema, false, found);
  for (const frontend::Rule& rule : stratum.iterated_rules) {
    found.is_monotone = false;
    for_each_read(rule.body, [&](RelationId id) {
      if (!stratum.derives(id)) found.aggregated.insert(schema.stored(id));
    });
  }
  return found;
}

Dependencies dependencies_of(const Stratum& stratum, const Schema& schema) {
  Dependencies found = direct_dependencies_of(stratum, schema);
  // What a call derives is not kept, so no change can be followed through it.
  found.aggregated.insert(stratum.footprint.begin(), stratum.footprint.end());
  found.is_monotone = found.is_monotone && stratum.footprint.empty();
  return found;
}

}  // namespace warplog::planner
