#include "planner/stratum/chains.hpp"

#include <algorithm>

namespace warplog::planner {

bool has_shape_of_chain(const Pipeline& pipeline) {
  using enum relational::StepKind;
  if (pipeline.has_late_delta()) return false;
  std::vector<relational::StepKind> kinds;
  for (const Stage& stage : pipeline.stages) {
    const bool is_plain = std::ranges::all_of(stage.inputs, &Term::is_variable) &&
                          std::ranges::count(stage.outputs, relational::kRowNumber, &Output::column) == 0;
    const bool is_hop = stage.inputs.size() == 1 && stage.outputs.size() == 1;
    if (!is_plain || (stage.step.kind == Expand && !is_hop)) return false;
    kinds.push_back(stage.step.kind);
  }
  return kinds == std::vector{Scan, Expand, Emit} || kinds == std::vector{Scan, Expand, Expand, Emit} ||
         kinds == std::vector{Scan, Expand, Distinct, Expand, Emit};
}

}  // namespace warplog::planner
