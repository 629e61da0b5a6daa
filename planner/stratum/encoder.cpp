#include "planner/stratum/encoder.hpp"

#include <algorithm>
#include <bit>

#include "planner/stratum/ranges.hpp"

namespace warplog::planner {
namespace {

using relational::kRowNumber;
using relational::Step;
using relational::StepKind;

template <class T>
u32 place_in(std::vector<T>& list, std::map<T, u32>& places, const T& item) {
  const auto [entry, fresh] = places.try_emplace(item, static_cast<u32>(list.size()));
  if (fresh) list.push_back(item);
  return entry->second;
}

/// An entry has the row's number, if the row can die, and then the columns outside the key.
u32 part_of_entry(const Stage& stage, u32 column) {
  if (column == kRowNumber) return 0;
  return std::popcount(all_columns(column) & ~stage.key) + (stage.outputs.front().column == kRowNumber ? 1 : 0);
}

}  // namespace

Encoder::Encoder(Plan& plan, std::span<const RelationId> own_relations, Statistics& statistics)
    : plan_(plan), tables_(plan.tables), statistics_(statistics) {
  for (const RelationId relation : own_relations) place(relation);
  tables_.own_relations = static_cast<u32>(own_relations.size());
}

void Encoder::encode(const Pipeline& pipeline) {
  pipeline_ = &pipeline;
  last_uses_ = pipeline.last_uses();
  slots_.clear();
  track_.reset();
  next_slot_ = 0;
  const Rule& rule = *pipeline.variant.rule;
  const Variant& variant = pipeline.variant;
  tables_.rules.push_back(
      {static_cast<u32>(tables_.steps.size()), variant.phase, !rule.requests.empty(), rule.folds.has_value(),
       variant.tier,
       pipeline.has_late_delta() ? place(rule.body.atoms[variant.delta.value()].relation) : relational::kNoRelation});
  if (pipeline.has_product) tables_.rules.back().product = tables_.rules[tables_.rules.size() - 2].first_step;
  tables_.last_tier = std::max(tables_.last_tier, variant.tier);
  tables_.rules.back().is_done_by_index = rule.choice && rule.choice->keys.size() == 1;
  u32 levels = 0;
  for (std::size_t at = 0; at < pipeline.stages.size(); ++at) {
    encode(pipeline.stages[at], at);
    if (relational::opens_level(pipeline.stages[at].step.kind)) ++levels;
  }
  tables_.levels = std::max(tables_.levels, levels);
  tables_.slots = std::max(tables_.slots, next_slot_);
}

u32 Encoder::place(RelationId relation) { return place_in(tables_.relations, relation_places_, relation); }
u32 Encoder::place(const IndexKey& index) { return place_in(tables_.indexes, index_places_, index); }

u32 Encoder::target_of(const Stage& stage) {
  if (stage.step.kind == StepKind::Raise) return static_cast<u32>(tables_.rules.size() - 1);
  if (stage.step.kind == StepKind::Distinct) return add_filter(stage);
  if (stage.step.kind == StepKind::Loses) return add_contest(stage.relation, *pipeline_->variant.rule->choice);
  if (stage.relation == relational::kNoRelation) return relational::kNoRelation;
  const u32 relation = place(stage.relation);
  return stage.index ? place(*stage.index) : relation;
}

u32 Encoder::add_filter(const Stage& stage) {
  const std::vector<Range> ranges =
      variable_ranges(*pipeline_->variant.rule, [&](RelationId id) -> auto& { return statistics_.ranges(id); });
  DuplicateFilter& filter = plan_.filters.emplace_back(DuplicateFilter{.keys = stage.rows});
  for (const Term& input : stage.inputs) filter.ranges.push_back(ranges[input.variable()]);
  return static_cast<u32>(plan_.filters.size() - 1);
}

/// Where there are several, no other rule uses these indexes, so they get consecutive places.
u32 Encoder::add_contest(RelationId relation, const Choice& choice) {
  const auto first_shape = static_cast<u32>(tables_.shapes.size());
  for (relational::Shape shape : choice.shapes) {
    if (shape.table != relational::kNoRelation) shape.table = place(shape.table);
    shape.parts += first_shape;
    tables_.shapes.push_back(shape);
  }
  const u32 first_index = place(IndexKey{relation, *choice.keys.begin(), Holding::Champion});
  for (const ColumnSet columns : choice.keys) {
    const IndexKey key{relation, columns, Holding::Champion};
    tables_.prompt_indexes |= relational::index_bit(place(key));
    tables_.contests[key] = {first_shape, choice.priority, choice.keys.size() > 1};
  }
  return first_index;
}

Encoder::Slot Encoder::slot_of(const Term& term) {
  if (term.is_variable()) return slots_.at(term.variable());
  tables_.steps.push_back({.kind = StepKind::Constant, .result = next_slot_, .constant = term.value});
  return next_slot_++;
}

void Encoder::encode(const Stage& stage, std::size_t at) {
  if (stage.step.kind == StepKind::Constant) {
    slots_[stage.outputs[0].variable] = slot_of(stage.inputs[0]);
    return;
  }
  Step step = stage.step;
  step.target = target_of(stage);
  step.in_index = stage.index.has_value();
  if (step.in_index) tables_.rules.back().indexes |= relational::index_bit(step.target);
  // An index that has been behind cannot tell its delta from its old rows.
  if (step.in_index && step.version == relational::Version::Delta)
    tables_.prompt_indexes |= relational::index_bit(step.target);
  step.count = static_cast<u32>(step.kind == StepKind::Loses ? pipeline_->variant.rule->choice.value().keys.size()
                                                             : stage.inputs.size());
  step.operands = static_cast<u32>(tables_.operands.size());
  for (const Term& input : stage.inputs) tables_.operands.push_back(slot_of(input));
  if (step.kind == StepKind::Compute && stage.inputs.size() == 1) tables_.operands.push_back(tables_.operands.back());

  if (stage.step.sieve != 0) {
    const Term read = Term::of_variable(stage.outputs.front().variable);
    for (const Term& term : pipeline_->stages[at + stage.step.sieve].inputs)
      tables_.operands.push_back(term == read ? relational::kSievedValue : slot_of(term));
    sieved_ = {tables_.steps.size(), at + stage.step.sieve};
  } else if (sieved_ && sieved_->stage == at) {
    // Constants have steps of their own, so the distance is not that between the stages.
    tables_.steps[sieved_->step].sieve = static_cast<u32>(tables_.steps.size() - sieved_->step);
    sieved_.reset();
  }

  if (track_) step.tracked = slots_.at(track_->first);
  if (step.kind == StepKind::Track) track_ = {stage.outputs[0].variable, next_slot_++};
  if (track_) step.found = track_->second;
  if (step.kind == StepKind::Found) track_.reset();

  step.moves = static_cast<u32>(tables_.moves.size());
  if (relational::opens_level(step.kind)) open_level(at, step);
  if (relational::opens_level(step.kind) || step.kind == StepKind::Unpack) {
    add_reads(stage, step);
  } else if (!stage.outputs.empty()) {
    step.result = slots_[stage.outputs[0].variable] = next_slot_++;
  }
  tables_.steps.push_back(step);
}

void Encoder::open_level(std::size_t at, Step& step) {
  if (step.kind == StepKind::Search) ++next_slot_;
  if (step.kind != StepKind::Scan) {
    step.result = next_slot_;
    next_slot_ += 2;
  }
  std::erase_if(slots_, [&](const auto& entry) { return last_uses_[entry.first] <= at; });
  for (auto& [variable, slot] : slots_) {
    tables_.moves.push_back({slot, next_slot_});
    slot = next_slot_++;
    ++step.copy_count;
  }
}

void Encoder::add_reads(const Stage& stage, Step& step) {
  for (const Output& output : stage.outputs) {
    const u32 from = step.kind == StepKind::Expand ? part_of_entry(stage, output.column) : output.column;
    tables_.moves.push_back({from, slots_[output.variable] = next_slot_++});
    ++step.read_count;
  }
}

}  // namespace warplog::planner
