#include "planner/stratum/improvements.hpp"

#include <algorithm>

namespace warplog::planner {

void skip_beaten_rows(Pipeline& pipeline, const Stratum& stratum) {
  using relational::Priority;
  const Stage& emit = pipeline.stages.back();
  const auto contest = std::ranges::find_if(stratum.deletion_rules, [&](const Rule& rule) {
    return rule.choice && rule.head.relation == emit.relation &&
           (rule.choice->priority == Priority::Least || rule.choice->priority == Priority::Greatest);
  });
  if (!pipeline.variant.delta || emit.step.kind != relational::StepKind::Emit ||
      contest == stratum.deletion_rules.end())
    return;
  const Choice& choice = contest->choice.value();
  const ColumnSet key = *choice.keys.begin();
  const u32 column = choice.first_free_column();
  Stage test{.step = {.kind = relational::StepKind::Improves,
                      .domain = choice.shapes[column].domain,
                      .constant = column,
                      .descends = choice.priority == Priority::Least},
             .relation = emit.relation,
             .key = key,
             .index = IndexKey{emit.relation, key, Holding::Champion},
             .inputs = emit.inputs,
             .rows = emit.rows};
  std::rotate(test.inputs.begin() + column, test.inputs.begin() + column + 1, test.inputs.end());
  pipeline.stages.insert(pipeline.stages.end() - 1, std::move(test));
}

}  // namespace warplog::planner
