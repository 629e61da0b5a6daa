#include "runtime/evaluation/maintenance/update.hpp"

#include <algorithm>
#include <utility>

#include "runtime/evaluation/demand.hpp"
#include "runtime/evaluation/maintenance/aggregates.hpp"
#include "runtime/evaluation/results.hpp"
#include "runtime/evaluation/scheduler.hpp"

namespace warplog::runtime {
namespace {

using planner::Stratum;
using planner::Substitutes;

/// Deleting and rederiving takes several launches, however little there is to do.
constexpr Seconds kLeastCostOnCpu = std::chrono::microseconds(500);
constexpr Seconds kLeastCostOnGpu = std::chrono::milliseconds(5);
constexpr Seconds kLeastPatience = std::chrono::milliseconds(5);

class Update {
 public:
  Update(Executor& executor, const planner::Schedule& schedule, Edits edits)
      : executor_(executor), catalog_(executor.catalog), schedule_(schedule), edits_(std::move(edits)) {}

  RunChanges run() && {
    for (const auto& [id, deferred] : schedule_.deferred) drop_rows(*deferred, schedule_, catalog_);
    for (const Stratum& stratum : schedule_.strata) {
      if (cost_of(stratum)) followed_.merge(scheduler_.dependencies(stratum).all());
      for (const RelationId id : stratum.declared) followed_.insert(schedule_.schema.stored(id));
    }
    drop_shared_memos();
    note_given_facts();
    if (!scheduler_.run([&](Scheduler::Wave wave) { return bring_up_to_date(wave); })) return {};

    RunChanges made;
    const auto take = [&](const Substitutes& rows, RelationId id) {
      return rows.contains(id) ? catalog_.release(rows.at(id)) : nullptr;
    };
    for (RelationId id = 0; id < schedule_.schema.first_given; ++id) {
      const RelationId stored = schedule_.schema.stored(id);
      if (!changes_.differences().has(stored)) continue;
      made.of_relation[id] = {take(changes_.differences().gained, stored), take(changes_.differences().lost, stored)};
    }
    return made;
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
    for (const RelationId id : stratum.relations) rows += catalog_.living_rows(id);
    return rows;
  }

  [[nodiscard]] bool is_new(const frontend::Rule& rule) const {
    return std::ranges::count(edits_.new_rules, rule.position) > 0;
  }

  [[nodiscard]] bool has_changed(const std::set<RelationId>& relations) const {
    return std::ranges::any_of(relations, [&](RelationId id) { return changes_.has(id); });
  }

  /// One stratum could not vouch for the requests of another.
  void drop_shared_memos() {
    std::set<RelationId> seen;
    for (const Stratum& stratum : schedule_.strata)
      for (const RelationId memo : scheduler_.dependencies(stratum).memos)
        if (!seen.insert(memo).second) {
          catalog_.drop(memo);
          shared_memos_.insert(memo);
        }
  }

  void note_given_facts() {
    for (RelationId id = 0; id < schedule_.schema.first_given; ++id) {
      const RelationId given = schedule_.schema.given(id);
      if (!followed_.contains(given)) continue;
      std::optional<RelationId> gained;
      if (catalog_.settled_rows(given) < catalog_.rows(given)) {
        // Some of the new rows may have been withdrawn again.
        StoredRelation& list = catalog_.relation(given);
        if (list.has_removed_rows()) list.require_set();
        const relational::RowSpan fresh{catalog_.settled_rows(given), list.size()};
        gained = list.has_removed_rows() ? changes_.adopt(given, "gained", list.gather(list.find(list, fresh)))
                                         : scratch_.adopt(given, "gained", list.rows_from(fresh.begin));
      }
      auto withdrawn = edits_.withdrawn.extract(id);
      changes_.note_exactly(
          given,
          withdrawn ? std::optional(scratch_.adopt(given, "withdrawn", std::move(withdrawn.mapped()))) : std::nullopt,
          gained);
    }
  }

  bool bring_up_to_date(Scheduler::Wave wave) {
    executor_.observer.note_strata(wave.size(), schedule_.strata.size());
    std::vector<const Stratum*> afresh;
    std::vector<StratumReport> reports;
    for (const Stratum* stratum : wave) {
      StratumReport report;
      const Method method = choose_method(*stratum);
      if (method == Method::Skip) continue;
      if ((method == Method::Resume && maintain(*stratum, report)) || !executor_.ok()) {
        publish(executor_, schedule_, *stratum, std::move(report));
        if (!executor_.ok()) return false;
        continue;
      }
      report.time = {};
      afresh.push_back(stratum);
      reports.push_back(std::move(report));
    }
    for (const Stratum* stratum : afresh) set_rows_aside(*stratum);
    demand_.derive(afresh, reports);
    for (std::size_t at = 0; at < afresh.size(); ++at) {
      publish(executor_, schedule_, *afresh[at], std::move(reports[at]));
      settle_memos(catalog_, *afresh[at]);
    }
    for (const RelationId memo : shared_memos_) catalog_.settle(memo, std::nullopt);
    return executor_.ok() && changes_.settle();
  }

