#include "runtime/evaluation/observation/step_tallies.hpp"

#include <algorithm>

namespace warplog::runtime {
namespace {

using relational::StepCounters;
using relational::StepKind;

/// More rows of tallies mean less waiting for atomic operations, and more to copy with each launch.
constexpr u64 kMostTallyRows = 64;
constexpr u64 kMostTallyBytes = 32 << 10;
constexpr u32 kTalliesPerLine = relational::kCacheLine / sizeof(StepCounters);

void add(StepCounters& total, const StepCounters& part) {
  for (const auto field : {&StepCounters::passed, &StepCounters::sieved, &StepCounters::new_rows, &StepCounters::ticks})
    total.*field += part.*field;
}

}  // namespace

StepTallies::StepTallies(UploadBatch& state, const planner::Plan& plan, u32 workers)
    : columns_(static_cast<u32>(plan.tables.steps.size() / kTalliesPerLine + 1) * kTalliesPerLine) {
  const u64 rows = std::clamp<u64>(kMostTallyBytes / (columns_ * sizeof(StepCounters)), 1, kMostTallyRows);
  tallies_ = state.add(std::vector<StepCounters>(std::min<u64>(rows, workers) * columns_));
}

relational::TensorView<StepCounters> StepTallies::view(const UploadBatch& state) const {
  return {state.view(tallies_).data(), tallies_.count / columns_, columns_};
}

void StepTallies::add_to(std::span<StepCounters> totals, const UploadBatch& state) const {
  for (std::size_t row = 0; row < tallies_.count; row += columns_)
    for (std::size_t step = 0; step < totals.size(); ++step) add(totals[step], state.read(tallies_, row + step));
}

std::span<const StepCounters> totals_of_rule(const planner::Plan& plan, std::size_t rule,
                                             std::span<const StepCounters> totals) {
  const auto& rules = plan.tables.rules;
  return totals.first(rule + 1 < rules.size() ? rules[rule + 1].first_step : totals.size())
      .subspan(rules[rule].first_step);
}

/// Apart from constants, which either may have where the other has none, a pipeline's stages are its rule's steps.
planner::CountedRows count_rows(const planner::Plan& plan, std::size_t rule, std::span<const StepCounters> totals) {
  const std::vector<planner::Stage>& stages = plan.pipelines[rule].stages;
  planner::CountedRows counted;
  u64 rows = 0;
  u64 sieved = 0;  // These skip the stages before their lookup. If that is an emit, they count as having reached it.
  std::size_t lookup = 0;
  for (std::size_t at = 0, step = plan.tables.rules[rule].first_step; at < stages.size(); ++at) {
    const StepKind kind = stages[at].step.kind;
    if (kind != StepKind::Constant) {
      while (plan.tables.steps[step].kind == StepKind::Constant) ++step;
      const StepCounters& tally = totals[step++];
      if (relational::opens_level(kind)) {
        rows = tally.passed;
        sieved = tally.sieved;
        lookup = at + stages[at].step.sieve;
      } else if (!relational::ends_rule(kind)) {
        rows = tally.passed + (at < lookup ? sieved : 0);
      }
    }
    const bool is_skipped = sieved > 0 && at < lookup && !relational::opens_level(kind);
    counted.push_back(is_skipped ? std::nullopt : std::optional(rows));
  }
  return counted;
}

}  // namespace warplog::runtime
