#include "runtime/evaluation/maintenance/update.hpp"

#include <algorithm>
#include <utility>

#include "planner/rewrite/update_rules.hpp"
#include "runtime/evaluation/demand.hpp"
#include "runtime/evaluation/results.hpp"
#include "runtime/evaluation/scheduler.hpp"
#include "runtime/evaluation/scratch.hpp"

namespace warplog::runtime {
namespace {

using planner::Stratum;
using planner::Substitutes;

/// Deleting and rederiving takes several launches, however little there is to do.
constexpr Seconds kLeastCostWorthUpdating = std::chrono::milliseconds(5);
constexpr Seconds kLeastPatience = std::chrono::milliseconds(2);

/// How a relation differs from what it was. The differences are worked out when a stratum asks for them.
struct Change {
  bool is_known = true;
  std::optional<RelationId> former;       ///< Its rows as they were, if it was computed afresh.
  std::optional<u64> first_new;           ///< Otherwise, where the rows begin that have been added,
  std::optional<RelationId> overdeleted;  ///< and those that were taken out before that.

  std::optional<RelationId> gained;  ///< May have rows that it had before.
  std::optional<RelationId> lost;
};

class Update {
 public:
  Update(Executor& executor, const planner::Schedule& schedule, Edits edits)
      : executor_(executor), catalog_(executor.catalog), schedule_(schedule), edits_(std::move(edits)) {}

  void run() {
    for (const auto& [id, deferred] : schedule_.deferred) drop_rows(*deferred, schedule_, catalog_);
    for (const Stratum& stratum : schedule_.strata)
      if (cost_of(stratum)) followed_.merge(scheduler_.dependencies(stratum).all());
    note_given_facts();
    scheduler_.run([&](Scheduler::Wave wave) { return bring_up_to_date(wave); });
  }

 private:
  enum class Method : std::uint8_t { Skip, Resume, Afresh };

  /// None unless it is settled.
  [[nodiscard]] std::optional<Seconds> cost_of(const Stratum& stratum) const {
    const auto is_settled = [&](RelationId id) { return catalog_.cost_if_settled(id).has_value(); };
    if (!std::ranges::all_of(stratum.relations, is_settled)) return std::nullopt;
    return catalog_.cost_if_settled(stratum.relations.front());
  }

  [[nodiscard]] u64 rows_of(const Stratum& stratum) const {
    u64 rows = 0;
    for (const RelationId id : stratum.relations) rows += catalog_.rows(id);
    return rows;
  }

  [[nodiscard]] bool is_new(const planner::Rule& rule) const {
    return std::ranges::count(edits_.new_rules, rule.position) > 0;
  }

  void note_given_facts() {
    for (RelationId id = 0; id < schedule_.schema.first_given; ++id) {
      const RelationId given = schedule_.schema.given(id);
      if (!followed_.contains(given)) continue;
      if (const u64 settled = catalog_.settled_rows(given); settled < catalog_.rows(given))
        changes_[given].first_new = settled;
      if (auto withdrawn = edits_.withdrawn.extract(id))
        changes_[given].lost = scratch_.adopt(given, "withdrawn", std::move(withdrawn.mapped()));
    }
  }

  bool bring_up_to_date(Scheduler::Wave wave) {
    executor_.observer.note_strata(wave.size(), schedule_.strata.size());
    std::vector<const Stratum*> afresh;
    std::vector<StratumReport> reports;
    for (const Stratum* stratum : wave) {
      StratumReport report;
      const Method method = choose_method(*stratum, report);
      if (!executor_.ok()) return false;
      if (method == Method::Skip) continue;
      if ((method == Method::Resume && maintain(*stratum, report)) || !executor_.ok()) {
        publish(executor_, schedule_, *stratum, std::move(report));
        if (!executor_.ok()) return false;
        continue;
      }
      set_rows_aside(*stratum);
      report.time = {};
      afresh.push_back(stratum);
      reports.push_back(std::move(report));
    }
    demand_.derive(afresh, reports);
    for (std::size_t at = 0; at < afresh.size(); ++at)
      publish(executor_, schedule_, *afresh[at], std::move(reports[at]));
    return executor_.ok();
  }

