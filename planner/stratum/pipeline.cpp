#include "planner/stratum/pipeline.hpp"

#include <algorithm>
#include <map>

#include "planner/domain.hpp"
#include "planner/stratum/estimate.hpp"

namespace warplog::planner {
namespace {

using frontend::Comparator;
using frontend::Operator;
using relational::Domain;
using relational::StepKind;
using relational::Test;
using relational::Version;

/// Writes a stage for each atom in the given order, and for each condition as soon as it can run.
class StageWriter {
 public:
  StageWriter(Pipeline& pipeline, const Stratum& stratum, Statistics& statistics, const Tuning& tuning)
      : pipeline_(pipeline),
        rule_(*pipeline.variant.rule),
        stratum_(stratum),
        statistics_(statistics),
        tuning_(tuning),
        estimate_(rule_, stratum, statistics, tuning, pipeline.variant.corrections) {}

  void write() {
    if (pipeline_.route.order.empty()) {
      add({.step = {.kind = StepKind::Scan}});
      settle();
    }
    for (const u32 atom : pipeline_.route.order) {
      for (const Fork& fork : pipeline_.route.forks)
        if (fork.chosen == atom) take(fork);
      if (rule_.folds && atom == pipeline_.route.order.back() && summarise(rule_.body.atoms[atom])) return;
      join(atom);
      settle();
    }
    estimate_.finish([&](const auto& condition) { run(condition); });
    conclude();
  }