  Method choose_method(const Stratum& stratum) {
    const planner::Dependencies& needs = scheduler_.dependencies(stratum);
    if (needs.uses_autoinc || !cost_of(stratum)) return Method::Afresh;
    bool has_new_rules = std::ranges::any_of(stratum.iterated_rules, [&](const auto& rule) { return is_new(rule); });
    stratum.for_each_rule([&](const planner::Rule& rule) { has_new_rules = has_new_rules || is_new(rule); });
    const std::set<RelationId> read = needs.all();
    if (!has_new_rules && !has_changed(read)) return Method::Skip;
    if (!needs.is_monotone || std::ranges::any_of(read, [&](RelationId id) { return changes_.is_unknown(id); }))
      return Method::Afresh;
    const bool is_cheap =
        rows_of(stratum) < executor_.options.tuning.rows_worth_updating &&
        cost_of(stratum) < (catalog_.backend().stream() == nullptr ? kLeastCostOnCpu : kLeastCostOnGpu);
    return is_cheap && (rows_of(stratum) == 0 || may_lose(stratum)) ? Method::Afresh : Method::Resume;
  }

  [[nodiscard]] bool may_lose(const Stratum& stratum) const {
    const planner::Dependencies& needs = scheduler_.dependencies(stratum);
    const auto& [gained, lost] = changes_.differences();
    return std::ranges::any_of(needs.joined, [&lost = lost](RelationId id) { return lost.contains(id); }) ||
           std::ranges::any_of(needs.negated, [&gained = gained](RelationId id) { return gained.contains(id); }) ||
           has_changed(needs.aggregated);
  }

  /// Empties the stratum's relations and memos. The relations that are followed keep their old rows aside.
  void set_rows_aside(const Stratum& stratum) {
    for (const RelationId memo : scheduler_.dependencies(stratum).memos)
      if (catalog_.schema()[memo].aggregate) catalog_.drop(memo);
    for (const RelationId id : stratum.relations) {
      // What the planner has added to a changed program has no past.
      const bool has_past = is_declared(stratum, id) || catalog_.has_storage(id) || catalog_.cost_if_settled(id);
      std::unique_ptr<StoredRelation> former = catalog_.release(id);
      if (!followed_.contains(id)) continue;
      has_past ? changes_.note(id, scratch_.adopt(id, "former", std::move(former)), id) : changes_.note_unknown(id);
    }
  }

  [[nodiscard]] bool is_declared(const Stratum& stratum, RelationId id) const {
    return std::ranges::any_of(stratum.declared, [&](RelationId own) { return schedule_.schema.stored(own) == id; });
  }

  /// Returns false if the stratum had better be computed afresh, or the run has failed. The report's time becomes a
  /// guess at what computing it afresh would now take.
  bool maintain(const Stratum& stratum, StratumReport& report) {
    const auto start = std::chrono::steady_clock::now();
    const auto rows_before = static_cast<double>(rows_of(stratum));
    const Seconds cost = cost_of(stratum).value_or(Seconds{});
    report.updated = delete_and_rederive(stratum, report);
    const double growth = std::max(static_cast<double>(rows_of(stratum)) / std::max(rows_before, 1.0), 1.0);
    report.time = std::min<Seconds>(cost * growth, cost + (std::chrono::steady_clock::now() - start));
    return report.updated;
  }

  bool delete_and_rederive(const Stratum& stratum, StratumReport& report) {
    Substitutes overdeleted;
    Substitutes arriving;
    for (const RelationId id : stratum.relations) arriving[id] = scratch_.add_like(id, "arriving");
    const auto find_arrivals = [&] {
      const auto is_new_rule = [&](const planner::Rule& rule) { return is_new(rule); };
      return executor_.derive(
          planner::arriving_stratum(stratum, changes_.differences(), overdeleted, is_new_rule, arriving), report);
    };
    const bool goes_on = !may_lose(stratum) ? find_arrivals() : with_patience(stratum, [&] {
      return (!has_changed(scheduler_.dependencies(stratum).aggregated) ||
              follow_aggregates(stratum, executor_, scratch_, changes_)) &&
             overdelete(stratum, overdeleted, report) && find_arrivals();
    });
    if (goes_on) apply(stratum, overdeleted, arriving, report);
    for (const Substitutes* used : {&overdeleted, &arriving})
      for (const auto& [id, rows] : *used) catalog_.drop(rows);
    return goes_on;
  }

