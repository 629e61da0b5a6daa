#include "cluster/spread_stratum.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "cluster/global_aggregates.hpp"
#include "cluster/planning/obstacles.hpp"
#include "cluster/planning/shuffles.hpp"
#include "cluster/rounds.hpp"
#include "planner/stratum/ranges.hpp"
#include "runtime/evaluation/execution/attempts.hpp"

namespace warplog::cluster {
namespace {

using planner::Stratum;

/// A stratum with its shuffles, and where that is to run.
struct Plan {
  Stratum stratum;
  std::vector<Stratum> earlier;
  Placement placement;
  u64 rows = 0;  ///< That its relations were known to have.
};

class SpreadRun {
 public:
  SpreadRun(RunContext& context, Stratum stratum, runtime::StratumReport& report)
      : context_(context),
        executor_(context.executor),
        catalog_(context.catalog),
        statistics_(context.statistics),
        stratum_(std::move(stratum)),
        report_(report) {}

  bool run() {
    if (!evaluate_global_aggregates(context_, stratum_, [&](const Stratum& helper) { return derive_helper(helper); }))
      return false;
    const std::set<RelationId> inputs = inputs_of(stratum_, catalog_.schema());
    context_.census.measure(inputs);
    for (const RelationId id : inputs) input_rows_ += statistics_.rows(id);
    guess_sizes();
    for (next_ = make_plan(); next_;)
      if (!attempt(*std::exchange(next_, nullptr))) return false;
    if (is_thin_ && !derive_on_first()) return false;
    for (const RelationId id : stratum_.relations) statistics_.forget(id);
    return true;
  }

 private:
  [[nodiscard]] PlacementContext placement_context() const {
    return {catalog_.schema(), statistics_, context_.settings, [this](RelationId id, const Distribution& copy) {
              return !stratum_.derives(id) && context_.directory.copies_of(id).contains(copy);
            }};
  }

  /// Its launches are the stratum's.
  bool derive_helper(const Stratum& helper) {
    runtime::StratumReport report;
    const bool has_converged = derive_spread(context_, helper, report);
    report_.launches += report.launches;
    report_.plan += report.plan;
    return has_converged;
  }

  /// A relation that has no rows yet is taken to get as many as the largest atom of its rules has.
  void guess_sizes() {
    std::set<RelationId> unknown;
    for (const RelationId id : stratum_.relations) {
      const std::size_t arity = catalog_.schema()[id].columns.size();
      if (statistics_.has_sample(id) && statistics_.rows(id) > 0) continue;
      statistics_.set(id, {0, std::vector<Range>(arity), planner::Sample(0, arity, 0, {})});
      unknown.insert(id);
    }
    // The loop comes twice, as a rule may read what a later one derives.
    for (const auto* rules : {&stratum_.seed_rules, &stratum_.loop_rules, &stratum_.loop_rules})
      for (const planner::Rule& rule : *rules) {
        u64 rows = 1;
        for (const planner::Atom& atom : rule.body.atoms) rows = std::max(rows, statistics_.rows(atom.relation));
        if (unknown.contains(rule.head.relation) && rows > statistics_.rows(rule.head.relation))
          statistics_.guess(rule, rows);
      }
  }

  std::unique_ptr<Plan> make_plan() {
    const runtime::ActivityScope scope = executor_.observer.spend_on(runtime::Activity::Planning);
    auto plan = std::make_unique<Plan>(Plan{stratum_});
    plan->earlier = add_shuffles(plan->stratum, context_.scratch.schema(), statistics_, context_.settings,
                                 may_take_longer(stratum_, catalog_.schema(), context_.limits_rounds()));
    catalog_.set_schema(context_.scratch.schema());
    plan->placement = place(plan->stratum, placement_context());
    for (const RelationId id : plan->stratum.relations) plan->rows += statistics_.rows(id);
    return plan;
  }

