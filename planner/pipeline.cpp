#include "planner/pipeline.hpp"

#include <algorithm>

#include "planner/estimate.hpp"
#include "planner/layout.hpp"
#include "planner/operators.hpp"
#include "planner/ranges.hpp"

namespace warplog::planner {
namespace {

using frontend::Comparator;
using relational::Domain;
using relational::StepKind;
using relational::Test;
using relational::Version;

/// Writes a stage for each atom in the given order, and for each condition as soon as it can run.
class StageWriter {
 public:
  StageWriter(Pipeline& pipeline, const Stratum& stratum, Statistics& statistics)
      : pipeline_(pipeline),
        rule_(*pipeline.variant.rule),
        stratum_(stratum),
        statistics_(statistics),
        estimate_(rule_, stratum, statistics) {}

  void write() {
    if (pipeline_.order.empty()) {
      add({.step = {.kind = StepKind::Scan}});
      settle();
    }
    for (const u32 atom : pipeline_.order) {
      join(rule_.body.atoms[atom], version_of(atom));
      settle();
    }
    if (rule_.head.relation == kDivisionByZero) {
      add({.step = {.kind = StepKind::Raise}});
    } else {
      add({.step = {.kind = StepKind::Emit}, .relation = rule_.head.relation, .inputs = rule_.head.terms});
    }
  }

 private:
  /// A combination of rows with several from the delta is left to the variant that starts at the first of them.
  [[nodiscard]] Version version_of(u32 atom) const {
    const std::optional<u32> delta = pipeline_.variant.delta;
    if (!delta || atom > *delta || !stratum_.derives(rule_.body.atoms[atom].relation)) return Version::Full;
    return atom == *delta ? Version::Delta : Version::Old;
  }

  void add(Stage stage) {
    stage.rows = estimate_.rows();
    pipeline_.stages.push_back(std::move(stage));
  }

  VariableId temporary() { return static_cast<VariableId>(pipeline_.variable_count++); }

  void filter(Test test, Domain domain, const Term& left, const Term& right) {
    add({.step = {.kind = StepKind::Filter, .test = test, .domain = domain}, .inputs = {left, right}});
  }

  [[nodiscard]] Stage lookup(const Atom& atom, StepKind kind) const {
    Stage stage{.step = {.kind = kind}, .relation = atom.relation, .key = estimate_.bindings().known_columns(atom)};
    stage.index = index_for(atom, stage.key, kind == StepKind::Expand, stratum_);
    for (std::size_t column = 0; column < atom.terms.size(); ++column)
      if ((stage.key & column_bit(column)) != 0) stage.inputs.push_back(atom.terms[column]);
    return stage;
  }

  void join(const Atom& atom, Version version) {
    Stage stage{.step = {.kind = StepKind::Scan}, .relation = atom.relation};
    if (!pipeline_.stages.empty())
      stage = lookup(atom, estimate_.bindings().cover(atom.terms) ? StepKind::Probe : StepKind::Expand);
    if (stage.step.kind != StepKind::Probe) stage.step.version = version;

    // A constant that is no part of a key, and a variable's second column, are read and then compared.
    std::vector<std::pair<Term, Term>> equalities;
    for (u32 column = 0; column < atom.terms.size(); ++column) {
      const Term& term = atom.terms[column];
      if (term.is_wildcard() || (stage.key & column_bit(column)) != 0) continue;
      const bool binds =
          term.is_variable() && std::ranges::count(stage.outputs, term.variable(), &Output::variable) == 0;
      stage.outputs.push_back({column, binds ? term.variable() : temporary()});
      if (!binds) equalities.emplace_back(Term::of_variable(stage.outputs.back().variable), term);
    }
    estimate_.join(atom);
    add(std::move(stage));
    for (const auto& [read, expected] : equalities) filter(Test::Equal, Domain::Signed, read, expected);
  }

  void settle() {
    estimate_.settle([&](const auto& condition) { run(condition); });
  }

  void run(const Atom& negation) {
    if (statistics_.rows(negation.relation) == 0) return;
    Stage stage = lookup(negation, StepKind::Probe);
    stage.step.negated = true;
    add(std::move(stage));
  }

