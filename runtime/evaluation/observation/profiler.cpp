#include "runtime/evaluation/observation/profiler.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace warplog::runtime {

Profiler::Account& Profiler::account_of(const frontend::Position& rule, const std::string& relation,
                                        std::vector<std::string> stages) {
  const auto [entry, is_new] = accounts_[{rule.file, rule.line, rule.column}].try_emplace(std::move(stages));
  if (is_new) {
    entry->second.plan.relation = relation;
    for (const std::string& text : entry->first) entry->second.plan.steps.push_back({.text = text, .rows = 0});
  }
  return entry->second;
}

void Profiler::note_relation(RelationId id, const Catalog& catalog) {
  // Slices may have been counted and not kept.
  if (!catalog.has_storage(id) && catalog.living_rows(id) > 0) relations_[id].rows = catalog.living_rows(id);
  if (!catalog.has_storage(id)) return;
  const ActivityScope scope(&timer_, Activity::Profiling);
  const StoredRelation& stored = catalog.peek(id);
  const auto bytes_of = [&](const BufferList& buffers) {
    u64 bytes = 0;
    for (const void* buffer : buffers) bytes += stored.backend().pool().bytes_around(buffer);
    return bytes;
  };
  BufferList own;
  BufferList of_indexes;
  stored.list_buffers(own);
  catalog.list_index_buffers(id, of_indexes);
  Profile::Relation& relation = relations_[id];
  relation.name = catalog.schema()[id].name;
  relation.rows = stored.rows_so_far();
  relation.bytes = std::max(relation.bytes, bytes_of(own));
  relation.index_bytes = std::max(relation.index_bytes, bytes_of(of_indexes));
}

void Profiler::note_relations(const Catalog& catalog) {
  for (RelationId id = 0; id < catalog.schema().size(); ++id) note_relation(id, catalog);
  std::erase_if(relations_, [](const auto& entry) { return entry.second.name.empty(); });
}

Profile Profiler::finish() && {
  timer_.turn_to(Activity::Unexplained);
  Profile profile{.seconds = timer_.elapsed(),
                  .unexplained_seconds = timer_.seconds(Activity::Unexplained),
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
    if (const double seconds = timer_.seconds(static_cast<Activity>(at)); seconds > 0)
      profile.activities.push_back({kActivityNames[at], seconds});
  for (auto& [id, relation] : relations_) profile.relations.push_back(std::move(relation));

  std::ranges::stable_sort(profile.rules, std::greater{}, &Profile::Rule::seconds);
  std::ranges::stable_sort(profile.activities, std::greater{}, &Profile::Activity::seconds);
  std::ranges::stable_sort(profile.relations, std::greater{},
                           [](const Profile::Relation& relation) { return relation.bytes + relation.index_bytes; });
  return profile;
}

}  // namespace warplog::runtime
