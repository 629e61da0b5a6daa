#include "planner/demand/deferred_strata.hpp"

#include <iterator>
#include <span>
#include <utility>

#include "planner/demand/binding_passing.hpp"
#include "planner/dependencies.hpp"

namespace warplog::planner {
namespace {

void add_footprint_of(RelationId id, const Schedule& schedule, std::set<RelationId>& footprint) {
  if (const auto deferred = schedule.deferred.find(id); deferred != schedule.deferred.end())
    footprint.insert(deferred->second->footprint.begin(), deferred->second->footprint.end());
}

void add_reads(std::span<const frontend::Rule> rules, const Schedule& schedule, std::set<RelationId>& footprint) {
  for (const frontend::Rule& rule : rules)
    for_each_read(rule.body, [&](RelationId id) {
      footprint.insert(schedule.schema.stored(id));
      add_footprint_of(id, schedule, footprint);
    });
}

}  // namespace

void note_footprints(Schedule& schedule, std::size_t begin) {
  if (schedule.deferred.empty()) return;
  for (Stratum& stratum : std::span(schedule.strata).subspan(begin)) {
    add_reads(stratum.calling_rules, schedule, stratum.footprint);
    for (const RelationId id : direct_dependencies_of(stratum, schedule.schema).all())
      add_footprint_of(id, schedule, stratum.footprint);
    for (const RelationId id : stratum.relations) stratum.footprint.erase(id);
  }
}

void defer_strata(Schedule& schedule, Deferred deferred, std::size_t begin) {
  const auto first = schedule.strata.begin() + static_cast<std::ptrdiff_t>(begin);
  deferred.strata.assign(std::make_move_iterator(first), std::make_move_iterator(schedule.strata.end()));
  schedule.strata.erase(first, schedule.strata.end());
  std::set<RelationId> own(deferred.relations.begin(), deferred.relations.end());
  for (const Stratum& stratum : deferred.strata) {
    own.insert(stratum.relations.begin(), stratum.relations.end());
    deferred.footprint.merge(dependencies_of(stratum, schedule.schema).all());
  }
  add_reads(deferred.rules, schedule, deferred.footprint);
  add_reads(deferred.written, schedule, deferred.footprint);
  deferred.footprint.insert(own.begin(), own.end());
  const auto shared = std::make_shared<const Deferred>(std::move(deferred));
  for (const RelationId id : own) schedule.deferred[id] = shared;
}

void declare_records(const frontend::Body& body, Schema& schema) {
  for (const frontend::Construction& record : body.constructions)
    if (!record.fields.empty()) schema.record_table(record.fields.size());
  for (const frontend::Aggregate& aggregate : body.aggregates) declare_records(aggregate.body, schema);
}

}  // namespace warplog::planner
