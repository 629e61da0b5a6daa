#include "planner/stratum/first_match.hpp"

#include <algorithm>
#include <span>

namespace warplog::planner {
namespace {

using relational::Reply;
using relational::StepKind;

bool binds(const Stage& stage, const std::vector<bool>& variables) {
  return std::ranges::any_of(stage.outputs, [&](const Output& output) { return variables[output.variable]; });
}

/// The variables on which the last stage depends, as far back as the levels that bind them.
std::vector<bool> needed_variables(const Pipeline& pipeline) {
  std::vector<bool> needed(pipeline.variable_count);
  for (auto stage = pipeline.stages.rbegin(); stage != pipeline.stages.rend(); ++stage) {
    if (stage != pipeline.stages.rbegin() && (relational::opens_level(stage->step.kind) || !binds(*stage, needed)))
      continue;
    for (const Term& input : stage->inputs)
      if (input.is_variable()) needed[input.variable()] = true;
  }
  return needed;
}

/// Whether the stage lists the values of the rule's `min` or `max` in order, and binds nothing else that it needs.
bool lists_in_order(const Stage& stage, const Pipeline& pipeline) {
  const Rule& rule = *pipeline.variant.rule;
  if (!rule.folds || stage.step.kind != StepKind::Search || stage.index.value().summary != relational::Summary::None)
    return false;
  const auto is_value = [&](const Output& output) {
    return output.column == stage.index->order.number && Term::of_variable(output.variable) == rule.head.terms[1];
  };
  return std::ranges::any_of(stage.outputs, is_value) && stage.step.domain == pipeline.stages.back().step.domain;
}

}  // namespace

void stop_at_first_match(Pipeline& pipeline, const Tuning& tuning) {
  std::vector<Stage>& stages = pipeline.stages;
  const Rule& rule = *pipeline.variant.rule;
  if (rule.folds == Reply::Total) return;
  const std::vector<bool> needed = needed_variables(pipeline);

  // What only makes the head's values, which may have to be asked for, comes after the match.
  std::size_t end = stages.size() - 1;
  while (!relational::opens_level(stages[end - 1].step.kind) && binds(stages[end - 1], needed)) --end;
  std::size_t first = end;
  bool is_in_order = false;
  // The calls of a functor should not depend on which match comes first.
  for (std::size_t at = end - 1; at > 0 && stages[at].step.kind != StepKind::Ask && !is_in_order; --at) {
    if (!relational::opens_level(stages[at].step.kind)) continue;
    is_in_order = lists_in_order(stages[at], pipeline);
    if (binds(stages[at], needed) && !is_in_order) break;
    first = at;
  }
  if (first == end) return;
  pipeline.has_options = true;
  const double most = std::ranges::max(std::span(stages).subspan(first, end - first), {}, &Stage::rows).rows;
  const bool searches = std::ranges::any_of(std::span(stages).subspan(first),
                                            [](const Stage& stage) { return stage.step.kind == StepKind::Search; });
  if (!searches && !(most >= tuning.long_run * stages[first - 1].rows)) return;

  stages[first].step.descends = is_in_order && rule.folds == Reply::Greatest;
  const auto tracked = static_cast<VariableId>(pipeline.variable_count++);
  const double rows = stages[first - 1].rows;
  stages.insert(stages.begin() + static_cast<std::ptrdiff_t>(end),
                {.step = {.kind = StepKind::Found}, .inputs = {Term::of_variable(tracked)}, .rows = rows});
  stages.insert(stages.begin() + static_cast<std::ptrdiff_t>(first),
                {.step = {.kind = StepKind::Track}, .outputs = {{0, tracked}}, .rows = rows});
}

}  // namespace warplog::planner
