#include "planner/dependencies.hpp"

#include <algorithm>

namespace warplog::planner {
namespace {

/// The relations of the stratum's atoms go to `joined`, which is one of the sets of `found`.
void collect(const Stratum& stratum, const Schema& schema, std::set<RelationId>& joined, Dependencies& found) {
  stratum.for_each_rule([&](const Rule& rule) {
    for (const Atom& atom : rule.body.atoms)
      if (!stratum.derives(atom.relation)) joined.insert(atom.relation);
    for (const Atom& negation : rule.body.negations) found.negated_or_aggregated.insert(negation.relation);
    for (const Record& record : rule.records)
      if (record.all_numbers) joined.insert(*record.all_numbers);
    if (std::ranges::count(rule.body.computations, frontend::Operator::Iteration, &Computation::op) > 0)
      found.is_monotone = false;
    for (const Request& request : rule.requests) {
      found.memos.insert(request.memo);
      const Responder& responder = *schema[request.memo].responder;
      found.uses_autoinc = found.uses_autoinc || std::holds_alternative<Numbering>(responder);
      if (request.fold) collect(*request.fold, schema, found.negated_or_aggregated, found);
      if (const auto* aggregation = std::get_if<Aggregation>(&responder))
        collect(aggregation->stratum, schema, found.negated_or_aggregated, found);
    }
  });
}

}  // namespace

std::set<RelationId> Dependencies::all() const {
  std::set<RelationId> relations = joined;
  relations.insert(negated_or_aggregated.begin(), negated_or_aggregated.end());
  relations.insert(memos.begin(), memos.end());
  return relations;
}

Dependencies direct_dependencies_of(const Stratum& stratum, const Schema& schema) {
  const auto is_limited = [&](RelationId id) { return schema[id].size_limit.has_value(); };
  Dependencies found{.is_monotone =
                         stratum.deletion_rules.empty() && std::ranges::none_of(stratum.relations, is_limited)};
  collect(stratum, schema, found.joined, found);
  return found;
}

Dependencies dependencies_of(const Stratum& stratum, const Schema& schema) {
  Dependencies found = direct_dependencies_of(stratum, schema);
  // What a call derives is not kept, so no change can be followed through it.
  found.negated_or_aggregated.insert(stratum.footprint.begin(), stratum.footprint.end());
  found.is_monotone = found.is_monotone && stratum.footprint.empty();
  return found;
}

}  // namespace warplog::planner
