#include "planner/stratum/sieves.hpp"

#include <algorithm>

namespace warplog::planner {
namespace {

using relational::StepKind;

/// Whether a binding may be dropped before these steps without their seeing it.
bool has_no_effect(StepKind kind) {
  return kind == StepKind::Filter || kind == StepKind::Probe || kind == StepKind::Compute || kind == StepKind::Measure;
}

/// Most bindings pass a negation, and most that reach an emit or a distinct have been there before.
bool is_selective(const Stage& stage) {
  return stage.step.kind == StepKind::Emit || stage.step.kind == StepKind::Distinct ||
         (stage.step.kind == StepKind::Probe && !stage.step.negated);
}

u32 distance_to_lookup(const std::vector<Stage>& stages, std::size_t expand) {
  const Term value = Term::of_variable(stages[expand].outputs.front().variable);
  std::vector<Term> made_later;
  for (std::size_t at = expand + 1; at < stages.size(); ++at) {
    const Stage& stage = stages[at];
    const bool has_its_key = std::ranges::find_first_of(stage.inputs, made_later) == stage.inputs.end();
    if (is_selective(stage) && has_its_key && std::ranges::count(stage.inputs, value) == 1)
      return static_cast<u32>(at - expand);
    if (!has_no_effect(stage.step.kind)) break;
    for (const Output& output : stage.outputs) made_later.push_back(Term::of_variable(output.variable));
  }
  return 0;
}

}  // namespace

void place_sieves(Pipeline& pipeline) {
  for (std::size_t at = 0; at < pipeline.stages.size(); ++at) {
    Stage& stage = pipeline.stages[at];
    if (stage.step.kind == StepKind::Expand && stage.outputs.size() == 1)
      stage.step.sieve = distance_to_lookup(pipeline.stages, at);
  }
}

}  // namespace warplog::planner
