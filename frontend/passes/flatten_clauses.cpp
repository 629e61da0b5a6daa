#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "frontend/passes/bindings.hpp"
#include "frontend/passes/constant_pool.hpp"
#include "frontend/passes/overloads.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/statements.hpp"

namespace warplog::frontend {
namespace {

using syntax::Condition;
using syntax::Expression;
using Form = Expression::Form;

Term number(Value value) { return Term::of_constant(Kind::Number, value); }

Kind kind_of(const Expression& expression) { return expression.kind.value(); }

Aggregator aggregator_of(std::string_view name) {
  using enum Aggregator;
  static const std::map<std::string_view, Aggregator> aggregators = {
      {"count", Count}, {"sum", Sum}, {"min", Min}, {"max", Max}, {"mean", Mean}};
  return aggregators.at(name);
}

Operator conversion_to(Kind kind) {
  if (kind == Kind::Number) return Operator::ToNumber;
  return kind == Kind::Unsigned ? Operator::ToUnsigned : Operator::ToFloat;
}

class Flattener {
 public:
  Flattener(const Unit& unit, const syntax::Clause& clause, ConstantPool& constants)
      : unit_(unit), clause_(clause), constants_(constants) {}

  Rule run() && {
    // The user's names are set aside first, so that fresh variables can avoid them.
    walk(clause_, [&](const Expression& expression) {
      if (expression.form == Form::Variable) written_names_.insert(untagged(expression.name.text));
    });
    declare(clause_.head.arguments);
    declare(clause_.body);
    for (const Condition& condition : clause_.body) add(condition);
    rule_.head = flatten(clause_.head);
    rule_.subsumes = clause_.subsumes;
    const auto is_trivial = [](const Condition& condition) { return condition.form == Condition::Form::True; };
    rule_.is_fact = std::ranges::all_of(clause_.body, is_trivial) && rule_.body.aggregates.empty();
    return std::move(rule_);
  }

 private:
  /// Numbers the variables that are new in a scope.
  template <typename Node>
  void declare(const Node& node) {
    syntax::walk_scope(node, [&](const Expression& expression) {
      if (expression.form != Form::Variable || ids_.contains(expression.name.text)) return;
      ids_.emplace(expression.name.text, add_variable(untagged(expression.name.text), kind_of(expression)));
    });
  }

  void add(const Condition& condition) {
    switch (condition.form) {
      case Condition::Form::Atom: {
        Atom atom = flatten(condition.atom);
        return (condition.negated ? body_->negations : body_->atoms).push_back(std::move(atom));
      }
      case Condition::Form::Comparison: {
        const std::vector<Term> sides = flatten(condition.operands);
        return body_->comparisons.push_back({condition.comparator, kind_of(condition.operands[0]), sides[0], sides[1]});
      }
      case Condition::Form::Match:
      case Condition::Form::Contains: {
        const Function test = condition.form == Condition::Form::Match ? Function::Match : Function::Contains;
        const Term answer = call({.function = test, .arguments = flatten(condition.operands)}, Kind::Number);
        return require_same_bits(answer, number(condition.negated ? 0 : 1));
      }
      default:
        if (condition.negated) require_same_bits(number(0), number(1));
    }
  }

  Atom flatten(const syntax::Atom& atom) { return {atom.relation, flatten(atom.arguments)}; }

  std::vector<Term> flatten(const std::vector<Expression>& expressions) {
    std::vector<Term> terms;
    terms.reserve(expressions.size());
    for (const Expression& expression : expressions) terms.push_back(flatten(expression));
    return terms;
  }

  Term flatten(const Expression& expression) {
    const Kind kind = kind_of(expression);
    switch (expression.form) {
      case Form::Variable:
        return Term::of_variable(ids_.at(expression.name.text));
      case Form::Constant:
        return Term::of_constant(kind, expression.constant.as(kind).value());
      case Form::Nil:
        return Term::of_constant(Kind::Record, kNil);
      case Form::Record:
        return construct(flatten(expression.operands));
      case Form::Branch:
        return flatten_branch(expression);
      case Form::Cast:
        return reinterpret(expression.operands.front(), kind);
      case Form::Operation:
        return flatten_operation(expression);
      case Form::Intrinsic:
        return flatten_intrinsic(expression);
      case Form::UserFunctor:
        return call({.function = Function::User,
                     .functor = unit_.functors.at(expression.name.text).number,
                     .arguments = flatten(expression.operands)},
                    kind);
      case Form::Aggregate:
      case Form::UserAggregate:
        return flatten_aggregate(expression);
      default:
        return Term::wildcard();
    }
  }