  /// Gives the work up if it takes too long beside computing the stratum afresh.
  bool with_patience(const Stratum& stratum, const std::function<bool()>& work) {
    const double share = executor_.options.tuning.patience;
    executor_.patience = share * std::max(cost_of(stratum).value_or(Seconds{}), kLeastPatience);
    const bool is_done = work();
    if (std::exchange(executor_.patience, std::nullopt) < Seconds{} && !executor_.watchdog.has_fired() &&
        executor_.evaluation.status == Status::Cancelled) {
      executor_.evaluation.status = Status::Converged;
      executor_.evaluation.message.clear();
      // Some of them may have requests that were never answered.
      for (const RelationId memo : scheduler_.dependencies(stratum).memos) catalog_.drop(memo);
    }
    return is_done;
  }

  bool overdelete(const Stratum& stratum, Substitutes& overdeleted, StratumReport& report) {
    const planner::Tuning& tuning = executor_.options.tuning;
    const double most = tuning.patience / 2 * static_cast<double>(rows_of(stratum) + tuning.rows_worth_updating);
    const auto too_many = static_cast<u64>(most < 0x1p62 ? most : 0x1p62) + 1;
    for (const RelationId id : stratum.relations) overdeleted[id] = scratch_.add_like(id, "overdeleted", too_many);
    const std::optional<Stratum> overdeletion =
        planner::overdeletion_stratum(stratum, changes_.differences(), overdeleted);
    return overdeletion && executor_.derive(*overdeletion, report) &&
           std::ranges::all_of(overdeletion->relations, [&](RelationId id) { return catalog_.rows(id) < too_many; });
  }

  /// Takes the overdeleted rows out, and resumes the loop with the arrivals.
  void apply(const Stratum& stratum, const Substitutes& overdeleted, const Substitutes& arriving,
             StratumReport& report) {
    std::map<RelationId, std::optional<RelationId>> removed;
    for (const auto& [id, candidates] : overdeleted) {
      if (catalog_.rows(candidates) == 0) continue;
      const ActivityScope scope = executor_.observer.spend_on(Activity::Growing);
      const Tensor<Value> rows = catalog_.rows_among(id, candidates);
      if (catalog_.removes_lazily(id, rows.rows())) executor_.extend_indexes(id, catalog_.indexes_behind(id));
      catalog_.remove_rows(id, rows.view());
      if (followed_.contains(id)) removed[id] = changes_.adopt(id, "removed", rows);
    }
    std::map<RelationId, u64> ends;
    for (const RelationId id : stratum.relations) ends[id] = catalog_.end_of(id);
    if (executor_.ok() &&
        std::ranges::any_of(arriving, [&](const auto& rows) { return catalog_.rows(rows.second) > 0; })) {
      for (const RelationId id : stratum.relations) {
        const std::vector<Range> none(catalog_.schema()[id].columns.size());
        catalog_.has_storage(id)
            ? catalog_.reopen(id)
            : catalog_.create(id, none, executor_.options.tuning.initial_rows, Derivations::MayRepeat, false);
      }
      executor_.derive(planner::resuming_stratum(stratum, arriving, catalog_.schema()), report);
    }
    if (!executor_.ok()) return;
    for (const auto& [id, end] : ends) {
      if (!followed_.contains(id)) continue;
      std::optional<RelationId> added;
      if (end < catalog_.end_of(id))
        added = scratch_.adopt(id, "added", catalog_.relation(id).rows_from(catalog_.place_of(id, end)));
      changes_.note(id, removed[id], added);
    }
  }

  Executor& executor_;
  Catalog& catalog_;
  const planner::Schedule& schedule_;
  Edits edits_;
  Scheduler scheduler_{schedule_.strata, schedule_.schema};
  Scratch scratch_{executor_};
  Demand demand_{schedule_, executor_, scratch_};
  Changes changes_{executor_, scratch_};
  std::set<RelationId> followed_;  ///< The program's relations, and what the settled strata read.
  std::set<RelationId> shared_memos_;
};

}  // namespace

RunChanges run_update(Executor& executor, const planner::Schedule& schedule, Edits edits) {
  return Update(executor, schedule, std::move(edits)).run();
}

}  // namespace warplog::runtime
