#include "planner/stratum/first_match.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace warplog::planner {
namespace {

using relational::Reply;
using relational::StepKind;

/// Stages that open a level, and bind nothing that a later stage reads.
struct ExistenceTest {
  std::size_t first = 0;
  std::size_t end = 0;
  bool is_in_order = false;  ///< But for the value of a `min` or `max`, which the first lists in order.
};

bool lists_in_order(const Stage& stage, const Pipeline& pipeline) {
  const Rule& rule = *pipeline.variant.rule;
  if (!rule.folds || stage.step.kind != StepKind::Search || stage.index.value().summary != relational::Summary::None)
    return false;
  const auto is_value = [&](const Output& output) {
    return output.column == stage.index->order.number && Term::of_variable(output.variable) == rule.head.terms[1];
  };
  return std::ranges::any_of(stage.outputs, is_value) && stage.step.domain == pipeline.stages.back().step.domain;
}

/// The shortest test from `first` on whose runs are long enough to be worth leaving.
std::optional<ExistenceTest> find_test(Pipeline& pipeline, std::size_t first, const std::vector<std::size_t>& last_uses,
                                       const Tuning& tuning) {
  const std::vector<Stage>& stages = pipeline.stages;
  if (!relational::opens_level(stages[first].step.kind)) return std::nullopt;
  const bool is_in_order = lists_in_order(stages[first], pipeline);
  std::size_t last_reader = is_in_order ? stages.size() - 2 : first;
  bool is_long = false;
  for (std::size_t at = first; at + 1 < stages.size() && !stages[at].needs_every_binding; ++at) {
    for (const Output& output : stages[at].outputs)
      if (!is_in_order) last_reader = std::max(last_reader, last_uses[output.variable]);
    is_long = is_long || stages[at].step.kind == StepKind::Search ||
              stages[at].rows >= tuning.long_run * stages[first - 1].rows;
    if (at < last_reader) continue;
    pipeline.has_options = true;
    if (is_long) return ExistenceTest{first, at + 1, is_in_order};
  }
  return std::nullopt;
}

void append_tracked(const ExistenceTest& test, Pipeline& pipeline, std::vector<Stage>& result) {
  const std::span<Stage> stages = std::span(pipeline.stages).subspan(test.first, test.end - test.first);
  const auto asks = std::ranges::count(stages, StepKind::Ask, [](const Stage& stage) { return stage.step.kind; });
  const auto tracked = static_cast<VariableId>(pipeline.variable_count++);
  const double rows = result.back().rows;
  stages.front().step.descends = test.is_in_order && pipeline.variant.rule->folds == Reply::Greatest;
  result.push_back({.step = {.kind = StepKind::Track, .constant = asks}, .outputs = {{0, tracked}}, .rows = rows});
  result.insert(result.end(), stages.begin(), stages.end());
  result.push_back({.step = {.kind = StepKind::Found, .is_in_order = test.is_in_order},
                    .inputs = {Term::of_variable(tracked)},
                    .rows = std::min(rows, stages.back().rows)});
}

}  // namespace

void stop_at_first_match(Pipeline& pipeline, const Tuning& tuning) {
  if (pipeline.variant.rule->folds == Reply::Total || std::isinf(tuning.long_run)) return;
  const std::vector<std::size_t> last_uses = pipeline.last_uses();
  std::vector<Stage> result;
  for (std::size_t at = 0; at < pipeline.stages.size();) {
    if (const auto test = at == 0 ? std::nullopt : find_test(pipeline, at, last_uses, tuning)) {
      append_tracked(*test, pipeline, result);
      at = test->end;
    } else {
      result.push_back(pipeline.stages[at++]);
    }
  }
  pipeline.stages = std::move(result);
}

std::optional<std::vector<Term>> inputs_of_existence_test(const Rule& rule, const Atom& atom) {
  // Each match of this one is a row to remove.
  if (rule.subsumes && &atom == &rule.body.atoms.front()) return std::nullopt;
  const auto is_in_other_atom = [&](const Term& term) {
    return std::ranges::any_of(rule.body.atoms, [&](const Atom& other) {
      return &other != &atom && std::ranges::count(other.terms, term) > 0;
    });
  };
  std::vector<Term> own;
  std::vector<Term> inputs;
  const auto add = [&](const std::vector<Term>& terms) {
    for (const Term& term : terms) {
      std::vector<Term>& list = is_in_other_atom(term) ? inputs : own;
      if (term.is_variable() && std::ranges::count(list, term) == 0) list.push_back(term);
    }
  };
  const auto has_own = [&](const std::vector<Term>& terms) {
    return std::ranges::find_first_of(terms, own) != terms.end();
  };
  add(atom.terms);
  for (std::size_t known = 0; std::exchange(known, own.size()) < own.size();)
    for_each_condition(rule, [&](const std::vector<Term>& terms) {
      if (has_own(terms)) add(terms);
    });
  return has_own(rule.head.terms) ? std::nullopt : std::optional(inputs);
}

}  // namespace warplog::planner