 private:
  /// A combination of rows with several from the delta is left to the variant that starts at the first of them.
  [[nodiscard]] Version version_of(u32 atom) const {
    const std::optional<u32> delta = pipeline_.variant.delta;
    if (atom == delta) return rule_.folds ? Version::Unanswered : Version::Delta;
    // New rows that are subsumed have been rejected in the phase before.
    if (pipeline_.variant.phase == relational::Phase::Retire && atom == 0) return Version::Old;
    const bool left_to_another = atom < delta && pipeline_.variant.phase == relational::Phase::Derive &&
                                 stratum_.derives(rule_.body.atoms[atom].relation);
    return left_to_another ? Version::Old : Version::Full;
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

  /// Adds a stage that reads the terms outside its key. One that is already known, or that stands twice, is read into a
  /// temporary and compared.
  void read(Stage stage, const std::vector<Term>& terms, const Bindings& before) {
    std::vector<std::pair<Term, Term>> equalities;
    for (u32 column = 0; column < terms.size(); ++column) {
      const Term& term = terms[column];
      if (term.is_wildcard() || (stage.key != 0 && (stage.key & column_bit(column)) != 0)) continue;
      const bool binds =
          !before.has(term) && std::ranges::count(stage.outputs, term.variable(), &Output::variable) == 0;
      stage.outputs.push_back({column, binds ? term.variable() : temporary()});
      if (!binds) equalities.emplace_back(Term::of_variable(stage.outputs.back().variable), term);
    }
    add(std::move(stage));
    for (const auto& [found, expected] : equalities) filter(Test::Equal, Domain::Signed, found, expected);
  }

  void join(u32 number) {
    const Atom& atom = rule_.body.atoms[number];
    if (const auto sweep = choose_sweep(atom, rule_, estimate_, stratum_, statistics_, tuning_);
        sweep && !pipeline_.stages.empty()) {
      join_by(*sweep, atom);
      return;
    }
    const Bindings before = estimate_.bindings();
    const bool can_die = stratum_.deletes_from(atom.relation);
    Stage stage{.step = {.kind = StepKind::Scan}, .relation = atom.relation};
    if (!pipeline_.stages.empty())
      stage = lookup(atom, before.cover(atom.terms) && !can_die ? StepKind::Probe : StepKind::Expand);
    const Estimate::Lookup found = estimate_.join(atom);
    if (stage.step.kind == StepKind::Expand && found.search) {
      pipeline_.has_options = true;
      if (prefers_search(atom, found, pipeline_.variant, statistics_, tuning_))
        add_bounds(stage, find_search(rule_, atom, before, &statistics_).value(), found.probes);
    }
    if (stage.step.kind != StepKind::Probe) stage.step.version = version_of(number);
    if (can_die)
      stage.outputs.push_back({relational::kRowNumber, (rows_[number] = Term::of_variable(temporary())).variable()});
    if (rule_.folds && number == 0) stage.outputs.push_back({relational::kRowNumber, rule_.head.terms[0].variable()});
    stage.atom = number;
    const std::size_t place = pipeline_.stages.size();
    const bool reads_runs = stage.step.kind != StepKind::Search;
    read(std::move(stage), atom.terms, before);
    if (reads_runs) pipeline_.stages[place].rows = found.probes * found.run;
    if (can_die) add({.step = {.kind = StepKind::Alive}, .relation = atom.relation, .inputs = {rows_[number]}});
    // No row subsumes itself.
    if (rule_.subsumes && number < 2 && rows_.contains(1 - number))
      filter(Test::NotEqual, Domain::Signed, rows_[0], rows_[1]);
  }

  /// A stage that gives one value for each binding.
  Term add_value(relational::Step step, std::vector<Term> inputs, double rows) {
    const VariableId result = temporary();
    pipeline_.stages.push_back({.step = step, .inputs = std::move(inputs), .outputs = {{0, result}}, .rows = rows});
    return Term::of_variable(result);
  }

  /// Makes a lookup by key a search.
  void add_bounds(Stage& stage, const Search& search, double probes) {
    stage.step.kind = StepKind::Search;
    stage.step.domain = search.index.order.domain;
    stage.index = search.index;
    for (const Limit& limit : search.limits) {
      stage.step.bounds[stage.step.bound_count++] = limit.bound;
      stage.inputs.push_back(limit.value);
      std::optional<Term> sum;
      for (const auto& [term, is_subtracted] : limit.offsets) {
        const relational::Step step{.kind = StepKind::Compute,
                                    .operation = !sum            ? Operator::Negate
                                                 : is_subtracted ? Operator::Subtract
                                                                 : Operator::Add,
                                    .domain = limit.bound.domain};
        sum = sum ? add_value(step, {*sum, term}, probes) : is_subtracted ? add_value(step, {term}, probes) : term;
      }
      if (sum) stage.inputs.push_back(*sum);
    }
    if (!stratum_.derives(stage.relation)) return;
    const Term segments = add_value({.kind = StepKind::Segments}, {}, probes);
    pipeline_.stages.back().relation = stage.relation;
    pipeline_.stages.back().index = stage.index;
    stage.inputs.push_back(
        add_value({.kind = StepKind::Enumerate}, {Term::of_constant(Kind::Number, 0), segments}, probes));
    stage.step.in_segments = true;
  }

  /// Ends a rule that folds with one search for each binding, if that can stand for all of the atom's matches.
  bool summarise(const Atom& atom) {
    const std::optional<Search> search = pipeline_.stages.empty() || stratum_.is_unfinished(atom.relation)
                                             ? std::nullopt
                                             : find_summary(rule_, atom, estimate_.bindings());
    if (!search || Estimate(estimate_).join(atom).run < tuning_.long_run) return false;
    Stage stage = lookup(atom, StepKind::Expand);
    add_bounds(stage, *search, estimate_.rows());
    stage.step.kind = StepKind::Summarise;
    const VariableId summary = temporary();
    stage.outputs.push_back({0, summary});
    add(std::move(stage));
    fold(Term::of_variable(summary));
    return true;
  }

  void fold(const Term& value) {
    const Atom& head = rule_.head;
    add({.step = {.kind = StepKind::Fold,
                  .domain = domain_of(kind_of(rule_, head.terms[1])),
                  .reply = rule_.folds.value()},
         .relation = head.relation,
         .inputs = {head.terms[0], value},
         .outputs = {{0, temporary()}}});
  }

  void join_by(const Sweep& sweep, const Atom& atom) {
    Stage probe{.step = {.kind = StepKind::Probe},
                .relation = atom.relation,
                .key = all_columns(atom.terms.size()),
                .inputs = atom.terms};
    Term& swept = probe.inputs[sweep.column];
    if (swept.is_wildcard()) swept = Term::of_variable(temporary());
    add({.step = {.kind = StepKind::Enumerate},
         .inputs = {Term::of_constant(Kind::Number, sweep.values.low),
                    Term::of_constant(Kind::Number, sweep.values.high + 1)},
         .outputs = {{0, swept.variable()}}});
    estimate_.join(atom);
    add(std::move(probe));
  }

  /// Of equally short runs, the first atom's is taken.
  void take(const Fork& fork) {
    const auto measure = [&](u32 atom) {
      Stage stage = lookup(rule_.body.atoms[atom], StepKind::Expand);
      stage.step.kind = StepKind::Measure;
      const VariableId length = temporary();
      stage.outputs.push_back({0, length});
      add(std::move(stage));
      return Term::of_variable(length);
    };
    const Term own = measure(fork.chosen);
    for (const u32 rival : fork.atoms)
      if (rival != fork.chosen)
        filter(rival < fork.chosen ? Test::Less : Test::LessEqual, Domain::Signed, own, measure(rival));
  }

  void conclude() {
    const Atom& head = rule_.head;
    if (rule_.choice) add({.step = {.kind = StepKind::Loses}, .relation = head.relation, .inputs = {rows_[0]}});
    if (head.relation == kError) {
      add({.step = {.kind = StepKind::Raise}, .inputs = head.terms});
    } else if (rule_.folds) {
      fold(head.terms[1]);
    } else if (rule_.choice || rule_.subsumes) {
      add({.step = {.kind = StepKind::Kill}, .relation = head.relation, .inputs = {rows_[0]}});
    } else {
      add({.step = {.kind = StepKind::Emit}, .relation = head.relation, .inputs = head.terms});
    }
  }

  void settle() {
    estimate_.settle([&](const auto& condition) { run(condition); });
  }

  void run(const Atom& negation) {
    if (statistics_.rows(negation.relation) == 0 && !stratum_.sees_grow(negation.relation)) return;
    Stage stage = lookup(negation, StepKind::Probe);
    stage.step.negated = true;
    add(std::move(stage));
  }

  void define(Stage stage, VariableId result) {
    read(std::move(stage), {Term::of_variable(result)}, estimate_.bindings());
  }

  /// Binds the computation's unknown argument.
  void solve(const Computation& computation) {
    const bool is_first = !estimate_.bindings().has(computation.arguments.front());
    std::vector<Term> inputs{Term::of_variable(computation.result)};
    if (computation.arguments.size() == 2) inputs.push_back(computation.arguments[is_first ? 1 : 0]);
    Operator inverse = computation.op;
    if (computation.op == Operator::Add) inverse = Operator::Subtract;
    if (computation.op == Operator::Subtract && is_first) inverse = Operator::Add;
    if (computation.op == Operator::Subtract && !is_first) std::swap(inputs[0], inputs[1]);
    define({.step = {.kind = StepKind::Compute, .operation = inverse}, .inputs = std::move(inputs)},
           computation.arguments[is_first ? 0 : 1].variable());
  }

  void run(const Computation& computation) {
    if (!estimate_.bindings().cover(computation.arguments)) return solve(computation);
    define({.step = {.kind = computation.op == frontend::Operator::Iteration ? StepKind::Round : StepKind::Compute,
                     .operation = computation.op,
                     .domain = domain_of(computation.kind)},
            .inputs = computation.arguments},
           computation.result);
  }

  void run(const Sequence& sequence) {
    if (is_integer(sequence.kind) && estimate_.bindings().has(sequence.result)) {
      Stage test{.step = {.kind = StepKind::InSequence, .domain = domain_of(sequence.kind)},
                 .inputs = sequence.arguments};
      test.inputs.push_back(Term::of_variable(sequence.result));
      return add(std::move(test));
    }
    define({.step = {.kind = StepKind::Enumerate, .domain = domain_of(sequence.kind)}, .inputs = sequence.arguments},
           sequence.result);
  }

  void run(const Request& request) {
    const Rule* const fold = request.fold ? request.fold->loop_rules.data() : nullptr;
    define({.step = {.kind = StepKind::Ask,
                     .domain = fold == nullptr ? Domain::Signed : domain_of(kind_of(*fold, fold->head.terms[1])),
                     .reply = request.reply},
            .relation = request.memo,
            .inputs = request.arguments,
            .needs_every_binding = !request.is_built_in || rule_.folds},
           request.result);
  }

  void run(const Record& record) {
    if (estimate_.bindings().has(record.record)) {
      read({.step = {.kind = StepKind::Unpack}, .relation = record.table, .inputs = {record.record}}, record.fields,
           estimate_.bindings());
    } else {
      define({.step = {.kind = StepKind::Pack, .only_finds = record.exists},
              .relation = record.table,
              .inputs = record.fields},
             record.record.variable());
    }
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
  const Tuning& tuning_;
  Estimate estimate_;
  std::map<u32, Term> rows_;  ///< The row numbers of the atoms whose rows can die.
};

}  // namespace

std::vector<std::size_t> Pipeline::last_uses() const {
  std::vector<std::size_t> last(variable_count);
  for (std::size_t at = 0; at < stages.size(); ++at)
    for (const Term& input : stages[at].inputs)
      if (input.is_variable()) last[input.variable()] = at;
  return last;
}

Pipeline build_pipeline(const Variant& variant, Route route, const Stratum& stratum, Statistics& statistics,
                        const Tuning& tuning) {
  Pipeline pipeline{variant, std::move(route), {}, variant.rule->variables.size()};
  // Two atoms with nothing between them are best joined from the delta.
  const Rule& rule = *variant.rule;
  pipeline.has_options =
      variant.allows_late_delta() && !(rule.body.computations.empty() && rule.records.empty() && rule.requests.empty());
  StageWriter(pipeline, stratum, statistics, tuning).write();
  return pipeline;
}

}  // namespace warplog::planner