  Method choose_method(const Stratum& stratum, StratumReport& report) {
    const planner::Dependencies& needs = scheduler_.dependencies(stratum);
    if (needs.uses_autoinc || !cost_of(stratum)) return Method::Afresh;
    const bool is_cheap =
        rows_of(stratum) < executor_.options.tuning.rows_worth_updating && cost_of(stratum) < kLeastCostWorthUpdating;
    bool is_touched = false;
    stratum.for_each_rule([&](const planner::Rule& rule) { is_touched = is_touched || is_new(rule); });

    for (const auto* relations : {&needs.negated_or_aggregated, &needs.joined})
      for (const RelationId id : *relations) {
        const auto found = changes_.find(id);
        if (found == changes_.end()) continue;
        Change& change = found->second;
        if (!change.is_known || (is_cheap && change.former) || !work_out(id, change, report)) return Method::Afresh;
        if (!change.gained && !change.lost) continue;
        if (relations == &needs.negated_or_aggregated || (is_cheap && change.lost)) return Method::Afresh;
        is_touched = true;
      }
    if (!is_touched) return Method::Skip;
    return needs.is_monotone && rows_of(stratum) > 0 ? Method::Resume : Method::Afresh;
  }

  bool work_out(RelationId id, Change& change, StratumReport& report) {
    const auto difference = [&](RelationId from, RelationId without, const char* adjective) {
      if (catalog_.rows(from) == 0 || !executor_.ok()) return std::optional<RelationId>();
      const RelationId rest = scratch_.add_like(id, adjective);
      executor_.derive(planner::difference_stratum(from, without, rest, catalog_.schema()), report);
      return catalog_.rows(rest) > 0 ? std::optional(rest) : std::nullopt;
    };
    if (const auto former = std::exchange(change.former, std::nullopt)) {
      change.gained = difference(id, *former, "gained");
      change.lost = difference(*former, id, "lost");
      catalog_.drop(*former);
    }
    if (const auto first = std::exchange(change.first_new, std::nullopt); first && *first < catalog_.rows(id))
      change.gained = scratch_.adopt(id, "gained", catalog_.relation(id).rows_from(*first));
    if (const auto overdeleted = std::exchange(change.overdeleted, std::nullopt)) {
      change.lost = difference(*overdeleted, id, "lost");
      if (!change.lost && change.gained && catalog_.rows(*change.gained) == catalog_.rows(*overdeleted))
        change.gained.reset();
      catalog_.drop(*overdeleted);
    }
    return executor_.ok();
  }

  /// Empties the stratum's relations. Those that a later stratum may be resumed from keep their old rows aside.
  void set_rows_aside(const Stratum& stratum) {
    for (const RelationId id : stratum.relations) {
      // What the planner has added to a changed program has no past.
      const bool has_past =
          id < schedule_.schema.first_given || catalog_.has_storage(id) || catalog_.cost_if_settled(id);
      std::unique_ptr<StoredRelation> former = catalog_.release(id);
      if (!followed_.contains(id)) continue;
      changes_[id].is_known = has_past;
      if (has_past) changes_[id].former = scratch_.adopt(id, "former", std::move(former));
    }
  }

  /// Returns false if the stratum had better be computed afresh, or the run has failed. The report's time becomes a
  /// guess at what computing it afresh would now take.
  bool maintain(const Stratum& stratum, StratumReport& report) {
    const auto start = std::chrono::steady_clock::now();
    const auto rows_before = static_cast<double>(rows_of(stratum));
    const Seconds cost = cost_of(stratum).value_or(Seconds{});
    report.updated = delete_and_rederive(stratum, report);
    report.time = std::min<Seconds>(cost * static_cast<double>(rows_of(stratum)) / rows_before,
                                    cost + (std::chrono::steady_clock::now() - start));
    return report.updated;
  }

