#include "runtime/evaluation/scheduler.hpp"

#include <algorithm>
#include <map>

namespace warplog::runtime {

Scheduler::Scheduler(std::span<const planner::Stratum> strata, const planner::Schema& schema) : strata_(strata) {
  std::map<RelationId, std::size_t> ready_at;
  std::map<RelationId, std::size_t> last_use;
  std::size_t counter_ready_at = 0;
  for (const planner::Stratum& stratum : strata) {
    const planner::Dependencies& needs = dependencies_.emplace_back(planner::dependencies_of(stratum, schema));
    const std::set<RelationId> inputs = needs.all();
    read_.insert(inputs.begin(), inputs.end());
    // Strata that use autoinc keep their order, which shows in its numbers.
    std::size_t wave = needs.uses_autoinc ? counter_ready_at : 0;
    for (const RelationId id : inputs) wave = std::max(wave, ready_at[id]);
    if (needs.uses_autoinc) counter_ready_at = wave + 1;

    for (const RelationId id : inputs) last_use[id] = std::max(last_use[id], wave);
    for (const RelationId id : stratum.relations) {
      ready_at[id] = wave + 1;
      last_use[id] = wave;
    }
    waves_.resize(std::max(waves_.size(), wave + 1));
    waves_[wave].push_back(&stratum);
  }
  last_used_.resize(waves_.size());
  for (const auto& [id, wave] : last_use) last_used_[wave].push_back(id);
}

bool Scheduler::run(const std::function<bool(Wave)>& derive, const std::function<void(RelationId)>& release) const {
  for (std::size_t wave = 0; wave < waves_.size(); ++wave) {
    if (!derive(waves_[wave])) return false;
    if (release) std::ranges::for_each(last_used_[wave], release);
  }
  return true;
}

}  // namespace warplog::runtime
