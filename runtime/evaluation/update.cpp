#include "runtime/evaluation/update.hpp"

#include <algorithm>
#include <utility>

#include "planner/update_rules.hpp"
#include "runtime/evaluation/scratch.hpp"
#include "runtime/evaluation/stratum_run.hpp"

namespace warplog::runtime {
namespace {

using planner::StandIns;
using planner::Stratum;

/// Deleting and rederiving takes several launches, however little there is to do.
constexpr Seconds kLeastCostWorthUpdating = std::chrono::milliseconds(5);
constexpr Seconds kLeastPatience = std::chrono::milliseconds(2);

/// How a relation differs from what it was. The differences are worked out when a stratum asks for them.
struct Change {
  bool is_known = true;
  std::optional<RelationId> former;   ///< Its rows as they were, if it was computed afresh.
  std::optional<u64> first_new;       ///< Otherwise, where the rows begin that have been added,
  std::optional<RelationId> doubted;  ///< and those that were taken out before that.

  std::optional<RelationId> gained;  ///< May have rows that it had before.
  std::optional<RelationId> lost;
};

class Update {
 public:
  Update(RunContext& context, Edits edits)
      : context_(context), catalog_(context.catalog), schedule_(context.schedule), edits_(std::move(edits)) {}

  void run() {
    for (const Stratum& stratum : schedule_.strata) {
      const std::optional<planner::Needs>& needs =
          needs_.emplace_back(cost_of(stratum) ? std::optional(planner::needs_of(stratum, schedule_)) : std::nullopt);
      if (!needs) continue;
      followed_.insert(needs->joined.begin(), needs->joined.end());
      followed_.insert(needs->judged.begin(), needs->judged.end());
    }
    note_given_facts();
    for (std::size_t at = 0; at < schedule_.strata.size() && context_.is_going_well(); ++at) {
      ++context_.strata_begun;
      bring_up_to_date(schedule_.strata[at], needs_[at]);
    }
  }

 private:
  enum class Method : std::uint8_t { Skip, CarryOn, Afresh };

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
    for (RelationId id = 0; id < schedule_.first_given; ++id) {
      const RelationId given = schedule_.given(id);
      if (!followed_.contains(given)) continue;
      if (const u64 settled = settled_facts(context_, id); settled < catalog_.rows(given))
        changes_[given].first_new = settled;
      if (auto withdrawn = edits_.withdrawn.extract(id))
        changes_[given].lost = scratch_.adopt(given, "withdrawn", std::move(withdrawn.mapped()));
    }
  }

  void bring_up_to_date(const Stratum& stratum, const std::optional<planner::Needs>& needs) {
    StratumReport report{stratum.declared};
    const Method method = needs ? choose_method(stratum, *needs, report) : Method::Afresh;
    if (method == Method::Skip || !context_.is_going_well()) return;

    const auto start = std::chrono::steady_clock::now();
    const u64 rows_before = rows_of(stratum);
    Seconds cost = cost_of(stratum).value_or(Seconds{});
    report.updated = needs && method == Method::CarryOn && carry_on(stratum, *needs, report);
    if (report.updated) {
      const double growth = static_cast<double>(rows_of(stratum)) / static_cast<double>(rows_before);
      cost = std::min<Seconds>(cost * growth, cost + (std::chrono::steady_clock::now() - start));
    } else if (context_.is_going_well()) {
      cost = compute_afresh(stratum, report);
    }
    if (stratum.has_own_rules) context_.evaluation.strata.push_back(std::move(report));
    for (const RelationId id : stratum.relations) catalog_.settle(id, cost);
    for (const RelationId id : stratum.declared) refresh_view(id);
  }

