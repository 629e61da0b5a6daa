#include "tests/oracle/term_generator.hpp"

#include <array>

#include "tests/oracle/functions.hpp"

namespace warplog::oracle {
namespace {

constexpr std::array kSelectingOperators{Operator::Min, Operator::Max};
constexpr std::array kFloatOperators{Operator::Add, Operator::Subtract, Operator::Min, Operator::Max};
constexpr std::array kExactFunctions{Operator::Abs, Operator::Abs, Operator::Floor, Operator::Ceil, Operator::Round};
constexpr std::array kRealFunctions{Operator::SquareRoot, Operator::Exp, Operator::Log};
constexpr std::array kIntegerOperators{
    Operator::Add,   Operator::Subtract, Operator::Min,    Operator::Max,    Operator::Multiply,  Operator::BitAnd,
    Operator::BitOr, Operator::BitXor,   Operator::Divide, Operator::Modulo, Operator::ShiftLeft, Operator::ShiftRight};

/// Patterns for the lists of at most two elements, or for the trees with at most one fork.
std::vector<Construction> shallow_patterns(Type type) {
  if (type == Type::List) {
    const Construction nil;
    const Construction single{"", {Wildcard{}, nil}};
    return {nil, single, {"", {Wildcard{}, single}}};
  }
  const Construction leaf{"Leaf"};
  const Construction tip{"Tip", {Wildcard{}}};
  return {leaf, tip, {"Fork", {leaf, Wildcard{}, leaf}}, {"Fork", {tip, Wildcard{}, leaf}}};
}

}  // namespace

Term to_twelve_binary_places(Term real) {
  const Value shift = 0x1p40;
  return Operation{Operator::Subtract, {Operation{Operator::Add, {std::move(real), shift}}, shift}};
}

Variable TermGenerator::fresh_variable(Type type) { return visible_.emplace_back(hidden_variable(type)); }

Variable TermGenerator::hidden_variable(Type type) {
  types_.push_back(type);
  return {types_.size() - 1};
}

std::optional<Variable> TermGenerator::bound_variable(Type type, std::size_t limit) {
  std::vector<Variable> candidates;
  for (const Variable variable : visible_) {
    if (variable.number < limit && type_of(variable) == type) candidates.push_back(variable);
  }
  if (candidates.empty()) return std::nullopt;
  return dice_.pick(candidates);
}

Type TermGenerator::type_in_use() { return visible_.empty() ? Type::Number : type_of(dice_.pick(visible_)); }

Term TermGenerator::operand(Type type, std::size_t variable_chance) {
  const auto variable = bound_variable(type);
  if (variable && dice_.percent(variable_chance)) return *variable;
  return vocabulary_.constant(type, dice_);
}

Term TermGenerator::expression(Type type) {
  if (is_compound(type)) return construction(type);
  if (type == Type::Symbol) return symbol_expression();
  return type == Type::Float ? float_expression() : integer_expression(type);
}

Term TermGenerator::finite_expression(Type type) {
  if (is_integer(type)) return Operation{Operator::Modulo, {expression(type), small_constant(type, 2, 23)}};
  if (type == Type::Float) return Operation{dice_.pick(kSelectingOperators), {operand(type), operand(type)}};
  if (type == Type::Symbol) {
    Term text = symbol_expression();
    const Operation length{Operator::Length, {text}};
    guards_.emplace_back(Comparison{Comparator::LessEqual, length, small_constant(Type::Number, 3, 8)});
    return text;
  }
  Construction built = construction(type);
  for (const Term& field : built.fields) {
    const auto* variable = std::get_if<Variable>(&field);
    if (variable != nullptr && type_of(*variable) == type) require_shallow(*variable);
  }
  return built;
}

Term TermGenerator::small_integer(Type type) {
  return Operation{Operator::BitAnd, {integer_expression(type), make_number(type, 15)}};
}

std::vector<Term> TermGenerator::range_arguments(Type type) {
  constexpr std::array kFloatSteps{-1.5, -0.75, 0.0, 0.75, 1.25};
  constexpr std::array kNumberSteps{-3, -1, 0, 1, 2};
  std::vector<Term> arguments{range_bound(type), range_bound(type)};
  if (dice_.percent(65)) return arguments;
  if (type == Type::Unsigned) {
    arguments.push_back(small_constant(type, 0, 3));
  } else {
    arguments.emplace_back(type == Type::Float ? Value(dice_.pick(kFloatSteps))
                                               : make_number(type, dice_.pick(kNumberSteps)));
  }
  return arguments;
}

Term TermGenerator::pattern(Type type, std::size_t limit, std::size_t join_chance, PatternChances chances) {
  const auto earlier = bound_variable(type, limit);
  if (earlier && dice_.percent(join_chance)) return *earlier;
  if (dice_.percent(chances.wildcard)) return Wildcard{};
  if (dice_.percent(7)) return operand(type, 50);  // A constant, or a variable that this very atom may have bound.
  if (is_compound(type) && dice_.percent(chances.compound)) return compound_pattern(type, limit, chances);
  return fresh_variable(type);
}

Construction TermGenerator::compound_pattern(Type type, std::size_t limit, PatternChances chances) {
  const Constructor& form = vocabulary_.constructor(type, dice_);
  Construction parts{form.branch};
  for (const Type field : form.fields) {
    if (field != type) {
      parts.fields.push_back(pattern(field, limit, 20, chances));
    } else if (dice_.percent(chances.compound)) {
      parts.fields.emplace_back(compound_pattern(type, limit, {.wildcard = chances.wildcard, .compound = 0}));
    } else {
      parts.fields.emplace_back(fresh_variable(type));  // Soufflé aborts on a value that is equated with its own part.
    }
  }
  return parts;
}

Term TermGenerator::small_constant(Type type, std::size_t least, std::size_t most) {
  return make_number(type, static_cast<std::int64_t>(dice_.between(least, most)));
}

/// A positive constant, or a variable that the rule requires to be positive.
Term TermGenerator::divisor(Type type) {
  const auto variable = bound_variable(type);
  if (!variable || dice_.percent(50)) return small_constant(type, 1, 7);
  guards_.emplace_back(Comparison{Comparator::Greater, *variable, make_number(type, 0)});
  return *variable;
}

Term TermGenerator::integer_expression(Type type) {
  if (type == Type::Number && bound_variable(Type::Symbol) && dice_.percent(40)) {
    return Operation{Operator::Length, {operand(Type::Symbol)}};
  }
  if (dice_.percent(8))
    return Operation{dice_.pick(kExactFunctions), {dice_.percent(50) ? expression(type) : operand(type)}};
  const Operator op = dice_.pick(kIntegerOperators);
  const Term left = dice_.percent(20) ? expression(type) : operand(type);
  if (op == Operator::Divide || op == Operator::Modulo) return Operation{op, {left, divisor(type)}};
  if (op == Operator::ShiftLeft || op == Operator::ShiftRight)
    return Operation{op, {left, small_constant(type, 0, 63)}};
  return Operation{op, {left, operand(type, 50)}};
}

/// Of a small argument for which it is defined. Rounding also hides the last bit, in which libraries differ.
Term TermGenerator::real_function() {
  const Type source = type_in_use();
  const Type type = is_integer(source) ? source : Type::Float;
  const Term small = is_integer(type) ? small_integer(type) : Operation{Operator::Abs, {range_bound(type)}};
  const Operation positive{Operator::Add, {small, make_number(type, 1)}};
  return to_twelve_binary_places(Operation{dice_.pick(kRealFunctions), {positive}});
}

Term TermGenerator::float_expression() {
  if (dice_.percent(20)) return real_function();
  if (bound_variable(Type::Number) && dice_.percent(bound_variable(Type::Float) ? 20 : 90)) {
    return Operation{Operator::ToFloat, {small_integer(Type::Number)}};
  }
  const Term left = dice_.percent(20) ? float_expression() : operand(Type::Float);
  if (dice_.percent(30)) return Operation{dice_.pick(kExactFunctions), {left}};
  return Operation{dice_.pick(kFloatOperators), {left, operand(Type::Float, 50)}};
}

Term TermGenerator::symbol_expression() {
  const Type source = type_in_use();
  if (is_numeric(source) && dice_.percent(60)) return Operation{Operator::ToString, {operand(source, 100)}};
  const Term left = dice_.percent(20) ? symbol_expression() : operand(Type::Symbol);
  return Operation{Operator::Concatenate, {left, operand(Type::Symbol, 50)}};
}

Construction TermGenerator::construction(Type type) {
  const Constructor& form = vocabulary_.constructor(type, dice_);
  Construction built{form.branch};
  for (const Type field : form.fields) {
    built.fields.push_back(field != type && dice_.percent(15) ? finite_expression(field) : operand(field, 85));
  }
  return built;
}

Term TermGenerator::range_bound(Type type) {
  if (dice_.percent(40)) return small_constant(type, 0, 6);
  if (is_integer(type)) return Operation{Operator::Modulo, {operand(type), small_constant(type, 2, 7)}};
  return Operation{Operator::Min, {Operation{Operator::Max, {operand(type), Value(-2.0)}}, Value(4.0)}};
}

void TermGenerator::require_shallow(Variable variable) {
  Disjunction shapes;
  for (const Construction& shape : shallow_patterns(type_of(variable))) {
    shapes.alternatives.push_back({Comparison{Comparator::Equal, shape, variable}});
  }
  guards_.emplace_back(std::move(shapes));
}

}  // namespace warplog::oracle
