#include "planner/plan.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "planner/ranges.hpp"

namespace warplog::planner {
namespace {

using relational::Slot;
using relational::Step;
using relational::StepKind;

/// Appends pipelines to a plan's tables, giving each variable a slot in each level that needs it.
class Encoder {
 public:
  Encoder(Plan& plan, const Stratum& stratum, Statistics& statistics)
      : plan_(plan), tables_(plan.tables), statistics_(statistics) {
    for (const RelationId relation : stratum.relations) place(relation, tables_.relations, relation_places_);
  }

  void encode(const Pipeline& pipeline) {
    pipeline_ = &pipeline;
    last_uses_ = pipeline.last_uses();
    slots_.clear();
    next_slot_ = 0;
    tables_.rules.push_back(static_cast<u32>(tables_.steps.size()));
    u32 levels = 0;
    for (std::size_t at = 0; at < pipeline.stages.size(); ++at) {
      encode(pipeline.stages[at], at);
      if (pipeline.stages[at].step.kind <= StepKind::Expand) ++levels;
    }
    tables_.levels = std::max(tables_.levels, levels);
    tables_.slots = std::max(tables_.slots, next_slot_);
  }

 private:
  template <class T>
  static u32 place(const T& item, std::vector<T>& list, std::map<T, u32>& places) {
    const auto [entry, fresh] = places.try_emplace(item, static_cast<u32>(list.size()));
    if (fresh) list.push_back(item);
    return entry->second;
  }

  Slot slot_of(const Term& term) {
    if (term.is_variable()) return slots_.at(term.variable());
    tables_.steps.push_back({.kind = StepKind::Constant, .result = next_slot_, .constant = term.value});
    return next_slot_++;
  }

  u32 target_of(const Stage& stage) {
    if (stage.step.kind == StepKind::Raise) return static_cast<u32>(tables_.rules.size() - 1);
    if (stage.step.kind == StepKind::Distinct) return add_filter(stage);
    if (stage.relation == relational::kNoRelation) return relational::kNoRelation;
    const u32 relation = place(stage.relation, tables_.relations, relation_places_);
    return stage.index ? place(*stage.index, tables_.indexes, index_places_) : relation;
  }

  u32 add_filter(const Stage& stage) {
    const std::vector<Range> ranges =
        variable_ranges(*pipeline_->variant.rule, [&](RelationId id) -> auto& { return statistics_.ranges(id); });
    DuplicateFilter& filter = plan_.filters.emplace_back(DuplicateFilter{.keys = stage.rows});
    for (const Term& input : stage.inputs) filter.ranges.push_back(ranges[input.variable()]);
    return static_cast<u32>(plan_.filters.size() - 1);
  }

  void encode(const Stage& stage, std::size_t at) {
    if (stage.step.kind == StepKind::Constant) {
      slots_[stage.outputs[0].variable] = slot_of(stage.inputs[0]);
      return;
    }
    Step step = stage.step;
    step.target = target_of(stage);
    step.in_index = stage.index.has_value();
    step.operands = static_cast<u32>(tables_.operands.size());
    for (const Term& input : stage.inputs) tables_.operands.push_back(slot_of(input));
    if (step.kind == StepKind::Compute) {
      if (stage.inputs.size() == 1) tables_.operands.push_back(tables_.operands.back());
      step.result = slots_[stage.outputs[0].variable] = next_slot_++;
    } else if (step.kind <= StepKind::Expand) {
      open_level(stage, at, step);
    }
    tables_.steps.push_back(step);
  }

  void open_level(const Stage& stage, std::size_t at, Step& step) {
    step.moves = static_cast<u32>(tables_.moves.size());
    if (step.kind == StepKind::Expand) {
      step.result = next_slot_;
      next_slot_ += 2;
    }
    std::erase_if(slots_, [&](const auto& entry) { return last_uses_[entry.first] <= at; });
    for (auto& [variable, slot] : slots_) {
      tables_.moves.push_back({slot, next_slot_});
      slot = next_slot_++;
      ++step.copy_count;
    }
    for (const Output& output : stage.outputs) {
      // An entry leaves out the key's columns.
      const auto part = static_cast<u32>(std::popcount(all_columns(output.column) & ~stage.key));
      tables_.moves.push_back({part, slots_[output.variable] = next_slot_++});
      ++step.read_count;
    }
  }

  Plan& plan_;
  Tables& tables_;
  Statistics& statistics_;
  std::map<RelationId, u32> relation_places_;
  std::map<IndexKey, u32> index_places_;

  const Pipeline* pipeline_ = nullptr;
  std::vector<std::size_t> last_uses_;
  std::map<VariableId, Slot> slots_;  ///< In the innermost level.
  Slot next_slot_ = 0;
};

Plan plan_variants(const std::vector<Variant>& variants, const Stratum& stratum, Statistics& statistics,
                   const Tuning& tuning, const Plan* incumbent) {
  Plan plan;
  Encoder encoder(plan, stratum, statistics);
  std::set<IndexKey> planned;
  for (const Variant& variant : variants) {
    if (!stratum.can_fire(*variant.rule, statistics)) continue;
    const JoinOrder* old_order = incumbent == nullptr ? nullptr : &incumbent->pipelines[plan.pipelines.size()].order;
    JoinOrder order = choose_order(variant, stratum, statistics, planned, old_order);
    const Pipeline& pipeline =
        plan.pipelines.emplace_back(build_pipeline(variant, std::move(order), stratum, statistics, tuning));
    encoder.encode(pipeline);
    for (const Stage& stage : pipeline.stages)
      if (stage.index) planned.insert(*stage.index);
  }
  return plan;
}

}  // namespace

bool Plan::has_choices() const {
  return std::ranges::any_of(
      pipelines, [](const Pipeline& pipeline) { return pipeline.order.size() > 2 || pipeline.may_have_duplicates; });
}

bool Plan::orders_symbols() const {
  return std::ranges::any_of(tables.steps, [](const Step& step) { return step.domain == relational::Domain::Symbol; });
}

Plan plan_seeds(const Stratum& stratum, Statistics& statistics, const Tuning& tuning) {
  std::vector<Variant> variants;
  for (const Rule& rule : stratum.seed_rules) variants.push_back({&rule, std::nullopt});
  return plan_variants(variants, stratum, statistics, tuning, nullptr);
}

Plan plan_loop(const Stratum& stratum, Statistics& statistics, const Tuning& tuning, const Plan* incumbent) {
  std::vector<Variant> variants;
  for (const Rule& rule : stratum.loop_rules)
    for (u32 atom = 0; atom < rule.body.atoms.size(); ++atom)
      if (stratum.derives(rule.body.atoms[atom].relation)) variants.push_back({&rule, atom});
  return plan_variants(variants, stratum, statistics, tuning, incumbent);
}

}  // namespace warplog::planner