  void run(const Computation& computation) {
    const bool tests = estimate_.bindings().has(computation.result);
    const VariableId result = tests ? temporary() : computation.result;
    add({.step = {.kind = StepKind::Compute,
                  .operation = operation_of(computation.op),
                  .domain = domain_of(computation.kind)},
         .inputs = computation.arguments,
         .outputs = {{0, result}}});
    if (tests) filter(Test::Equal, Domain::Signed, Term::of_variable(result), Term::of_variable(computation.result));
  }

  void run(const Comparison& comparison) {
    Term left = comparison.left;
    Term right = comparison.right;
    const Bindings& bindings = estimate_.bindings();
    if (!bindings.has(right) || comparison.op == Comparator::Greater || comparison.op == Comparator::GreaterEqual)
      std::swap(left, right);
    if (!bindings.has(left)) {
      add({.step = {.kind = StepKind::Constant}, .inputs = {right}, .outputs = {{0, left.variable()}}});
    } else if (comparison.op == Comparator::Equal || comparison.op == Comparator::NotEqual) {
      filter(comparison.op == Comparator::Equal ? Test::Equal : Test::NotEqual,
             comparison.kind == Kind::Float ? Domain::Float : Domain::Signed, left, right);
    } else {
      const bool strict = comparison.op == Comparator::Less || comparison.op == Comparator::Greater;
      filter(strict ? Test::Less : Test::LessEqual, domain_of(comparison.kind), left, right);
    }
  }

  Pipeline& pipeline_;
  const Rule& rule_;
  const Stratum& stratum_;
  Statistics& statistics_;
  Estimate estimate_;
};

/// Once a variable has died, bindings that differed only in it are duplicates, and each would be expanded again.
void remove_duplicates_early(Pipeline& pipeline, Statistics& statistics, const Tuning& tuning) {
  // Removing a duplicate costs about as much as this many steps.
  constexpr double kLeastWorkPerBinding = 1.5;
  const Rule& rule = *pipeline.variant.rule;
  const std::vector<Stage>& stages = pipeline.stages;
  const std::vector<std::size_t> last_uses = pipeline.last_uses();
  const std::vector<Range> ranges =
      variable_ranges(rule, [&](RelationId id) -> auto& { return statistics.ranges(id); });

  std::vector<Stage> result;
  std::vector<VariableId> live;
  bool duplicates = false;
  for (std::size_t at = 0; at < stages.size(); ++at) {
    const Stage& stage = stages[at];
    duplicates = std::erase_if(live, [&](VariableId variable) { return last_uses[variable] < at; }) > 0 || duplicates;
    if (duplicates && stage.step.kind == StepKind::Expand) {
      pipeline.may_have_duplicates = true;
      double work = 0;
      for (std::size_t later = at; later + 1 < stages.size(); ++later) work += stages[later].rows;
      Stage distinct{.step = {.kind = StepKind::Distinct}, .rows = stages[at - 1].rows};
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
    if (stage.step.kind <= StepKind::Expand && stage.relation != relational::kNoRelation)
      duplicates = duplicates || stage.inputs.size() + stage.outputs.size() < statistics.ranges(stage.relation).size();
  }
  pipeline.stages = std::move(result);
}

}  // namespace

std::vector<std::size_t> Pipeline::last_uses() const {
  std::vector<std::size_t> last(variable_count);
  for (std::size_t at = 0; at < stages.size(); ++at)
    for (const Term& input : stages[at].inputs)
      if (input.is_variable()) last[input.variable()] = at;
  return last;
}

Pipeline build_pipeline(const Variant& variant, JoinOrder order, const Stratum& stratum, Statistics& statistics,
                        const Tuning& tuning) {
  Pipeline pipeline{variant, std::move(order), {}, variant.rule->variables.size()};
  StageWriter(pipeline, stratum, statistics).write();
  remove_duplicates_early(pipeline, statistics, tuning);
  return pipeline;
}

}  // namespace warplog::planner
