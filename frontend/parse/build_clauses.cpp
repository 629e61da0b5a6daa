#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "frontend/parse/literal.hpp"
#include "frontend/parse/tree_builder.hpp"
#include "frontend/source/files.hpp"

namespace warplog::frontend {
namespace {

using syntax::Condition;
using syntax::Expression;

/// A minus sign is taken for a subtraction.
Operator operator_of(const antlr4::Token* token) {
  using enum Operator;
  static const std::unordered_map<std::size_t, Operator> operators = {
      {Lexer::BNOT, BitNot},     {Lexer::LNOT, LogicalNot},
      {Lexer::PLUS, Add},        {Lexer::MINUS, Subtract},
      {Lexer::STAR, Multiply},   {Lexer::SLASH, Divide},
      {Lexer::PERCENT, Modulo},  {Lexer::CARET, Power},
      {Lexer::BAND, BitAnd},     {Lexer::BOR, BitOr},
      {Lexer::BXOR, BitXor},     {Lexer::BSHL, ShiftLeft},
      {Lexer::BSHR, ShiftRight}, {Lexer::BSHRU, ShiftRightUnsigned},
      {Lexer::LAND, LogicalAnd}, {Lexer::LOR, LogicalOr},
      {Lexer::LXOR, LogicalXor}, {Lexer::MIN, Min},
      {Lexer::MAX, Max},
  };
  return operators.at(token->getType());
}

Operator function_named(std::string_view name) {
  using enum Operator;
  static const std::unordered_map<std::string_view, Operator> functions = {
      {"abs", Abs}, {"ceil", Ceil},   {"exp", Exp},         {"floor", Floor},
      {"log", Log}, {"round", Round}, {"sqrt", SquareRoot},
  };
  return functions.at(name);
}

Comparator comparator_of(const antlr4::Token* token) {
  using enum Comparator;
  static const std::unordered_map<std::size_t, Comparator> comparators = {
      {Lexer::EQUAL, Equal},          {Lexer::NOT_EQUAL, NotEqual}, {Lexer::LESS, Less},
      {Lexer::LESS_EQUAL, LessEqual}, {Lexer::GREATER, Greater},    {Lexer::GREATER_EQUAL, GreaterEqual},
  };
  return comparators.at(token->getType());
}

Expression::Form form_of(const Parser::PrimaryContext& context) {
  using Form = Expression::Form;
  switch (context.start->getType()) {
    case Lexer::IDENTIFIER:
      return Form::Variable;
    case Lexer::UNDERSCORE:
      return Form::Wildcard;
    case Lexer::NIL:
      return Form::Nil;
    case Lexer::LEFT_BRACKET:
      return Form::Record;
    case Lexer::DOLLAR:
      return context.id != nullptr ? Form::Branch : Form::Intrinsic;
    case Lexer::AS:
      return Form::Cast;
    case Lexer::INTRINSIC:
      return Form::Intrinsic;
    case Lexer::FUNCTION:
      return Form::Operation;
    case Lexer::AT:
      return Form::UserFunctor;
    case Lexer::AT_AT:
      return Form::UserAggregate;
    case Lexer::MIN:
    case Lexer::MAX:
    case Lexer::COUNT:
    case Lexer::SUM:
    case Lexer::MEAN:
      return context.over != nullptr ? Form::Aggregate : Form::Operation;
    default:
      return Form::Constant;
  }
}

bool is_constant(const Expression& expression) { return expression.form == Expression::Form::Constant; }

bool can_take_sign(const Expression& expression) {
  const Constant& constant = expression.constant;
  return is_constant(expression) && !constant.negative &&
         (constant.form == Constant::Form::Integer || constant.form == Constant::Form::Float);
}

Condition group(Condition::Form form, std::vector<Condition> parts, Span span) {
  if (parts.size() == 1) return std::move(parts.front());
  Condition result;
  result.form = form;
  result.span = span;
  result.parts = std::move(parts);
  return result;
}

}  // namespace

Condition TreeBuilder::body_of(const Parser::QueryContext& query, const TokenWindow& tokens) {
  static const std::vector<Span> no_includes;
  tokens_ = &tokens;
  includes_ = &no_includes;
  return disjunction(*query.body);
}

void TreeBuilder::add_clause(const Parser::ClauseContext& context) {
  if (context.body == nullptr) {
    add_fact(atom(*context.heads.front()), span(context));
    return;
  }
  syntax::Rule& rule = scope().rules.emplace_back();
  rule.span = span(context);
  for (const auto* head : context.heads) rule.heads.push_back(atom(*head));
  if (context.dominant != nullptr) rule.dominant = atom(*context.dominant);
  rule.body = disjunction(*context.body);
  for (const auto* order : context.orders) rule.plan.push_back(join_order(*order));
}

void TreeBuilder::add_fact(syntax::Atom fact, Span whole) {
  if (std::ranges::all_of(fact.arguments, is_constant)) {
    syntax::FactTable& table = scope().facts[{std::move(fact.name.text), fact.arguments.size()}];
    table.names.push_back(fact.name.span);
    for (const Expression& argument : fact.arguments) table.constants.push_back(argument.constant);
    return;
  }
  syntax::Rule& rule = scope().rules.emplace_back();
  rule.span = whole;
  rule.heads.push_back(std::move(fact));
}

syntax::JoinOrder TreeBuilder::join_order(const Parser::JoinOrderContext& context) {
  syntax::JoinOrder order{constant(context.version).bits, {}, span(context)};
  for (const auto* position : context.atoms) order.atoms.push_back(constant(position).bits);
  return order;
}

Condition TreeBuilder::disjunction(const Parser::DisjunctionContext& context) {
  std::vector<Condition> parts;
  parts.reserve(context.parts.size());
  for (const auto* part : context.parts) parts.push_back(conjunction(*part));
  return group(Condition::Form::Any, std::move(parts), span(context));
}

Condition TreeBuilder::conjunction(const Parser::ConjunctionContext& context) {
  std::vector<Condition> parts;
  parts.reserve(context.parts.size());
  for (const auto* part : context.parts) parts.push_back(condition(*part));
  return group(Condition::Form::All, std::move(parts), span(context));
}

Condition TreeBuilder::condition(const Parser::ConditionContext& context) {
  Condition result;
  if (context.asAtom != nullptr) {
    result = atom_condition(*context.asAtom);
  } else if (context.group != nullptr) {
    result = disjunction(*context.group);
  } else if (context.truth != nullptr) {
    result.negated = context.truth->getType() == Lexer::FALSE;
  } else {
    result.operands = expressions({context.left, context.right});
    if (context.comparator != nullptr) {
      result.form = Condition::Form::Comparison;
      result.comparator = comparator_of(context.comparator);
    } else {
      result.form = context.test->getType() == Lexer::MATCH ? Condition::Form::Match : Condition::Form::Contains;
    }
  }
  if (context.negations.size() % 2 == 1) result.negated = !result.negated;
  result.span = span(context);
  return result;
}

Condition TreeBuilder::atom_condition(const Parser::AtomContext& context) {
  Condition result;
  result.form = Condition::Form::Atom;
  result.span = span(context);
  result.atom = atom(context);
  return result;
}

syntax::Atom TreeBuilder::atom(const Parser::AtomContext& context) {
  return {.name = name(*context.relation), .arguments = expressions(context.arguments), .span = span(context)};
}

std::vector<Expression> TreeBuilder::expressions(const std::vector<Parser::ExpressionContext*>& contexts) {
  std::vector<Expression> result;
  result.reserve(contexts.size());
  for (const auto* context : contexts) result.push_back(expression(*context));
  return result;
}

Expression TreeBuilder::expression(const Parser::ExpressionContext& context) {
  if (context.operand != nullptr) return primary(*context.operand);

  Expression result;
  result.form = Expression::Form::Operation;
  result.op = operator_of(context.op);
  result.span = span(context);
  if (context.left != nullptr) {
    result.operands = expressions({context.left, context.right});
    return result;
  }

  Expression operand = expression(*context.right);
  if (result.op == Operator::Subtract) result.op = Operator::Negate;
  if (result.op == Operator::Negate && can_take_sign(operand)) {
    // The sign is part of the literal, or else the smallest number could not be written.
    operand.constant.negative = true;
    operand.constant.span = result.span;
    operand.span = result.span;
    return operand;
  }
  result.operands.push_back(std::move(operand));
  return result;
}

Expression TreeBuilder::primary(const Parser::PrimaryContext& context) {
  if (context.start->getType() == Lexer::LEFT_PAREN) return expression(*context.operands.front());

  Expression result;
  result.form = form_of(context);
  result.span = span(context);
  result.operands = expressions(context.operands);
  if (result.form == Expression::Form::Constant) {
    result.constant = constant(context.start);
  } else if (result.form == Expression::Form::Operation) {
    const bool is_function = context.start->getType() == Lexer::FUNCTION;
    result.op = is_function ? function_named(tokens_->text(context.start)) : operator_of(context.start);
  } else {
    result.name = context.id != nullptr ? name(*context.id) : name(context.start);
    if (result.name.text == "$") result.name.text = "autoinc";
  }
  if (context.initial != nullptr) result.operands.push_back(expression(*context.initial));
  if (const auto* over = context.over) {
    result.body.push_back(over->group != nullptr ? disjunction(*over->group) : atom_condition(*over->asAtom));
  }
  return result;
}

Constant TreeBuilder::constant(const antlr4::Token* token) {
  const std::string_view text = tokens_->text(token);
  const Span place = tokens_->span(token);
  switch (token->getType()) {
    case Lexer::STRING:
      return {.form = Constant::Form::String, .span = place, .bits = tree_->symbols.intern(string(token))};
    case Lexer::FLOAT:
      return read_float(text, place, *reporter_);
    case Lexer::IP_ADDRESS:
      return read_ip_address(text, place, *reporter_);
    case Lexer::SOURCE_MACRO:
      return source_macro(token);
    default:
      return read_integer(text, place, *reporter_);
  }
}

Constant TreeBuilder::source_macro(const antlr4::Token* token) {
  const std::string_view macro = tokens_->text(token);
  const Span place = tokens_->span(token);
  if (macro == "__LINE__") return {.span = place, .bits = sources_->position(place).line};

  std::string text;
  if (macro == "__FILE__") {
    text = canonical_name(sources_->position(place).file);
  } else {
    for (const Span directive : *includes_) {
      const auto [file, line, column] = sources_->position(directive);
      text += fmt::format("{}{}:{}:{}", text.empty() ? "" : ";", canonical_name(file), line, column);
    }
  }
  return {.form = Constant::Form::String, .span = place, .bits = tree_->symbols.intern(std::move(text))};
}

}  // namespace warplog::frontend