  Term flatten_branch(const Expression& branch) {
    const Constructor& constructor = unit_.constructors.at(branch.name.text);
    const Term tag = number(constructor.number);
    if (unit_.types.types[constructor.type].kind == Kind::Number) return tag;
    std::vector<Term> fields = flatten(branch.operands);
    if (!fields.empty() && std::ranges::all_of(fields, &Term::is_wildcard)) return construct({tag, Term::wildcard()});
    return construct({tag, fields.size() == 1 ? fields.front() : construct(std::move(fields))});
  }

  Term construct(std::vector<Term> fields) {
    if (std::ranges::all_of(fields, &Term::is_constant)) return constants_.record(fields);
    const Term record = Term::of_variable(fresh_variable(Kind::Record));
    body_->constructions.push_back({record, std::move(fields)});
    return record;
  }

  /// The same bits, as another kind.
  Term reinterpret(const Expression& operand, Kind kind) {
    const Term term = flatten(operand);
    const Kind from = kind_of(operand);
    if (from == Kind::Record || (from != kind && std::max(from, kind) >= Kind::Symbol)) rule_.exposes_numbering = true;
    if (from == kind) return term;
    // Not every number is that of a symbol or a record, which a constant would promise.
    if (term.is_constant() && kind != Kind::Symbol && kind != Kind::Record) return Term::of_constant(kind, term.value);
    const Term result = Term::of_variable(fresh_variable(kind));
    require_same_bits(result, term);
    return result;
  }

  /// More than two operands are folded from the left.
  Term flatten_operation(const Expression& operation) {
    const Kind kind = kind_of(operation);
    if (kind == Kind::Symbol && operation.op == Operator::Add) return concatenate(flatten(operation.operands));
    Term result = flatten(operation.operands.front());
    if (is_real_function(operation.op)) result = convert(result, kind_of(operation.operands.front()), kind);
    if (operation.operands.size() == 1) return compute(operation.op, kind, {result}, kind);
    for (std::size_t i = 1; i < operation.operands.size(); ++i) {
      result = compute(operation.op, kind, {result, flatten(operation.operands[i])}, kind);
    }
    return result;
  }

  Term flatten_intrinsic(const Expression& intrinsic) {
    const std::string& name = intrinsic.name.text;
    const Kind kind = kind_of(intrinsic);
    if (name == "ord") return reinterpret(intrinsic.operands.front(), kind);
    if (name == "recursive_iteration_cnt") return current_round(kind);

    std::vector<Term> arguments = flatten(intrinsic.operands);
    if (name == "cat") return concatenate(std::move(arguments));
    if (name == "strlen") return call({.function = Function::Strlen, .arguments = std::move(arguments)}, kind);
    if (name == "substr") return call({.function = Function::Substr, .arguments = std::move(arguments)}, kind);
    if (name.starts_with("to_")) return convert(arguments.front(), kind_of(intrinsic.operands.front()), kind);

    const VariableId result = fresh_variable(kind);
    if (name == "range") {
      body_->sequences.push_back({kind, result, std::move(arguments)});
    } else {
      body_->counters.push_back({result});
    }
    return Term::of_variable(result);
  }

  /// Counted from 1. A rule that is not recursive runs before the first.
  Term current_round(Kind kind) {
    if (!unit_.is_recursive(clause_)) return Term::of_constant(kind, 0);
    return compute(Operator::Add, kind, {compute(Operator::Iteration, kind, {}, kind), Term::of_constant(kind, 1)},
                   kind);
  }

  Term concatenate(std::vector<Term> parts) {
    if (parts.empty()) return constants_.symbol("");
    if (parts.size() == 1) return parts.front();
    return call({.function = Function::Cat, .arguments = std::move(parts)}, Kind::Symbol);
  }

  Term convert(Term value, Kind from, Kind to) {
    if (from == to) return value;
    if (to == Kind::Symbol) return call({.function = Function::ToString, .kind = from, .arguments = {value}}, to);
    if (from == Kind::Symbol) return call({.function = Function::FromString, .kind = to, .arguments = {value}}, to);
    return compute(conversion_to(to), from, {value}, to);
  }

