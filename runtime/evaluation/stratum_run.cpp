#include "runtime/evaluation/stratum_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "planner/distinct_rows.hpp"
#include "planner/print.hpp"
#include "planner/ranges.hpp"
#include "relational/errors.hpp"
#include "runtime/evaluation/launcher.hpp"
#include "runtime/evaluation/responders.hpp"

namespace warplog::runtime {
namespace {

using relational::Repetition;
using Ending = relational::Status;

/// Planning again after this many times the work keeps its cost, and that of a poor plan, in proportion.
constexpr u64 kBudgetGrowth = 4;

/// How far a recursive relation is expected to outgrow what it starts from.
constexpr double kExpectedGrowth = 16;

/// An estimate can be far too high, so it claims no more rows than these, or than its rule scans.
constexpr double kMostRowsOnTrust = 4 << 20;

}  // namespace

bool tell_rows(RunContext& context, RelationId relation, u64 round, RelationId holder, u64 first) {
  if (context.catalog.rows(holder) == first) return true;
  const ActivityScope scope = context.spend_on(Activity::Listening);
  const Tensor<Value> rows = context.catalog.relation(holder).living_rows(first);
  if (rows.rows() == 0) return true;
  context.catalog.export_records();
  context.backend().finish();
  const bool goes_on = context.options.watcher(relation, round, rows.view());
  // The listener may have put work of its own on the stream.
  context.backend().finish();
  if (goes_on) return true;
  context.evaluation.status = Status::ListenerFailed;
  context.evaluation.message =
      fmt::format("the debug listener failed on round {} of {}", round, context.schedule.relations[relation].name);
  return false;
}

void StratumRun::run() {
  const TraceRange range(("stratum " + context_.schedule.relations[stratum_.relations.front()].name).c_str());
  try {
    evaluate();
  } catch (const relational::OutOfMemory& shortage) {
    give_up(Status::MemoryLimit, fmt::format("out of memory ({})", shortage.what()));
  }
}

void StratumRun::give_up(Status status, const std::string& cause) {
  const auto rows_of = [&](RelationId id) { return catalog_.is_growing(id) ? catalog_.relation(id).rows_so_far() : 0; };
  const RelationId largest = std::ranges::max(stratum_.relations, {}, rows_of);
  std::string message =
      fmt::format("{}: {} has {} rows", cause, context_.schedule.relations[largest].name, rows_of(largest));

  const planner::Rule* rule = feeder_ != nullptr && feeder_->head.relation == largest ? feeder_ : nullptr;
  for (const auto* rules : {&stratum_.loop_rules, &stratum_.seed_rules})
    for (const planner::Rule& candidate : *rules | std::views::reverse)
      if (rule == nullptr && candidate.head.relation == largest) rule = &candidate;
  if (rule != nullptr && rule->position.line > 0)
    message += fmt::format(", fed by the rule at {}:{}", rule->position.file, rule->position.line);
  context_.evaluation.status = status;
  context_.evaluation.message = std::move(message);
}

planner::Plan StratumRun::plan_seeds() {
  const ActivityScope scope = context_.spend_on(Activity::Planning);
  return planner::plan_seeds(stratum_, catalog_, context_.options.tuning);
}

planner::Plan StratumRun::plan_loop(const planner::Plan* incumbent) {
  const ActivityScope scope = context_.spend_on(Activity::Planning);
  return planner::plan_loop(stratum_, catalog_, context_.options.tuning, incumbent);
}

void StratumRun::evaluate() {
  planner::Plan seeds = plan_seeds();
  if (std::ranges::count(seeds.tables.rules, relational::Phase::Derive, &relational::RuleEntry::phase) == 0) return;
  catalog_.is_growing(stratum_.relations.front()) ? widen_reopened_relations() : create_relations(seeds);
  for (const RelationId id : context_.options.watched)
    if (stratum_.derives(id) && !stratum_.declared.empty()) rows_told_[id] = catalog_.rows(id);

  const bool recursive = !stratum_.loop_rules.empty();
  if (!run_plan(std::move(seeds), recursive || !stratum_.has_own_rules ? Repetition::Seed : Repetition::Once)) return;
  if (recursive && !run_plan(plan_loop(), Repetition::Fixpoint)) return;

  const ActivityScope scope = context_.spend_on(Activity::Growing);
  for (const RelationId id : stratum_.relations) {
    catalog_.finish(id);
    if (!context_.options.describe_plans) continue;
    const Relation& relation = catalog_.relation(id);
    report_.plan += fmt::format("  relation {}: {} rows of {} bytes, {}\n", context_.schedule.relations[id].name,
                                relation.size(), relation.layout().words * sizeof(Word),
                                planner::to_string(relation.set_kind(), planner::TableUse::Set));
  }
}

void StratumRun::create_relations(const planner::Plan& seeds) {
  const ActivityScope scope = context_.spend_on(Activity::Growing);
  std::map<RelationId, double> expected;
  double all_seeds = 0;
  for (const planner::Pipeline& pipeline : seeds.pipelines) {
    if (pipeline.variant.phase != relational::Phase::Derive) continue;
    const double rows = std::min(pipeline.stages.back().rows, std::max(pipeline.stages.front().rows, kMostRowsOnTrust));
    expected[pipeline.variant.rule->head.relation] += rows;
    all_seeds += rows;
  }
  // Less room than the workers fill in a moment would cost a launch, and save next to nothing.
  const double least_growth = static_cast<double>(catalog_.workshop().rows_in_flight()) / 4;
  const double growth = stratum_.loop_rules.empty()
                            ? 0
                            : std::min(std::max(kExpectedGrowth * all_seeds, least_growth), kMostRowsOnTrust) /
                                  static_cast<double>(stratum_.relations.size());

  planner::RangesOfRelations nothing_yet;
  for (const RelationId id : stratum_.relations) nothing_yet[id].resize(context_.schedule.relations[id].columns.size());
  const planner::Tuning& tuning = context_.options.tuning;
  for (auto& [id, ranges] : planner::infer_ranges(stratum_, std::move(nothing_yet), catalog_)) {
    const u64 rows = tuning.trusts_estimates()
                         ? std::min(static_cast<u64>(expected[id] + growth), stratum_.enough.value_or(~u64{0}))
                         : 0;
    Arrivals arrivals = stratum_.judges(id) ? Arrivals::MayDie : Arrivals::MayRepeat;
    if (tuning.skips_sets && planner::derives_distinct_rows(stratum_, context_.schedule, catalog_))
      arrivals = Arrivals::Distinct;
    if (catalog_.is_updatable() && !stratum_.declared.empty())
      std::ranges::transform(ranges, ranges.begin(), planner::with_headroom);
    catalog_.create(id, std::move(ranges), std::max(rows, tuning.initial_rows), arrivals);
  }
}

void StratumRun::widen_reopened_relations() {
  const ActivityScope scope = context_.spend_on(Activity::Growing);
  planner::RangesOfRelations present;
  for (const RelationId id : stratum_.relations) present[id] = catalog_.relation(id).ranges();
  for (auto& [id, ranges] : planner::infer_ranges(stratum_, std::move(present), catalog_)) {
    if (ranges == catalog_.relation(id).ranges()) continue;
    std::ranges::transform(ranges, ranges.begin(), planner::with_headroom);
    catalog_.lay_out(id, std::move(ranges));
  }
}

bool StratumRun::tell_watcher(u64 round) {
  return std::ranges::all_of(rows_told_, [&](auto& told) {
    const RelationId id = told.first;
    return tell_rows(context_, id, round, id, std::exchange(told.second, catalog_.rows(id)));
  });
}

bool StratumRun::run_plan(planner::Plan plan, Repetition repetition) {
  const planner::Tuning& tuning = context_.options.tuning;
  const bool replans = repetition == Repetition::Fixpoint && plan.has_choices();
  // The first budget grows with what planning costs, and with what the workers can do in that time.
  const u64 workers_worth = catalog_.workshop().workers / 32;
  u64 budget = replans ? tuning.work_budget * (plan.pipelines.size() + workers_worth) : relational::kNoBudget;

  const bool needs_rounds = catalog_.is_updatable() || !rows_told_.empty() || context_.options.profiler != nullptr;
  Launcher launcher(context_, std::move(plan), repetition, {context_.evaluation.rounds, context_.options.max_rounds},
                    !stratum_.declared.empty() && needs_rounds);
  for (;;) {
    if (context_.meter) show_progress();
    const relational::Receipt receipt = launcher.launch(budget);
    ++report_.launches;
    ++context_.evaluation.launches;
    report_.rounds = receipt.rounds;
    context_.evaluation.rounds = receipt.total_rounds;
    if (const planner::Rule* rule = launcher.feeding_rule()) feeder_ = rule;
    if (was_interrupted()) return false;
    if (launcher.has_judged_delta() && !tell_watcher(repetition == Repetition::Fixpoint ? receipt.rounds : 0))
      return false;
    if (receipt.is_final()) return conclude(receipt, launcher.plan());

    const ActivityScope scope = context_.spend_on(Activity::Growing);
    // The receipt names the first cause. Others may have arisen before the workers stopped, so all are seen to.
    for (const RelationId id : launcher.plan().tables.relations) catalog_.relation(id).make_room();
    for (const planner::IndexKey& key : launcher.plan().tables.indexes) catalog_.index(key).make_room();
    if (has_enough()) return true;
    if (receipt.status == Ending::NeedsAnswers && !answer(launcher.plan())) return false;
    const bool widened = widen_ranges();
    const bool over_budget = launcher.batches() > budget;
    if (over_budget) budget = kBudgetGrowth * launcher.batches();
    if (repetition == Repetition::Fixpoint && (widened || over_budget))
      launcher.change_plan(plan_loop(&launcher.plan()));
  }
}

bool StratumRun::has_enough() {
  Relation& relation = catalog_.relation(stratum_.relations.front());
  if (!stratum_.enough || relation.rows_so_far() < *stratum_.enough) return false;
  relation.truncate(relation.rows_so_far());
  return true;
}

void StratumRun::show_progress() {
  Progress progress{.stratum = context_.strata_begun,
                    .strata = context_.schedule.strata.size(),
                    .relation = context_.schedule.relations[stratum_.relations.front()].name,
                    .round = report_.rounds,
                    .bytes = context_.backend().pool().used()};
  for (const RelationId id : stratum_.relations) progress.rows += catalog_.relation(id).rows_so_far();
  context_.meter->set(std::move(progress));
}

bool StratumRun::was_interrupted() {
  if (!context_.watchdog->has_fired()) return false;
  const bool timed_out = context_.watchdog->timed_out();
  give_up(timed_out ? Status::TimeLimit : Status::Cancelled, timed_out ? "out of time" : "cancelled");
  return true;
}

bool StratumRun::conclude(const relational::Receipt& receipt, const planner::Plan& plan) {
  if (context_.options.describe_plans) describe(plan);
  Evaluation& evaluation = context_.evaluation;
  if (receipt.status == Ending::IterationLimit) {
    evaluation.status = Status::IterationLimit;
    evaluation.message = fmt::format("no fixpoint after {} rounds, while deriving {}", receipt.total_rounds,
                                     context_.schedule.relations[stratum_.relations.front()].name);
  } else if (receipt.status == Ending::Raised) {
    const planner::Rule& rule = *plan.pipelines[receipt.subject].variant.rule;
    const std::string cause = rule.head.terms.empty()
                                  ? "division by zero"
                                  : fmt::format("{:?} is not a number of that type",
                                                context_.symbols.text(static_cast<Value>(receipt.amount)));
    evaluation.status = Status::ArithmeticError;
    evaluation.message =
        fmt::format("{}:{}:{}: error: {}", rule.position.file, rule.position.line, rule.position.column, cause);
  }
  return receipt.status == Ending::Converged;
}

bool StratumRun::answer(const planner::Plan& plan) {
  const ActivityScope scope = context_.spend_on(Activity::Answering);
  // In the order of the program, not of the plan, so that counters count alike under every plan.
  std::vector<RelationId> relations = plan.tables.relations;
  std::ranges::sort(relations);
  return std::ranges::all_of(relations, [&](RelationId id) {
    return !context_.schedule.responders.contains(id) || (answer_requests(context_, id, report_) && !was_interrupted());
  });
}

/// Returns whether any relation had met a value that it could not store.
bool StratumRun::widen_ranges() {
  if (std::ranges::none_of(stratum_.relations, [&](RelationId id) { return catalog_.relation(id).lost_values(); }))
    return false;
  planner::RangesOfRelations wanted;
  for (const RelationId id : stratum_.relations) wanted[id] = catalog_.relation(id).wanted_ranges();
  for (auto& [id, ranges] : planner::infer_ranges(stratum_, std::move(wanted), catalog_))
    if (ranges != catalog_.relation(id).ranges()) catalog_.lay_out(id, std::move(ranges));
  return true;
}

void StratumRun::describe(const planner::Plan& plan) {
  report_.plan +=
      planner::to_string(plan, context_.schedule, [&](Value symbol) { return context_.symbols.text(symbol); });
  for (const auto& [memo, text] : std::exchange(report_.aggregate_plans, {})) report_.plan += text;
  for (const planner::IndexKey& key : plan.tables.indexes) {
    const Index& index = catalog_.index(key);
    report_.plan += fmt::format("  index {}: {}\n", planner::to_string(key, context_.schedule),
                                planner::to_string(index.directory_kind(), index.use()));
  }
}

}  // namespace warplog::runtime