  Method choose_method(const Stratum& stratum, const planner::Needs& needs, StratumReport& report) {
    if (needs.counts) return Method::Afresh;
    const bool is_cheap =
        rows_of(stratum) < context_.options.tuning.rows_worth_updating && cost_of(stratum) < kLeastCostWorthUpdating;
    const auto is_new_rule = [&](const planner::Rule& rule) { return is_new(rule); };
    bool is_touched = false;
    for (const auto* rules : {&stratum.seed_rules, &stratum.loop_rules, &stratum.judging_rules})
      is_touched = is_touched || std::ranges::any_of(*rules, is_new_rule);

    for (const auto* relations : {&needs.judged, &needs.joined})
      for (const RelationId id : *relations) {
        const auto found = changes_.find(id);
        if (found == changes_.end()) continue;
        Change& change = found->second;
        if (!change.is_known || (is_cheap && change.former) || !work_out(id, change, report)) return Method::Afresh;
        if (!change.gained && !change.lost) continue;
        if (relations == &needs.judged || (is_cheap && change.lost)) return Method::Afresh;
        is_touched = true;
      }
    if (!is_touched) return Method::Skip;
    return needs.is_monotone && rows_of(stratum) > 0 ? Method::CarryOn : Method::Afresh;
  }

  bool work_out(RelationId id, Change& change, StratumReport& report) {
    const auto difference = [&](RelationId from, RelationId without, const char* adjective) {
      if (catalog_.rows(from) == 0 || !context_.is_going_well()) return std::optional<RelationId>();
      const RelationId rest = scratch_.add_like(id, adjective);
      scratch_.derive(planner::difference_stratum(from, without, rest, schedule_), report);
      return catalog_.rows(rest) > 0 ? std::optional(rest) : std::nullopt;
    };
    if (const auto former = std::exchange(change.former, std::nullopt)) {
      change.gained = difference(id, *former, "gained");
      change.lost = difference(*former, id, "lost");
      catalog_.drop(*former);
    }
    if (const auto first = std::exchange(change.first_new, std::nullopt); first && *first < catalog_.rows(id))
      change.gained = scratch_.adopt(id, "gained", catalog_.relation(id).rows_from(*first));
    if (const auto doubted = std::exchange(change.doubted, std::nullopt)) {
      change.lost = difference(*doubted, id, "lost");
      if (!change.lost && change.gained && catalog_.rows(*change.gained) == catalog_.rows(*doubted))
        change.gained.reset();
      catalog_.drop(*doubted);
    }
    return context_.is_going_well();
  }

  Seconds compute_afresh(const Stratum& stratum, StratumReport& report) {
    for (const RelationId id : stratum.relations) {
      // What the planner has added to a changed program has no past.
      const bool has_past = id < schedule_.first_given || catalog_.has_storage(id) || catalog_.cost_if_settled(id);
      std::unique_ptr<Relation> former = catalog_.release(id);
      if (!followed_.contains(id)) continue;
      changes_[id].is_known = has_past;
      if (has_past) changes_[id].former = scratch_.adopt(id, "former", std::move(former));
    }
    const auto start = std::chrono::steady_clock::now();
    scratch_.derive(stratum, report);
    return std::chrono::steady_clock::now() - start;
  }

  /// Returns false if the stratum had better be computed afresh, or the run has failed.
  bool carry_on(const Stratum& stratum, const planner::Needs& needs, StratumReport& report) {
    StandIns gained;
    StandIns lost;
    for (const RelationId id : needs.joined) {
      const auto change = changes_.find(id);
      if (change == changes_.end()) continue;
      if (const auto rows = change->second.gained) gained[id] = *rows;
      if (const auto rows = change->second.lost) lost[id] = *rows;
    }
    StandIns doubted;
    StandIns arriving;
    for (const RelationId id : stratum.relations) arriving[id] = scratch_.add_like(id, "arriving");
    const auto find_arrivals = [&] {
      const auto is_new_rule = [&](const planner::Rule& rule) { return is_new(rule); };
      return scratch_.derive(planner::arriving_stratum(stratum, gained, doubted, is_new_rule, arriving), report);
    };

    const bool goes_on = lost.empty() ? find_arrivals() : patiently(stratum, [&] {
      return find_doubted_rows(stratum, lost, doubted, report) && find_arrivals();
    });
    if (goes_on) {
      for (const auto& [id, rows] : doubted) {
        const ActivityScope scope = context_.spend_on(Activity::Growing);
        catalog_.remove_rows(id, rows);
        changes_[id].doubted = rows;
      }
      for (const RelationId id : stratum.relations) changes_[id].first_new = catalog_.rows(id);
      resume(stratum, arriving, report);
    }
    for (const auto& [id, rows] : doubted)
      if (!followed_.contains(id) || !changes_[id].doubted) catalog_.drop(rows);
    for (const auto& [id, rows] : arriving) catalog_.drop(rows);
    return goes_on;
  }