  Term flatten_aggregate(const Expression& expression) {
    const bool is_users = expression.form == Form::UserAggregate;
    Aggregate aggregate{.op = is_users ? Aggregator::User : aggregator_of(expression.name.text),
                        .kind = kind_of(expression)};
    if (is_users) {
      aggregate.functor = unit_.functors.at(expression.name.text).number;
      aggregate.initial = flatten(expression.operands.back()).variable();
    }
    for (const std::string& name : all_variables(expression)) {
      if (const auto found = ids_.find(name); found != ids_.end()) aggregate.outer.push_back(found->second);
    }
    std::ranges::sort(aggregate.outer);

    const auto outer_ids = ids_;
    Body* const outer_body = std::exchange(body_, &aggregate.body);
    auto local = static_cast<VariableId>(rule_.variables.size());
    // A user's folds in the order of the body's columns, as Soufflé scans them.
    if (is_users) declare(expression.body);
    declare(expression.operands);
    declare(expression.body);
    while (local < rule_.variables.size()) aggregate.locals.push_back(local++);
    for (const Condition& condition : expression.body) add(condition);
    if (is_users) aggregate.value = number(0);
    if (expression.operands.size() > (is_users ? 1 : 0)) aggregate.value = flatten(expression.operands.front());
    if (aggregate.op == Aggregator::Mean)
      aggregate.value = convert(aggregate.value, kind_of(expression.operands.front()), Kind::Float);
    for (const Sequence& sequence : aggregate.body.sequences) aggregate.locals.push_back(sequence.result);
    // How often a value comes makes no difference to these.
    if (aggregate.op == Aggregator::Min || aggregate.op == Aggregator::Max) aggregate.locals.clear();
    body_ = outer_body;
    ids_ = outer_ids;

    aggregate.result = fresh_variable(aggregate.kind);
    return Term::of_variable(body_->aggregates.emplace_back(std::move(aggregate)).result);
  }

  Term compute(Operator op, Kind of_arguments, std::vector<Term> arguments, Kind of_result) {
    const VariableId result = fresh_variable(of_result);
    body_->computations.push_back({op, of_arguments, result, std::move(arguments)});
    return Term::of_variable(result);
  }

  Term call(Call call, Kind of_result) {
    call.result = fresh_variable(of_result);
    return Term::of_variable(body_->calls.emplace_back(std::move(call)).result);
  }

  void require_same_bits(Term left, Term right) {
    body_->comparisons.push_back({Comparator::Equal, Kind::Number, left, right});
  }

  VariableId fresh_variable(Kind kind) { return add_variable("_", kind); }

  /// Gives it a name of its own in the rule: the one that it wants, or that with a number.
  VariableId add_variable(std::string_view wanted, Kind kind) {
    std::string name(wanted);
    if (wanted == "_" || given_names_.contains(name)) {
      do {
        name = fmt::format("{}_{}", wanted == "_" ? "" : wanted, ++fresh_count_);
      } while (written_names_.contains(name));
    }
    given_names_.insert(name);
    rule_.variables.push_back({std::move(name), kind});
    return static_cast<VariableId>(rule_.variables.size() - 1);
  }

  const Unit& unit_;
  const syntax::Clause& clause_;
  ConstantPool& constants_;
  Rule rule_;
  Body* body_ = &rule_.body;                    ///< The rule's, or that of the aggregate being flattened.
  std::map<std::string_view, VariableId> ids_;  ///< Of the variables in scope.
  std::set<std::string_view> written_names_;
  Names given_names_;
  std::size_t fresh_count_ = 0;
};

bool is_false(const Condition& condition) { return condition.form == Condition::Form::True && condition.negated; }

bool is_constant_fact(const Rule& rule) {
  const Body& body = rule.body;
  return rule.variables.empty() && body.atoms.empty() && body.negations.empty() && body.comparisons.empty();
}

/// `delta(x..., round) :- watched(x...), round = Iteration.`
Rule delta_rule(RelationId delta, RelationId watched, const Program& program) {
  Rule rule{.head = {.relation = delta}, .position = program.relations[delta].position};
  for (const Column& column : program.relations[delta].columns) {
    rule.head.terms.push_back(Term::of_variable(static_cast<VariableId>(rule.variables.size())));
    rule.variables.push_back({column.name, column.kind});
  }
  rule.body.atoms.push_back({watched, {rule.head.terms.begin(), rule.head.terms.end() - 1}});
  rule.body.computations.push_back({Operator::Iteration, Kind::Unsigned, rule.head.terms.back().variable(), {}});
  return rule;
}

}  // namespace

void flatten_clauses(Unit& unit) {
  Program& program = unit.program;
  ConstantPool constants(unit);
  for (const syntax::Clause& clause : unit.clauses) {
    if (std::ranges::any_of(clause.body, is_false)) continue;
    Rule rule = Flattener(unit, clause, constants).run();
    // What a draft keeps as a rule must stay one, or its row could not go with it.
    if (unit.is_draft() && is_constant_fact(rule) && !syntax::is_literal_fact(clause.head, clause.body)) {
      rule.body.comparisons.push_back({Comparator::Equal, Kind::Number, number(0), number(0)});
      rule.is_fact = true;
    }
    if (is_constant_fact(rule)) {
      Relation& relation = program.relations[rule.head.relation];
      for (const Term& term : rule.head.terms) relation.facts.push_back(term.value);
      ++relation.fact_count;
    } else {
      rule.position = unit.sources.position(clause.span);
      program.rules.push_back(std::move(rule));
    }
  }
  for (RelationId id = 0; id < unit.signatures.size(); ++id) {
    if (const auto watched = unit.signatures[id].delta_of) program.rules.push_back(delta_rule(id, *watched, program));
  }
}

}  // namespace warplog::frontend