  bool delete_and_rederive(const Stratum& stratum, StratumReport& report) {
    Substitutes gained;
    Substitutes lost;
    for (const RelationId id : scheduler_.dependencies(stratum).joined) {
      const auto change = changes_.find(id);
      if (change == changes_.end()) continue;
      if (const auto rows = change->second.gained) gained[id] = *rows;
      if (const auto rows = change->second.lost) lost[id] = *rows;
    }
    Substitutes overdeleted;
    Substitutes arriving;
    for (const RelationId id : stratum.relations) arriving[id] = scratch_.add_like(id, "arriving");
    const auto find_arrivals = [&] {
      const auto is_new_rule = [&](const planner::Rule& rule) { return is_new(rule); };
      return executor_.derive(planner::arriving_stratum(stratum, gained, overdeleted, is_new_rule, arriving), report);
    };

    const bool goes_on = lost.empty() ? find_arrivals() : with_time_limit(stratum, [&] {
      return overdelete(stratum, lost, overdeleted, report) && find_arrivals();
    });
    if (goes_on) {
      for (const auto& [id, rows] : overdeleted) {
        const ActivityScope scope = executor_.observer.spend_on(Activity::Growing);
        catalog_.remove_rows(id, rows);
        changes_[id].overdeleted = rows;
      }
      for (const RelationId id : stratum.relations) changes_[id].first_new = catalog_.rows(id);
      resume(stratum, arriving, report);
    }
    for (const auto& [id, rows] : overdeleted)
      if (!followed_.contains(id) || !changes_[id].overdeleted) catalog_.drop(rows);
    for (const auto& [id, rows] : arriving) catalog_.drop(rows);
    return goes_on;
  }

  /// Gives the work up if it takes too long beside computing the stratum afresh.
  bool with_time_limit(const Stratum& stratum, const std::function<bool()>& work) {
    const Seconds time =
        executor_.options.tuning.patience * std::max(cost_of(stratum).value_or(Seconds{}), kLeastPatience);
    bool is_done = false;
    if (!executor_.watchdog.cuts_short(time, [&] { is_done = work(); }) || is_done) return is_done;
    if (executor_.evaluation.status == Status::Cancelled) {
      executor_.evaluation.status = Status::Converged;
      executor_.evaluation.message.clear();
      catalog_.recover();
    }
    return false;
  }

  bool overdelete(const Stratum& stratum, const Substitutes& lost, Substitutes& overdeleted, StratumReport& report) {
    const double most = executor_.options.tuning.patience / 2 * static_cast<double>(rows_of(stratum));
    const auto too_many = static_cast<u64>(std::min(most, 0x1p62)) + 1;
    for (const RelationId id : stratum.relations) overdeleted[id] = scratch_.add_like(id, "overdeleted", too_many);
    const std::optional<Stratum> overdeletion = planner::overdeletion_stratum(stratum, lost, overdeleted);
    return overdeletion && executor_.derive(*overdeletion, report) &&
           std::ranges::all_of(overdeletion->relations, [&](RelationId id) { return catalog_.rows(id) < too_many; });
  }

  void resume(const Stratum& stratum, const Substitutes& arriving, StratumReport& report) {
    if (std::ranges::all_of(arriving, [&](const auto& rows) { return catalog_.rows(rows.second) == 0; })) return;
    for (const RelationId id : stratum.relations) catalog_.reopen(id);
    executor_.derive(planner::resuming_stratum(stratum, arriving, catalog_.schema()), report);
  }

  Executor& executor_;
  Catalog& catalog_;
  const planner::Schedule& schedule_;
  Edits edits_;
  Scheduler scheduler_{schedule_.strata, schedule_.schema};
  Scratch scratch_{executor_};
  Demand demand_{schedule_, executor_, scratch_};
  std::set<RelationId> followed_;  ///< What the settled strata read.
  std::map<RelationId, Change> changes_;
};

}  // namespace

void run_update(Executor& executor, const planner::Schedule& schedule, Edits edits) {
  Update(executor, schedule, std::move(edits)).run();
}

}  // namespace warplog::runtime
