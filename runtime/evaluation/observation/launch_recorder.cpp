#include "runtime/evaluation/observation/launch_recorder.hpp"

#include <algorithm>
#include <array>

#include "planner/stratum/print.hpp"

namespace warplog::runtime {
namespace {

using relational::Lap;
using relational::StepCounters;
using relational::StepKind;

/// More rows of tallies mean less waiting for atomic operations, and more to copy with each launch.
constexpr u64 kMostTallyRows = 64;
constexpr u64 kMostTallyBytes = 32 << 10;
constexpr u32 kTalliesPerLine = relational::kCacheLine / sizeof(StepCounters);

constexpr std::array kEndings{"running",       "converged",   "iteration_limit", "interrupted", "error",
                              "needs_answers", "round_ended", "nearly_full",     "full",        "out_of_range",
                              "index_full",    "over_budget", "yielded",         "contended"};
static_assert(kEndings.size() == static_cast<std::size_t>(relational::Status::Contended) + 1);

void add(StepCounters& total, const StepCounters& part) {
  for (const auto field : {&StepCounters::passed, &StepCounters::sieved, &StepCounters::new_rows, &StepCounters::ticks})
    total.*field += part.*field;
}

u64 sum(std::span<const StepCounters> tallies, u64 StepCounters::* field) {
  u64 total = 0;
  for (const StepCounters& tally : tallies) total += tally.*field;
  return total;
}

}  // namespace

LaunchRecorder::LaunchRecorder(Profiler& profiler, const planner::Schema& schema, const SymbolTable& symbols,
                               const planner::Plan& plan)
    : profiler_(profiler),
      schema_(schema),
      plan_(plan),
      columns_(static_cast<u32>(plan.tables.steps.size() / kTalliesPerLine + 1) * kTalliesPerLine) {
  const ActivityScope scope(&profiler.timer(), Activity::Profiling);
  const auto symbol_text = [&](Value symbol) { return symbols.text(symbol); };
  for (const planner::Pipeline& pipeline : plan.pipelines) {
    const planner::Rule& rule = *pipeline.variant.rule;
    const std::string head = rule.head.relation == planner::kError ? "" : schema_[rule.head.relation].name;
    accounts_.push_back(
        &profiler_.account_of(rule.position, head, planner::describe_stages(pipeline, schema_, symbol_text)));
  }
}

void LaunchRecorder::add_tallies(UploadBatch& state, u32 workers) {
  const u64 rows = std::clamp<u64>(kMostTallyBytes / (columns_ * sizeof(StepCounters)), 1, kMostTallyRows);
  tallies_ = state.add(std::vector<StepCounters>(std::min<u64>(rows, workers) * columns_));
}

relational::TensorView<StepCounters> LaunchRecorder::tallies(const UploadBatch& state) const {
  return {state.view(tallies_).data(), tallies_.count / columns_, columns_};
}

void LaunchRecorder::record(const UploadBatch& state, const relational::Control& control, Seconds time) {
  ActivityTimer& timer = profiler_.timer();
  const ActivityScope scope(&timer, Activity::Profiling);
  std::vector<StepCounters> totals(columns_);
  for (std::size_t row = 0; row < tallies_.count; row += columns_)
    for (u32 step = 0; step < columns_; ++step) add(totals[step], state.read(tallies_, row + step));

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
    const std::span<const StepCounters> tallies = of_rule(totals, rule);
    if (const u64 own = sum(tallies, &StepCounters::ticks))
      accounts_[rule]->plan.seconds += passes * static_cast<double>(own) / static_cast<double>(busy);
    count(rule, tallies);
  }
  const relational::Receipt& receipt = control.convergence.receipt();
  profiler_.note_launch({schema_[plan_.tables.relations.front()].name,
                         kEndings[static_cast<std::size_t>(receipt.status)], subject_of(receipt), receipt.rounds,
                         time.count()});
}

std::span<const StepCounters> LaunchRecorder::of_rule(std::span<const StepCounters> totals, std::size_t rule) const {
  const auto& rules = plan_.tables.rules;
  return totals.first(rule + 1 < rules.size() ? rules[rule + 1].first_step : totals.size())
      .subspan(rules[rule].first_step);
}

/// Apart from constants, which either may have where the other has none, a pipeline's stages are its rule's steps.
void LaunchRecorder::count(std::size_t rule, std::span<const StepCounters> tallies) {
  const std::vector<planner::Stage>& stages = plan_.pipelines[rule].stages;
  const relational::Step* const steps = &plan_.tables.steps[plan_.tables.rules[rule].first_step];
  Profiler::Account& account = *accounts_[rule];
  const u64 new_rows = sum(tallies, &StepCounters::new_rows);
  const double scale = stages.front().rows > 0 ? static_cast<double>(tallies.front().passed) / stages.front().rows : 0;
  account.plan.new_rows += new_rows;

  u64 rows = 0;
  u64 sieved = 0;  // These skip the stages before their lookup. If that is an emit, they count as having reached it.
  std::size_t lookup = 0;
  for (std::size_t at = 0, step = 0; at < stages.size(); ++at) {
    const StepKind kind = stages[at].step.kind;
    if (kind != StepKind::Constant) {
      while (steps[step].kind == StepKind::Constant) ++step;
      const StepCounters& tally = tallies[step++];
      if (kind == StepKind::Emit) {
        account.duplicates += rows - new_rows;
        rows = new_rows;
      } else if (relational::opens_level(kind)) {
        account.work += rows = tally.passed;
        sieved = tally.sieved;
        lookup = at + stages[at].step.sieve;
      } else if (!relational::ends_rule(kind)) {
        rows = tally.passed + (at < lookup ? sieved : 0);
      }
    }
    Profile::Step& shown = account.plan.steps[at];
    if (sieved > 0 && at < lookup && !relational::opens_level(kind)) shown.rows.reset();
    if (shown.rows) *shown.rows += rows;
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
