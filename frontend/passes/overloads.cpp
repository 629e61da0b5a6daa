#include "frontend/passes/overloads.hpp"

#include <initializer_list>
#include <limits>
#include <map>

#include "frontend/print.hpp"
#include "frontend/types.hpp"

namespace warplog::frontend {
namespace {

using enum Kind;

constexpr std::size_t kAny = std::numeric_limits<std::size_t>::max();

/// The operands and the result are all of one kind.
Builtin uniform(std::initializer_list<Kind> kinds, std::size_t fewest = 0, std::size_t most = kAny) {
  Builtin builtin{fewest, most, {}};
  for (const Kind kind : kinds) builtin.overloads.push_back({{kind}, kind});
  return builtin;
}

Builtin conversion(Kind result) {
  Builtin builtin{1, 1, {}};
  for (const Kind kind : kKinds) builtin.overloads.push_back({{kind}, result});
  return builtin;
}

const Builtin& of_operator(Operator op) {
  static const Builtin with_sign = uniform({Number, Float});
  static const Builtin numeric = uniform({Number, Unsigned, Float});
  static const Builtin primitive = uniform({Number, Unsigned, Float, Symbol});
  static const Builtin integral = uniform({Number, Unsigned});
  static const Builtin of_one_number = uniform({Number, Unsigned, Float}, 1, 1);
  static const Builtin real{1, 1, {{{Number}, Float}, {{Unsigned}, Float}, {{Float}, Float}}};
  if (is_real_function(op)) return real;
  switch (op) {
    case Operator::Abs:
    case Operator::Floor:
    case Operator::Ceil:
    case Operator::Round:
      return of_one_number;
    case Operator::Negate:
      return with_sign;
    case Operator::Subtract:
    case Operator::Multiply:
    case Operator::Divide:
    case Operator::Power:
      return numeric;
    case Operator::Add:
    case Operator::Min:
    case Operator::Max:
      return primitive;
    default:
      return integral;
  }
}

const Builtin& of_intrinsic(std::string_view name) {
  static const std::map<std::string_view, Builtin> intrinsics = {
      {"autoinc", uniform({Number, Unsigned}, 0, 0)},
      {"cat", uniform({Symbol})},
      {"ord", {1, 1, {}}},
      {"range", uniform({Number, Unsigned, Float}, 2, 3)},
      {"recursive_iteration_cnt", uniform({Number, Unsigned}, 0, 0)},
      {"strlen", {1, 1, {{{Symbol}, Number}}}},
      {"substr", {3, 3, {{{Symbol, Number}, Symbol}}}},
      {"to_float", conversion(Float)},
      {"to_number", conversion(Number)},
      {"to_string", conversion(Symbol)},
      {"to_unsigned", conversion(Unsigned)},
  };
  return intrinsics.at(name);
}

bool is_operation(const syntax::Expression& expression) {
  return expression.form == syntax::Expression::Form::Operation;
}

}  // namespace

const Builtin& builtin_of(const syntax::Expression& expression) {
  return is_operation(expression) ? of_operator(expression.op) : of_intrinsic(expression.name.text);
}

std::string_view builtin_name(const syntax::Expression& expression) {
  return is_operation(expression) ? spelling(expression.op) : expression.name.text;
}

}  // namespace warplog::frontend