  /// Each time that the rows have grown fourfold, it plans again. Starting again then wastes less than is yet to come.
  bool finds_better_plan(Plan& plan, u64 rows) {
    constexpr double kLeastGain = 1.5;
    if (rows / 4 <= plan.rows || rows < context_.settings.split_rows) return false;
    plan.rows = rows;
    for (const RelationId id : plan.stratum.relations) statistics_.forget(id);
    context_.census.measure(std::set(plan.stratum.relations.begin(), plan.stratum.relations.end()));
    guess_sizes();
    std::unique_ptr<Plan> other = make_plan();
    if (kLeastGain * cost_of(other->placement, placement_context()) >= cost_of(plan.placement, placement_context()))
      return false;
    other->rows = std::max(other->rows, rows);
    next_ = std::move(other);
    return true;
  }

  /// A round of all ranks costs as much as hundreds of rows, so many thin ones outweigh gathering the inputs.
  bool finds_rounds_thin(u64 rows) {
    constexpr u64 kLeastRounds = 2048;
    constexpr u64 kRowsWorthRound = 256;
    is_thin_ = report_.rounds >= kLeastRounds && report_.rounds * kRowsWorthRound > rows + input_rows_;
    return is_thin_;
  }

  bool derive_on_first() {
    for (const RelationId id : inputs_of(stratum_, catalog_.schema())) context_.directory.require(id, {});
    if (executor_.options.describe_plans) report_.plan = "  on rank 0, as it has many thin rounds\n";
    if (context_.ranks.is_first() && !executor_.derive(stratum_, report_)) return false;
    agree_on_rounds();
    return true;
  }

  void agree_on_rounds() {
    const runtime::ActivityScope scope = executor_.observer.spend_on(runtime::Activity::Exchanging);
    const u64 rounds = std::ranges::max(context_.ranks.agree(report_.rounds));
    executor_.evaluation.rounds += rounds - std::exchange(report_.rounds, rounds);
  }

  /// If it gives up for a better plan, that is the next.
  bool attempt(Plan& plan) {
    if (!std::ranges::all_of(plan.earlier, [&](const Stratum& helper) { return derive_helper(helper); })) return false;
    context_.census.measure(inputs_of(plan.stratum, catalog_.schema()));
    const LocalStratum local = make_copies(plan);
    if (executor_.options.describe_plans) report_.plan += to_string(plan.placement, catalog_.schema());
    if (local.needs_peers()) {
      create_relations(plan, local);
      Rounds rounds(context_, plan.stratum, local,
                    [&](u64 rows) { return finds_rounds_thin(rows) || finds_better_plan(plan, rows); });
      executor_.derive_with(rounds, local.stratum, report_);
    } else {
      derive_alone(plan, local);
    }
    if (!executor_.ok()) return false;

    const bool has_given_up = next_ || is_thin_;
    if (has_given_up) runtime::discard(executor_, local.stratum, report_);
    if (next_ && executor_.options.describe_plans) report_.plan += "  given up for a better placement\n";
    catalog_.drop_answers();
    for (const LocalStratum::Outbox& outbox : local.outboxes) catalog_.drop(outbox.id);
    for (const Stratum& helper : plan.earlier) context_.directory.drop(helper.relations.front());
    for (const RelationId id : plan.stratum.relations)
      if (has_given_up || !stratum_.derives(id)) context_.directory.drop(id);
    return true;
  }

  LocalStratum make_copies(const Plan& plan) {
    const runtime::ActivityScope scope = executor_.observer.spend_on(runtime::Activity::Exchanging);
    std::map<RelationId, Copies> copies;
    for (const auto& [id, distributions] : plan.placement.copies)
      for (const Distribution& distribution : distributions)
        copies[id][distribution] = plan.stratum.derives(id) ? context_.directory.declare(id, distribution)
                                                            : context_.directory.require(id, distribution);
    LocalStratum local = localise(
        plan.stratum, plan.placement, context_.scratch.schema(),
        [&](RelationId id, const Distribution& copy) { return copies.at(id).at(copy); }, executor_.host.functions,
        context_.ranks.is_first());
    catalog_.set_schema(context_.scratch.schema());
    return local;
  }