  /// Gives the work up if it takes too long beside computing the stratum afresh.
  bool patiently(const Stratum& stratum, const std::function<bool()>& work) {
    const Seconds time =
        context_.options.tuning.patience * std::max(cost_of(stratum).value_or(Seconds{}), kLeastPatience);
    bool is_done = false;
    if (!context_.watchdog->cuts_short(time, [&] { is_done = work(); }) || is_done) return is_done;
    if (context_.evaluation.status == Status::Cancelled) {
      context_.evaluation.status = Status::Converged;
      context_.evaluation.message.clear();
      catalog_.recover();
    }
    return false;
  }

  bool find_doubted_rows(const Stratum& stratum, const StandIns& lost, StandIns& doubted, StratumReport& report) {
    const double most = context_.options.tuning.patience / 2 * static_cast<double>(rows_of(stratum));
    const auto too_many = static_cast<u64>(std::min(most, 0x1p62)) + 1;
    for (const RelationId id : stratum.relations) {
      doubted[id] = scratch_.add_like(id, "doubted");
      schedule_.relations[doubted[id]].size_limit = too_many;
    }
    const std::optional<Stratum> doubting = planner::doubting_stratum(stratum, lost, doubted);
    return doubting && scratch_.derive(*doubting, report) &&
           std::ranges::all_of(doubting->relations, [&](RelationId id) { return catalog_.rows(id) < too_many; });
  }

  void resume(const Stratum& stratum, const StandIns& arriving, StratumReport& report) {
    if (std::ranges::all_of(arriving, [&](const auto& rows) { return catalog_.rows(rows.second) == 0; })) return;
    for (const RelationId id : stratum.relations) catalog_.reopen(id);
    scratch_.derive(planner::resuming_stratum(stratum, arriving, schedule_), report);
  }

  void refresh_view(RelationId id) {
    const auto view = schedule_.views.find(id);
    if (view == schedule_.views.end() || !context_.is_going_well()) return;
    catalog_.drop(view->second.relations.front());
    if (!context_.options.watched.contains(id)) return;
    const RelationId rows = list_view(context_, id);
    if (context_.is_going_well()) tell_rows(context_, id, 0, rows, 0);
  }

  RunContext& context_;
  Catalog& catalog_;
  planner::Schedule& schedule_;
  Edits edits_;
  Scratch scratch_{context_};
  std::vector<std::optional<planner::Needs>> needs_;  ///< Of each stratum that is settled.
  std::set<RelationId> followed_;                     ///< What those read.
  std::map<RelationId, Change> changes_;
};

}  // namespace

u64 settled_facts(RunContext& context, RelationId relation) {
  const RelationId given = context.schedule.given(relation);
  if (!context.catalog.has_storage(given)) return 0;
  const std::vector<RoundMark>& marks = context.catalog.relation(given).rounds();
  return marks.empty() ? 0 : marks.back().end;
}

void update_strata(RunContext& context, Edits edits) {
  context.catalog.drop_answers();
  context.catalog.import_records();
  context.next_number = 0;
  Update(context, std::move(edits)).run();
  for (RelationId id = 0; id < context.schedule.first_given; ++id) {
    const RelationId given = context.schedule.given(id);
    if (context.catalog.has_storage(given))
      context.catalog.relation(given).note_round({0, context.catalog.rows(given)});
  }
}

RelationId list_view(RunContext& context, RelationId relation) {
  const auto view = context.schedule.views.find(relation);
  if (view == context.schedule.views.end()) return relation;
  const RelationId rows = view->second.relations.front();
  if (context.catalog.cost_if_settled(rows)) return rows;
  context.catalog.drop(rows);
  context.catalog.import_records();
  StratumReport report;
  StratumRun(context, view->second, report).run();
  if (context.is_going_well()) context.catalog.settle(rows, Seconds{});
  return rows;
}

}  // namespace warplog::runtime
