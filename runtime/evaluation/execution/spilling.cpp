#include "runtime/evaluation/execution/spilling.hpp"

#include <algorithm>

#include "planner/dependencies.hpp"
#include "runtime/evaluation/execution/attempts.hpp"
#include "runtime/evaluation/execution/slices.hpp"
#include "support/scoped_value.hpp"

namespace warplog::runtime {
namespace {

/// Takes one stratum to its end, after it has filled the device.
class Recovery {
 public:
  Recovery(Executor& executor, const planner::Stratum& stratum, StratumReport& report)
      : executor_(executor), catalog_(executor.catalog), stratum_(&stratum), report_(report) {}

  [[nodiscard]] bool fits() { return fits_device(executor_, {&stratum_, 1}, {&report_, 1}); }

  void run() {
    if (spill_unread_relations() && fits()) return;
    const auto bytes_of = [&](RelationId id) {
      return catalog_.has_storage(id) ? catalog_.peek(id).rows().words.bytes() : 0;
    };
    const u64 room = executor_.options.tuning.always_spills ? 0 : catalog_.device()->pool().capacity();
    rewind();
    catalog_.spill(std::set(stratum_->relations.begin(), stratum_->relations.end()));
    const auto slicing = with_room_to_sample(
        catalog_, [&] { return planner::choose_slicing(*stratum_, catalog_.schema(), catalog_, bytes_of, room); });
    if (slicing) return derive_in_slices(executor_, *stratum_, *slicing, report_);
    derive_on_host(executor_, *stratum_, report_);
  }

 private:
  /// Returns whether that made enough room to be worth another attempt.
  bool spill_unread_relations() {
    constexpr u64 kLeastShare = 8;
    std::set<RelationId> kept = needs_.all();
    kept.insert(stratum_->relations.begin(), stratum_->relations.end());
    u64 unread_bytes = 0;
    for (RelationId id = 0; id < catalog_.schema().size(); ++id)
      unread_bytes += kept.contains(id) ? 0 : catalog_.bytes_on_device(id);
    if (unread_bytes < catalog_.device()->pool().capacity() / kLeastShare) return false;
    rewind();
    catalog_.spill(kept);
    executor_.use(*catalog_.device());
    return true;
  }

  /// Keeps the finished rounds if they are sure to stay.
  void rewind() {
    const auto has_begun = [&](RelationId id) { return catalog_.is_growing(id); };
    const auto has_rows = [&](RelationId id) { return catalog_.rows(id) > 0; };
    const bool resumes = needs_.is_monotone && !needs_.uses_autoinc && !stratum_->loop_rules.empty() &&
                         std::ranges::all_of(stratum_->relations, has_begun) &&
                         std::ranges::any_of(stratum_->relations, has_rows);
    if (!resumes) return discard(executor_, *stratum_, report_);
    for (const RelationId id : stratum_->relations) catalog_.rewind_round(id);
  }

  Executor& executor_;
  Catalog& catalog_;
  const planner::Stratum* stratum_;
  StratumReport& report_;
  planner::Dependencies needs_ = planner::direct_dependencies_of(*stratum_, catalog_.schema());
};

}  // namespace

bool derive_with_spilling(Executor& executor, std::span<const planner::Stratum* const> strata,
                          std::span<StratumReport> reports, u64 most_rows) {
  Catalog& catalog = executor.catalog;
  const bool is_forced = executor.options.tuning.always_spills && catalog.can_spill();
  if (catalog.has_spilled() && !executor.chooser.is_active()) executor.use(*catalog.device());
  if (!is_forced && fits_device(executor, strata, reports, most_rows)) return executor.ok();

  const ScopedValue paused(executor.chooser.is_paused, true);
  std::vector<std::size_t> open;
  for (std::size_t at = 0; at < strata.size(); ++at)
    if (is_forced || !reports[at].has_finished) open.push_back(at);
  // The largest has filled the device. The others start again, and may well fit.
  std::ranges::stable_sort(open, std::greater{}, [&](std::size_t at) { return rows_so_far(catalog, *strata[at]); });
  const bool knows_cause = open.size() == 1 || (!open.empty() && rows_so_far(catalog, *strata[open.front()]) > 0);
  for (const std::size_t at : open)
    if (at != open.front() || !knows_cause) discard(executor, *strata[at], reports[at]);
  for (const std::size_t at : open) {
    executor.use(*catalog.device());
    Recovery recovery(executor, *strata[at], reports[at]);
    if (is_forced || (knows_cause && at == open.front()) || !recovery.fits()) recovery.run();
    if (!executor.ok()) return false;
  }
  return true;
}

}  // namespace warplog::runtime