  /// The ranks need nothing of each other, so each may also cut its part into slices.
  void derive_alone(const Plan& plan, const LocalStratum& local) {
    for (const RelationId id : plan.stratum.relations)
      if (executor_.only_counted.contains(id)) executor_.only_counted.insert(context_.directory.source_of(id).second);
    if (executor_.derive(local.stratum, report_)) agree_on_rounds();
  }

  /// Rows come from other ranks, so this one's rules do not tell their ranges.
  void create_relations(const Plan& plan, const LocalStratum& local) {
    constexpr u64 kMostRowsOnTrust = u64{1} << 20;
    if (catalog_.has_spilled()) {
      catalog_.spill(planner::dependencies_of(local.stratum, catalog_.schema()).all());
      executor_.use(*catalog_.device());
    }
    planner::RangesOfRelations nothing_yet;
    for (const RelationId id : plan.stratum.relations) nothing_yet[id].resize(catalog_.schema()[id].columns.size());
    const planner::RangesOfRelations ranges = planner::infer_ranges(plan.stratum, std::move(nothing_yet), statistics_);
    const planner::Tuning& tuning = context_.settings.tuning;
    const bool is_recursive = !plan.stratum.loop_rules.empty();
    const auto create = [&](RelationId copy, RelationId id, const Distribution& form,
                            runtime::Derivations derivations) {
      // One that only other ranks fill gets its room when their rows are announced.
      const auto fills_it = [&](const planner::Rule& rule) { return rule.head.relation == copy; };
      const bool has_seeds = tuning.trusts_estimates() && std::ranges::any_of(local.stratum.seed_rules, fills_it);
      const u64 share = has_seeds ? statistics_.rows(id) / context_.ranks.size() / 8 * 9 : 0;
      catalog_.create(copy, form.stored_ranges(ranges.at(id), context_.ranks.size()),
                      std::max(is_recursive ? std::min(share, kMostRowsOnTrust) : share, tuning.initial_rows),
                      derivations, is_recursive);
    };
    for (const RelationId id : plan.stratum.relations)
      for (const auto& [form, copy] : context_.directory.copies_of(id))
        create(copy, id, form,
               plan.stratum.deletes_from(id) ? runtime::Derivations::MayBeDeleted : runtime::Derivations::MayRepeat);
    for (const LocalStratum::Outbox& outbox : local.outboxes)
      create(outbox.id, outbox.relation, outbox.form, runtime::Derivations::MayRepeat);
  }

  RunContext& context_;
  runtime::Executor& executor_;
  runtime::Catalog& catalog_;
  GlobalStatistics& statistics_;
  Stratum stratum_;
  runtime::StratumReport& report_;
  u64 input_rows_ = 0;
  std::unique_ptr<Plan> next_;
  bool is_thin_ = false;
};

}  // namespace

std::set<RelationId> inputs_of(const Stratum& stratum, const planner::Schema& schema) {
  std::set<RelationId> inputs = planner::dependencies_of(stratum, schema).all();
  std::erase_if(inputs, [&](RelationId id) {
    return schema[id].responder || stratum.derives(id) || (schema[id].is_list && !schema.is_given(id));
  });
  return inputs;
}

Stratum without_idle_rules(Stratum stratum, GlobalStatistics& statistics) {
  for (std::vector<planner::Rule>* rules : {&stratum.seed_rules, &stratum.loop_rules})
    std::erase_if(*rules, [&](const planner::Rule& rule) { return !stratum.can_fire(rule, statistics); });
  return stratum;
}

bool derive_spread(RunContext& context, const Stratum& stratum, runtime::StratumReport& report) {
  context.census.count(inputs_of(stratum, context.catalog.schema()));
  Stratum active = without_idle_rules(stratum, context.statistics);
  if (active.seed_rules.empty()) {
    for (const RelationId id : stratum.relations) context.statistics.forget(id);
    return true;
  }
  context.catalog.export_records();
  context.values.publish();
  return SpreadRun(context, std::move(active), report).run();
}

}  // namespace warplog::cluster
