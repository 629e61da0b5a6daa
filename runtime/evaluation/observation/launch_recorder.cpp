#include "runtime/evaluation/observation/launch_recorder.hpp"

#include <algorithm>
#include <array>

#include "planner/stratum/print.hpp"
#include "runtime/evaluation/observation/step_tallies.hpp"

namespace warplog::runtime {
namespace {

using relational::Lap;
using relational::StepCounters;
using relational::StepKind;

constexpr std::array kEndings{"running",       "converged",   "iteration_limit", "interrupted", "error",
                              "needs_answers", "round_ended", "nearly_full",     "full",        "out_of_range",
                              "index_full",    "over_budget", "yielded",         "contended",   "needs_rows"};
static_assert(kEndings.size() == static_cast<std::size_t>(relational::Status::NeedsRows) + 1);

u64 sum(std::span<const StepCounters> tallies, u64 StepCounters::* field) {
  u64 total = 0;
  for (const StepCounters& tally : tallies) total += tally.*field;
  return total;
}

}  // namespace

LaunchRecorder::LaunchRecorder(Profiler& profiler, const planner::Schema& schema, const SymbolTable& symbols,
                               const planner::Plan& plan)
    : profiler_(profiler), schema_(schema), plan_(plan) {
  const ActivityScope scope(&profiler.timer(), Activity::Profiling);
  const auto symbol_text = [&](Value symbol) { return symbols.text(symbol); };
  for (const planner::Pipeline& pipeline : plan.pipelines) {
    const planner::Rule& rule = *pipeline.variant.rule;
    const std::string head = rule.head.relation == planner::kError ? "" : schema_[rule.head.relation].name;
    accounts_.push_back(
        &profiler_.account_of(rule.position, head, planner::describe_stages(pipeline, schema_, symbol_text)));
  }
}

void LaunchRecorder::record(std::span<const StepCounters> totals, const relational::Control& control, Seconds time) {
  ActivityTimer& timer = profiler_.timer();
  const ActivityScope scope(&timer, Activity::Profiling);
  const auto take_lap = [&](Lap lap) {
    double& launching = timer.seconds(Activity::Launching);
    const double seconds =
        std::min(1e-9 * static_cast<double>(control.laps.nanoseconds[static_cast<u32>(lap)]), launching);
    launching -= seconds;
    return seconds;
  };
  const double passes = take_lap(Lap::Rules);
  const u64 busy = sum(totals, &StepCounters::ticks);
  timer.seconds(Activity::Indexing) += take_lap(Lap::Indexing);
  timer.seconds(Activity::Steering) += take_lap(Lap::Steering) + (busy == 0 ? passes : 0);

  for (std::size_t rule = 0; rule < accounts_.size(); ++rule) {
    if (const u64 own = sum(totals_of_rule(plan_, rule, totals), &StepCounters::ticks))
      accounts_[rule]->plan.seconds += passes * static_cast<double>(own) / static_cast<double>(busy);
    count(rule, totals);
  }
  const relational::Receipt& receipt = control.convergence.receipt();
  profiler_.note_launch({schema_[plan_.tables.relations.front()].name,
                         kEndings[static_cast<std::size_t>(receipt.status)], subject_of(receipt), receipt.rounds,
                         time.count()});
}

void LaunchRecorder::count(std::size_t rule, std::span<const StepCounters> totals) {
  const std::vector<planner::Stage>& stages = plan_.pipelines[rule].stages;
  const std::span<const StepCounters> tallies = totals_of_rule(plan_, rule, totals);
  Profiler::Account& account = *accounts_[rule];
  const u64 new_rows = sum(tallies, &StepCounters::new_rows);
  const double scale = stages.front().rows > 0 ? static_cast<double>(tallies.front().passed) / stages.front().rows : 0;
  account.plan.new_rows += new_rows;

  const planner::CountedRows counted = count_rows(plan_, rule, totals);
  for (std::size_t at = 0; at < stages.size(); ++at) {
    const StepKind kind = stages[at].step.kind;
    const u64 rows = counted[at].value_or(0);
    if (kind == StepKind::Emit) account.duplicates += rows - new_rows;
    if (relational::opens_level(kind)) account.work += rows;
    Profile::Step& shown = account.plan.steps[at];
    if (!counted[at]) shown.rows.reset();
    if (shown.rows) *shown.rows += kind == StepKind::Emit ? new_rows : rows;
    if (at > 0 && kind != StepKind::Distinct && !relational::ends_rule(kind))
      shown.estimated_rows = shown.estimated_rows.value_or(0) + scale * stages[at].rows;
  }
}

void LaunchRecorder::take_back(RelationId relation, u64 rows) {
  for (std::size_t rule = 0; rule < accounts_.size() && rows > 0; ++rule) {
    if (plan_.pipelines[rule].variant.rule->head.relation != relation) continue;
    Profile::Plan& plan = accounts_[rule]->plan;
    const u64 own = std::min(rows, plan.new_rows);
    plan.steps.back().rows = plan.new_rows -= own;
    accounts_[rule]->duplicates += own;
    rows -= own;
  }
}

std::string LaunchRecorder::subject_of(const relational::Receipt& receipt) const {
  using enum relational::Status;
  if (receipt.status == IndexFull) return planner::to_string(plan_.tables.indexes[receipt.subject], schema_);
  if (receipt.status != NearlyFull && receipt.status != Full && receipt.status != OutOfRange) return "";
  return schema_[plan_.tables.relations[receipt.subject]].name;
}

}  // namespace warplog::runtime
