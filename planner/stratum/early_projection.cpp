#include "planner/stratum/early_projection.hpp"

#include <algorithm>
#include <bit>

#include "planner/stratum/layout.hpp"
#include "planner/stratum/ranges.hpp"

namespace warplog::planner {

using relational::StepKind;

void remove_duplicates_early(Pipeline& pipeline, const Stratum& stratum, Statistics& statistics, const Tuning& tuning) {
  // Removing a duplicate costs about as much as this many steps.
  constexpr double kLeastWorkPerBinding = 1.5;
  const Rule& rule = *pipeline.variant.rule;
  const std::vector<Stage>& stages = pipeline.stages;
  // A filter remembers across rounds, which is sound only while a binding would lead to the same rows again.
  const auto has = [&](std::size_t from, StepKind kind) {
    return std::any_of(stages.begin() + static_cast<std::ptrdiff_t>(from), stages.end(),
                       [&](const Stage& stage) { return stage.step.kind == kind; });
  };
  if (!stratum.deletion_rules.empty() || pipeline.has_late_delta() || has(0, StepKind::Round) ||
      rule.folds == relational::Reply::Total)
    return;
  const std::vector<std::size_t> last_uses = pipeline.last_uses();
  const std::vector<Range> ranges =
      variable_ranges(rule, [&](RelationId id) -> auto& { return statistics.ranges(id); });

  std::vector<Stage> result;
  std::vector<VariableId> live;
  bool duplicates = false;
  // A binding that a filter has seen must have gone on to the end, and a fold in order must meet them all.
  const bool leaves_bindings = std::ranges::any_of(stages, [](const Stage& stage) {
    return stage.step.is_in_order || (stage.step.kind == StepKind::Track && stage.step.constant > 0);
  });
  for (std::size_t at = 0; at < stages.size(); ++at) {
    const Stage& stage = stages[at];
    duplicates = std::erase_if(live, [&](VariableId variable) { return last_uses[variable] < at; }) > 0 || duplicates;
    // A binding that waits for an answer must get through a second time, and one that searches segments once for each.
    if (duplicates && !leaves_bindings &&
        (stage.step.kind == StepKind::Expand || stage.step.kind == StepKind::Search) && !stage.step.in_segments &&
        !has(at, StepKind::Ask)) {
      pipeline.has_options = true;
      double work = 0;
      for (std::size_t later = at; later + 1 < stages.size(); ++later) work += stages[later].rows;
      Stage distinct{.step = {.kind = StepKind::Distinct}, .rows = stages[at - 1].rows};
      // How many requests a fold gets is only a guess.
      if (constexpr double kMostKeysOfFold = 1 << 20; rule.folds)
        distinct.rows = std::min(distinct.rows, kMostKeysOfFold);
      std::vector<Range> key;
      for (const VariableId variable : live) {
        distinct.inputs.push_back(Term::of_variable(variable));
        key.push_back(ranges[variable]);
      }
      const bool pays =
          work >= tuning.distinct_work && (tuning.distinct_work == 0 || work >= kLeastWorkPerBinding * distinct.rows);
      if (pays && key_space(lay_out_rows(key).columns) != ~u64{0}) {
        result.push_back(std::move(distinct));
        duplicates = false;
      }
    }
    result.push_back(stage);
    for (const Output& output : stage.outputs)
      if (output.variable < rule.variables.size()) live.push_back(output.variable);
    if (relational::opens_level(stage.step.kind) && stage.relation != relational::kNoRelation)
      duplicates =
          duplicates || std::popcount(stage.key) + stage.outputs.size() < statistics.ranges(stage.relation).size();
  }
  pipeline.stages = std::move(result);
}

}  // namespace warplog::planner
