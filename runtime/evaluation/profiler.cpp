#include "runtime/evaluation/profiler.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace warplog::runtime {

void Profiler::start_over() {
  timesheet_.start_over();
  accounts_.clear();
  relations_.clear();
  launches_.clear();
}

Profiler::Account& Profiler::account_of(const frontend::Position& rule, const std::string& relation,
                                        std::vector<std::string> stages) {
  const auto [entry, is_new] = accounts_[{rule.file, rule.line, rule.column}].try_emplace(std::move(stages));
  if (is_new) {
    entry->second.plan.relation = relation;
    for (const std::string& text : entry->first) entry->second.plan.steps.push_back({.text = text, .rows = 0});
  }
  return entry->second;
}

void Profiler::note_delta(RelationId relation, u64 stratum, Profile::Delta delta) {
  relations_[relation].stratum = stratum;
  relations_[relation].deltas.push_back(delta);
}

void Profiler::note_relations(const planner::Schedule& schedule, Catalog& catalog) {
  const ActivityScope scope(&timesheet_, Activity::Profiling);
  const auto bytes_of = [&](const auto& structure) {
    BufferList buffers;
    structure.list_buffers(buffers);
    u64 bytes = 0;
    for (const void* buffer : buffers) bytes += catalog.workshop().backend->pool().bytes_around(buffer);
    return bytes;
  };
  std::map<RelationId, Profile::Relation> known = std::exchange(relations_, {});
  for (RelationId id = 0; id < schedule.relations.size(); ++id) {
    if (!catalog.has_storage(id)) continue;
    Profile::Relation& relation = relations_[id] = std::move(known[id]);
    relation.name = schedule.relations[id].name;
    relation.rows = catalog.relation(id).rows_so_far();
    relation.bytes = bytes_of(catalog.relation(id));
    relation.index_bytes = 0;
  }
  for (const auto& [key, index] : catalog.indexes()) relations_.at(key.relation).index_bytes += bytes_of(index);
}

Profile Profiler::finish() && {
  timesheet_.turn_to(Activity::Unexplained);
  Profile profile{.seconds = timesheet_.elapsed(),
                  .unexplained_seconds = timesheet_.seconds(Activity::Unexplained),
                  .launches = std::move(launches_)};
  for (auto& [place, accounts] : accounts_) {
    Profile::Rule rule;
    std::tie(rule.file, rule.line, rule.column) = place;
    for (auto& [stages, account] : accounts) {
      if (account.work == 0) continue;
      rule.seconds += account.plan.seconds;
      rule.work += account.work;
      rule.new_rows += account.plan.new_rows;
      rule.duplicates += account.duplicates;
      rule.plans.push_back(std::move(account.plan));
    }
    std::ranges::stable_sort(rule.plans, std::greater{}, &Profile::Plan::seconds);
    if (!rule.plans.empty()) profile.rules.push_back(std::move(rule));
  }
  for (std::size_t at = 0; at < kActivityNames.size(); ++at)
    if (const double seconds = timesheet_.seconds(static_cast<Activity>(at)); seconds > 0)
      profile.activities.push_back({kActivityNames[at], seconds});
  for (auto& [id, relation] : relations_) profile.relations.push_back(std::move(relation));

  std::ranges::stable_sort(profile.rules, std::greater{}, &Profile::Rule::seconds);
  std::ranges::stable_sort(profile.activities, std::greater{}, &Profile::Activity::seconds);
  std::ranges::stable_sort(profile.relations, std::greater{},
                           [](const Profile::Relation& relation) { return relation.bytes + relation.index_bytes; });
  return profile;
}

}  // namespace warplog::runtime
