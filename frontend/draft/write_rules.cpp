#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

#include "frontend/draft/write.hpp"
#include "frontend/print.hpp"
#include "frontend/statements.hpp"

namespace warplog::frontend {
namespace {

using syntax::Condition;
using syntax::Expression;
using Form = Expression::Form;

enum class Tightness : std::uint8_t { Or, Xor, And, BitOr, BitXor, BitAnd, Shift, Sum, Product, Sign, Power, Primary };

Tightness tightness_of(const Expression& expression) {
  if (expression.form == Form::Constant && expression.constant.negative) return Tightness::Sign;
  if (expression.form != Form::Operation) return Tightness::Primary;
  switch (expression.op) {
    case Operator::LogicalOr:
      return Tightness::Or;
    case Operator::LogicalXor:
      return Tightness::Xor;
    case Operator::LogicalAnd:
      return Tightness::And;
    case Operator::BitOr:
      return Tightness::BitOr;
    case Operator::BitXor:
      return Tightness::BitXor;
    case Operator::BitAnd:
      return Tightness::BitAnd;
    case Operator::ShiftLeft:
    case Operator::ShiftRight:
    case Operator::ShiftRightUnsigned:
      return Tightness::Shift;
    case Operator::Add:
    case Operator::Subtract:
      return Tightness::Sum;
    case Operator::Multiply:
    case Operator::Divide:
    case Operator::Modulo:
      return Tightness::Product;
    case Operator::Negate:
    case Operator::BitNot:
    case Operator::LogicalNot:
      return Tightness::Sign;
    case Operator::Power:
      return Tightness::Power;
    default:
      return Tightness::Primary;
  }
}

std::string bracketed_if(bool is_needed, const std::string& text) { return is_needed ? '(' + text + ')' : text; }

struct Writer {
  const SymbolPool& symbols;

  template <typename Node>
  [[nodiscard]] std::string list(const std::vector<Node>& nodes) const {
    std::string text;
    for (const Node& node : nodes) text += (text.empty() ? "" : ", ") + print(node);
    return text;
  }

  [[nodiscard]] std::string print(const syntax::Atom& atom) const {
    return fmt::format("{}({})", atom.name.text, list(atom.arguments));
  }

  [[nodiscard]] std::string print(const Constant& constant) const {
    if (constant.form == Constant::Form::String) return string_literal(symbols.text(constant.bits));
    const std::string sign = constant.negative ? "-" : "";
    if (constant.form == Constant::Form::Float) return sign + float_literal(std::bit_cast<double>(constant.bits));
    return fmt::format("{}{}{}", sign, constant.bits, constant.form == Constant::Form::Unsigned ? "u" : "");
  }

  [[nodiscard]] std::string print(const Expression& expression) const {
    const std::string& name = expression.name.text;
    const std::vector<Expression>& operands = expression.operands;
    switch (expression.form) {
      case Form::Variable:
      case Form::Wildcard:
      case Form::Nil:
        return name;
      case Form::Constant:
        return print(expression.constant);
      case Form::Operation:
        return print_operation(expression);
      case Form::Intrinsic:
        return fmt::format("{}({})", name, list(operands));
      case Form::UserFunctor:
        return fmt::format("@{}({})", name, list(operands));
      case Form::Record:
        return fmt::format("[{}]", list(operands));
      case Form::Branch:
        return fmt::format("${}({})", name, list(operands));
      case Form::Cast:
        return fmt::format("as({}, {})", list(operands), write(expression.name));
      case Form::Aggregate:
        return fmt::format("{} {}: {{ {} }}", name, operands.empty() ? "" : list(operands) + ' ',
                           list(expression.body));
      case Form::UserAggregate:
        break;
    }
    return fmt::format("@@{} {}: {}, {{ {} }}", name, operands.size() == 1 ? "" : print(operands.front()) + ' ',
                       print(operands.back()), list(expression.body));
  }

  [[nodiscard]] std::string print_operation(const Expression& operation) const {
    const std::string_view op = spelling(operation.op);
    const Tightness own = tightness_of(operation);
    if (own == Tightness::Primary) return fmt::format("{}({})", op, list(operation.operands));

    const auto operand = [&](const Expression& part, bool may_be_as_tight) {
      const Tightness tightness = tightness_of(part);
      return bracketed_if(tightness < own || (tightness == own && !may_be_as_tight), print(part));
    };
    const Expression& last = operation.operands.back();
    if (own == Tightness::Sign) {
      return fmt::format("{}{}{}", op, operation.op == Operator::Negate ? "" : " ", operand(last, false));
    }
    const bool groups_right = own == Tightness::Power;
    return fmt::format("{} {} {}", operand(operation.operands.front(), !groups_right), op, operand(last, groups_right));
  }

  [[nodiscard]] std::string print(const Condition& condition) const {
    const std::string sign = condition.negated ? "!" : "";
    const std::vector<Expression>& sides = condition.operands;
    switch (condition.form) {
      case Condition::Form::Atom:
        return sign + print(condition.atom);
      case Condition::Form::Comparison:
        return sign + bracketed_if(condition.negated, fmt::format("{} {} {}", print(sides[0]),
                                                                  spelling(condition.comparator), print(sides[1])));
      case Condition::Form::Match:
        return fmt::format("{}match({})", sign, list(sides));
      case Condition::Form::Contains:
        return fmt::format("{}contains({})", sign, list(sides));
      case Condition::Form::True:
        return condition.negated ? "false" : "true";
      default:
        return sign + bracketed_if(condition.negated, print_parts(condition));
    }
  }

  [[nodiscard]] std::string print_parts(const Condition& group) const {
    const bool is_conjunction = group.form == Condition::Form::All;
    std::string text;
    for (const Condition& part : group.parts) {
      if (!text.empty()) text += is_conjunction ? ", " : "; ";
      text += bracketed_if(is_conjunction && part.form == Condition::Form::Any && !part.negated, print(part));
    }
    return text;
  }
};

}  // namespace

std::string write(const syntax::Rule& rule, const SymbolPool& symbols) {
  const Writer writer{symbols};
  std::string text = writer.list(rule.heads);
  if (rule.dominant) text += " <= " + writer.print(*rule.dominant);
  if (rule.body.span.end != 0) text += " :- " + writer.print(rule.body);
  return text + '.';
}

std::string write(const Expression& expression, const SymbolPool& symbols) { return Writer{symbols}.print(expression); }

std::string write(const syntax::Name& name) {
  constexpr auto kDirectives = std::to_array<std::string_view>(
      {".comp", ".decl", ".functor", ".include", ".init", ".lattice", ".limitsize", ".number_type", ".once",
       ".override", ".plan", ".pragma", ".symbol_type", ".type"});
  std::string text = name.text;
  if (std::ranges::any_of(kDirectives, [&](std::string_view directive) { return text.ends_with(directive); })) {
    text.insert(text.rfind('.') + 1, " ");
  }
  return text;
}

std::vector<WrittenRule> write_rules(const syntax::Tree& tree, const SourceManager& sources) {
  std::vector<WrittenRule> written;
  for (const syntax::Rule& rule : tree.scope.rules) {
    if (!syntax::is_literal_fact(rule)) written.push_back({write(rule, tree.symbols), sources.position(rule.span)});
  }
  return written;
}

}  // namespace warplog::frontend
