#include "frontend/print.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <bit>
#include <charconv>
#include <cstddef>
#include <vector>

namespace warplog::frontend {
namespace {

std::string string_literal(std::string_view bytes) {
  constexpr std::string_view kMeanings = "\"\\\a\b\f\n\r\t\v";
  constexpr std::string_view kEscapes = "\"\\abfnrtv";
  std::string text = "\"";
  for (const char byte : bytes) {
    const std::size_t escape = kMeanings.find(byte);
    text += escape == std::string_view::npos ? std::string{byte} : std::string{'\\', kEscapes[escape]};
  }
  return text + '"';
}

/// The syntax has no exponents.
std::string float_literal(double value) {
  std::array<char, 400> digits{};
  const std::string text(digits.data(),
                         std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed).ptr);
  return text.find('.') == std::string::npos ? text + ".0" : text;
}

std::string literal(const Program& program, Kind kind, Value value) {
  switch (kind) {
    case Kind::Number:
      return fmt::to_string(value);
    case Kind::Unsigned:
      return fmt::format("{}u", static_cast<std::uint64_t>(value));
    case Kind::Float:
      return float_literal(std::bit_cast<double>(value));
    case Kind::Symbol:
      break;
  }
  return string_literal(program.symbols[static_cast<std::size_t>(value)]);
}

std::string call(std::string_view name, const std::vector<std::string>& arguments) {
  return fmt::format("{}({})", name, fmt::join(arguments, ", "));
}

struct RulePrinter {
  const Program& program;
  const Rule& rule;

  [[nodiscard]] std::string print(const Term& term) const {
    if (term.is_wildcard()) return "_";
    return term.is_variable() ? rule.variables[term.variable()].name : literal(program, term.kind, term.value);
  }

  [[nodiscard]] std::vector<std::string> print(const std::vector<Term>& terms) const {
    std::vector<std::string> texts;
    texts.reserve(terms.size());
    for (const Term& term : terms) texts.push_back(print(term));
    return texts;
  }

  [[nodiscard]] std::string print(const Atom& atom) const {
    return call(program.relations[atom.relation].name, print(atom.terms));
  }

  [[nodiscard]] std::string print(const Computation& computation) const {
    const std::string& result = rule.variables[computation.result].name;
    const std::string_view op = spelling(computation.op);
    std::vector<std::string> arguments = print(computation.arguments);
    if (arguments.size() == 1 || computation.op == Operator::Min || computation.op == Operator::Max) {
      return fmt::format("{} = {}", result, call(op, arguments));
    }
    if (computation.op == Operator::Power && arguments[0].starts_with('-')) arguments[0] = '(' + arguments[0] + ')';
    return fmt::format("{} = {} {} {}", result, arguments[0], op, arguments[1]);
  }

  [[nodiscard]] std::string print(const Comparison& comparison) const {
    return fmt::format("{} {} {}", print(comparison.left), spelling(comparison.op), print(comparison.right));
  }
};

std::string declaration(const Relation& relation) {
  std::vector<std::string> columns;
  columns.reserve(relation.columns.size());
  for (const Column& column : relation.columns)
    columns.push_back(fmt::format("{}: {}", column.name, spelling(column.kind)));
  return fmt::format(".decl {}\n", call(relation.name, columns));
}

std::string directive_line(const Program& program, const Directive& directive) {
  constexpr std::array kActions = {".input", ".output", ".printsize"};
  const std::string& name = program.relations[directive.relation].name;
  std::vector<std::string> parameters;
  for (const auto& [key, value] : directive.parameters) parameters.push_back(key + '=' + string_literal(value));
  return fmt::format("{} {}\n", kActions.at(static_cast<std::size_t>(directive.action)),
                     parameters.empty() ? name : call(name, parameters));
}

std::string facts(const Program& program, const Relation& relation) {
  std::string text;
  auto value = relation.facts.begin();
  for (std::uint64_t row = 0; row < relation.fact_count; ++row) {
    std::vector<std::string> values;
    for (const Column& column : relation.columns) values.push_back(literal(program, column.kind, *value++));
    text += call(relation.name, values) + ".\n";
  }
  return text;
}

}  // namespace

std::string_view spelling(Operator op) {
  switch (op) {
      // clang-format off
    case Operator::Negate:
    case Operator::Subtract: return "-";
    case Operator::BitNot: return "bnot";
    case Operator::LogicalNot: return "lnot";
    case Operator::Add: return "+";
    case Operator::Multiply: return "*";
    case Operator::Divide: return "/";
    case Operator::Modulo: return "%";
    case Operator::Power: return "^";
    case Operator::BitAnd: return "band";
    case Operator::BitOr: return "bor";
    case Operator::BitXor: return "bxor";
    case Operator::ShiftLeft: return "bshl";
    case Operator::ShiftRight: return "bshr";
    case Operator::ShiftRightUnsigned: return "bshru";
    case Operator::LogicalAnd: return "land";
    case Operator::LogicalOr: return "lor";
    case Operator::LogicalXor: return "lxor";
    case Operator::Min: return "min";
    case Operator::Max: return "max";
      // clang-format on
  }
  return {};
}

std::string_view spelling(Comparator op) {
  constexpr std::array kSpellings = {"=", "!=", "<", "<=", ">", ">="};
  return kSpellings.at(static_cast<std::size_t>(op));
}

std::string_view spelling(Kind kind) {
  constexpr std::array kSpellings = {"number", "unsigned", "float", "symbol"};
  return kSpellings.at(static_cast<std::size_t>(kind));
}

std::string to_string(const Program& program, const Rule& rule) {
  const RulePrinter printer{program, rule};
  std::vector<std::string> body;
  for (const Atom& atom : rule.body.atoms) body.push_back(printer.print(atom));
  for (const Atom& atom : rule.body.negations) body.push_back('!' + printer.print(atom));
  for (const Computation& computation : rule.body.computations) body.push_back(printer.print(computation));
  for (const Comparison& comparison : rule.body.comparisons) body.push_back(printer.print(comparison));
  if (body.empty()) body.emplace_back("true");
  return fmt::format("{} :- {}.", printer.print(rule.head), fmt::join(body, ", "));
}

std::string to_string(const Program& program) {
  std::string text;
  for (const Relation& relation : program.relations) text += declaration(relation);
  for (const Directive& directive : program.directives) text += directive_line(program, directive);
  for (const Relation& relation : program.relations) text += facts(program, relation);
  for (const Rule& rule : program.rules) text += to_string(program, rule) + '\n';
  return text;
}

}  // namespace warplog::frontend
