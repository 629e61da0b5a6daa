#include "planner/rewrite/lowering.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "planner/bindings.hpp"
#include "planner/rewrite/derived_columns.hpp"
#include "planner/rewrite/division_guards.hpp"
#include "planner/rewrite/folding.hpp"
#include "planner/rewrite/fused_calls.hpp"
#include "planner/rewrite/independent_parts.hpp"
#include "planner/rewrite/sequences.hpp"
#include "planner/rewrite/simplify.hpp"

namespace warplog::planner {
namespace {

using relational::Reply;

constexpr std::array kFunctionNames{"cat",         "strlen",   "substr", "to_string",
                                    "from_string", "contains", "match",  "functor"};
constexpr std::array kAggregatorNames{"count", "sum", "min", "max", "mean", "aggregate"};

std::vector<Term> terms_of(const std::vector<VariableId>& variables) {
  std::vector<Term> terms;
  terms.reserve(variables.size());
  for (const VariableId variable : variables) terms.push_back(Term::of_variable(variable));
  return terms;
}

std::vector<Kind> kinds_of(const Rule& rule, const std::vector<Term>& terms) {
  std::vector<Kind> kinds;
  kinds.reserve(terms.size());
  for (const Term& term : terms) kinds.push_back(kind_of(rule, term));
  return kinds;
}

std::vector<Rule>& rules_like(const Rule& rule, Stratum& stratum) {
  if (rule.subsumes) return stratum.deletion_rules;
  const bool recursive =
      std::ranges::any_of(rule.body.atoms, [&](const Atom& atom) { return stratum.derives(atom.relation); });
  return recursive ? stratum.loop_rules : stratum.seed_rules;
}

}  // namespace

// These three list the rewrites of a rule, in their order.

void Lowering::add_written(Rule rule, Stratum& stratum) {
  if (tuning_.rewrites.class_aggregates) aggregate_by_class(rule, schema_.classes);
  use_classes(rule, schema_.classes);
  add(std::move(rule), stratum);
}

void Lowering::add(Rule rule, Stratum& stratum) {
  for (auto& construction : std::exchange(rule.body.constructions, {})) lower(rule, std::move(construction));
  for (auto& call : std::exchange(rule.body.calls, {})) lower(rule, std::move(call));
  for (auto& aggregate : std::exchange(rule.body.aggregates, {})) lower(rule, std::move(aggregate), stratum);
  lower_counters(rule);

  rule = simplify(std::move(rule));
  for (Rule& guard : division_guards(rule)) {
    guard = simplify(std::move(guard));
    prepare_lookups(guard, stratum);
    rules_like(guard, stratum).push_back(std::move(guard));
  }
  extract_independent_parts(rule, stratum, schema_, earlier_);
  prepare_lookups(rule, stratum);
  if (const auto memo = schema_.lattice_memos.find(rule.head.relation);
      memo != schema_.lattice_memos.end() && !rule.subsumes)
    join_lattice_values(rule, memo->second);
  rules_like(rule, stratum).push_back(std::move(rule));
}

void Lowering::prepare_lookups(Rule& rule, Stratum& stratum) {
  await_atoms(rule);
  if (tuning_.rewrites.derived_columns) derive_columns(rule, stratum, schema_, earlier_);
  if (tuning_.rewrites.fused_calls && &rules_like(rule, stratum) == &stratum.loop_rules) fuse_calls(rule, schema_);
}

void Lowering::lower(Rule& rule, frontend::Construction construction) {
  if (construction.fields.empty()) {
    rule.body.comparisons.push_back({frontend::Comparator::Equal, Kind::Record, construction.record,
                                     Term::of_constant(Kind::Record, frontend::kEmptyRecord)});
    return;
  }
  const RelationId table = schema_.record_table(construction.fields.size());
  rule.records.push_back({std::move(construction), table});
}

void Lowering::lower(Rule& rule, frontend::Call call) {
  const auto [known, fresh] = calls_.try_emplace({call.function, call.functor, call.kind, call.arguments.size()});
  if (fresh) {
    Call only{call};
    for (u32 column = 0; column < call.arguments.size(); ++column) only.operands.push_back({column});
    known->second = schema_.add_memo(kFunctionNames[static_cast<std::size_t>(call.function)],
                                     kinds_of(rule, call.arguments), Calls{only});
  }
  const auto ask = [&, memo = known->second](VariableId result, Reply reply) {
    rule.requests.push_back({.memo = memo,
                             .arguments = call.arguments,
                             .result = result,
                             .reply = reply,
                             .is_built_in = call.function != frontend::Function::User});
  };
  if (call.function != frontend::Function::FromString) return ask(call.result, Reply::Value);
  // Text that is no number is an error on the same terms as a division by zero. Dividing the value's bits by 1 if it
  // exists, and by 0 if not, gets it the same guards.
  const Term bits = add_variable(rule, call.kind);
  const Term exists = add_variable(rule, Kind::Number);
  ask(bits.variable(), Reply::ValueOrZero);
  ask(exists.variable(), Reply::Existence);
  rule.body.computations.push_back({frontend::Operator::Divide, Kind::Unsigned, call.result, {bits, exists}});
}

void Lowering::lower(Rule& rule, frontend::Aggregate aggregate, const Stratum& stratum) {
  // Following it takes a column beside the request, and a request for that takes another.
  const auto written =
      aggregate.outer.size() + 2 > relational::kMaxArity
          ? nullptr
          : std::make_shared<const frontend::Rule>(frontend::Rule{
                .body = {.aggregates = {aggregate}}, .variables = rule.variables, .position = rule.position});
  const std::string name =
      fmt::format("{} of line {}", kAggregatorNames[static_cast<std::size_t>(aggregate.op)], rule.position.line);
  Rule inner{{.body = std::move(aggregate.body), .variables = rule.variables, .position = rule.position}};
  std::vector<Term> arguments = terms_of(aggregate.outer);
  if (arguments.size() >= relational::kMaxArity) {
    // They would not fit a relation's columns, so they travel as one record.
    const Term bundle = add_variable(rule, Kind::Record);
    inner.variables = rule.variables;
    inner.body.constructions.push_back({bundle, arguments});
    lower(rule, frontend::Construction{bundle, std::exchange(arguments, {bundle})});
    if (aggregate.op == frontend::Aggregator::User) arguments.push_back(Term::of_variable(aggregate.initial));
  }
  // Each batch starts from its own requests, or many small batches would each scan the body's relations.
  inner.starts_at_first_atom = !arguments.empty();
  inner.keeps_indexes = rule.keeps_indexes;

  const Term position = add_variable(inner, Kind::Number, "request");
  Atom pending{0, arguments};
  pending.terms.push_back(position);
  pending.relation = schema_.add({"requests for " + name, kinds_of(inner, pending.terms)});
  const bool is_extreme = aggregate.op == frontend::Aggregator::Min || aggregate.op == frontend::Aggregator::Max;
  if (!is_extreme) inner.head.terms = terms_of(aggregate.locals);
  inner.head.terms.insert(inner.head.terms.begin(), position);
  if (!aggregate.value.is_wildcard() && (is_extreme || inner.head.terms.back() != aggregate.value))
    inner.head.terms.push_back(aggregate.value);
  inner.head.relation = schema_.add({"bindings of " + name, kinds_of(inner, inner.head.terms)});

  Aggregation aggregation{aggregate.op,
                          aggregate.kind,
                          pending.relation,
                          inner.head.relation,
                          {.relations = {inner.head.relation}, .unfinished = stratum.unfinished}};
  aggregation.functor = aggregate.functor;
  aggregation.initial_column =
      static_cast<u32>(std::ranges::find(arguments, Term::of_variable(aggregate.initial)) - arguments.begin());
  inner.body.atoms.insert(inner.body.atoms.begin(), std::move(pending));
  add(std::move(inner), aggregation.stratum);

  Request request{.memo = schema_.size(), .arguments = arguments, .result = aggregate.result};
  if (std::optional<Rule> fold = tuning_.rewrites.folds ? folding_rule(aggregation, request.memo) : std::nullopt) {
    request.reply = fold->folds.value();
    request.fold = std::make_shared<Stratum>(
        Stratum{.relations = {request.memo}, .loop_rules = {std::move(*fold)}, .unfinished = stratum.unfinished});
  }
  schema_.add({.name = name,
               .columns = kinds_of(rule, arguments),
               .responder = std::make_shared<Responder>(request.fold ? Responder(Folding{}) : std::move(aggregation)),
               .aggregate = written});
  rule.requests.push_back(std::move(request));
}

/// The head gets the join of all that has been derived for its key, in place of its own values.
void Lowering::join_lattice_values(Rule& rule, RelationId memo) {
  Request request{.memo = memo, .arguments = rule.head.terms, .is_last = true};
  std::vector<Term> joined;
  for (const auto& [column, functor] : std::get<LatticeJoin>(*schema_[memo].responder).functors)
    joined.push_back(rule.head.terms[column] = add_variable(rule, schema_[memo].columns[column]));
  const Term answer = joined.size() == 1 ? joined.front() : add_variable(rule, Kind::Record);
  if (joined.size() > 1) lower(rule, frontend::Construction{answer, joined});
  request.result = answer.variable();
  rule.requests.push_back(std::move(request));
  rule = simplify(std::move(rule));
}

void Lowering::lower_counters(Rule& rule) {
  if (rule.body.counters.empty()) return;
  Bindings bindings(rule);
  for (const Atom& atom : rule.body.atoms) bindings.bind(atom.terms);
  bindings.finish([](const auto& /*condition*/) {});
  std::vector<Term> binding;
  for (VariableId variable = 0; variable < rule.variables.size(); ++variable)
    if (bindings.has(variable)) binding.push_back(Term::of_variable(variable));

  for (const frontend::Counter& counter : std::exchange(rule.body.counters, {})) {
    const RelationId memo = schema_.add_memo("autoinc", kinds_of(rule, binding), Numbering{});
    rule.requests.push_back({memo, binding, counter.result});
  }
}

}  // namespace warplog::planner
