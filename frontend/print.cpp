#include "frontend/print.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <bit>
#include <charconv>
#include <cstddef>
#include <span>
#include <vector>

namespace warplog::frontend {
namespace {

std::string literal(const Program& program, Kind kind, Value value) {
  switch (kind) {
    case Kind::Number:
      return fmt::to_string(value);
    case Kind::Unsigned:
      return fmt::format("{}u", static_cast<std::uint64_t>(value));
    case Kind::Float:
      return float_literal(std::bit_cast<double>(value));
    case Kind::Record:
      return value == kNil ? "nil" : fmt::format("#{}", value);
    case Kind::Symbol:
      break;
  }
  return string_literal(program.symbols[static_cast<std::size_t>(value)]);
}

std::string call(std::string_view name, const std::vector<std::string>& arguments) {
  return fmt::format("{}({})", name, fmt::join(arguments, ", "));
}

std::string literal(const Program& program, const Column& column, Value value);

std::span<const Value> record_fields(const Program& program, std::size_t arity, Value record) {
  if (arity == 0) return {};
  return std::span(program.records.at(arity)).subspan(static_cast<std::size_t>(record - 1) * arity, arity);
}

std::vector<std::string> literals(const Program& program, const std::vector<Column>& columns,
                                  std::span<const Value> values) {
  std::vector<std::string> texts;
  texts.reserve(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) texts.push_back(literal(program, columns[i], values[i]));
  return texts;
}

std::string literal(const Program& program, const Column& column, Value value) {
  if (!column.type) return literal(program, column.kind, value);
  const ValueType& type = program.types[*column.type];
  if (type.form == ValueType::Form::Record) {
    if (value == kNil) return "nil";
    const std::span fields = record_fields(program, type.fields.size(), value);
    return fmt::format("[{}]", fmt::join(literals(program, type.fields, fields), ", "));
  }
  if (type.form == ValueType::Form::Enumeration) {
    return call('$' + type.branches.at(static_cast<std::size_t>(value)).name, {});
  }
  const std::span pair = record_fields(program, 2, value);
  const Branch& branch = type.branches[static_cast<std::size_t>(pair[0])];
  const std::size_t arity = branch.fields.size();
  const std::span fields = arity == 1 ? pair.last(1) : record_fields(program, arity, pair[1]);
  return call('$' + branch.name, literals(program, branch.fields, fields));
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
    const Relation& relation = program.relations[atom.relation];
    std::vector<std::string> terms = print(atom.terms);
    for (std::size_t i = 0; i < terms.size(); ++i) {
      if (atom.terms[i].is_constant()) terms[i] = literal(program, relation.columns[i], atom.terms[i].value);
    }
    return call(relation.name, terms);
  }

  [[nodiscard]] std::string print(const Computation& computation) const {
    const std::string& result = rule.variables[computation.result].name;
    const std::string_view op = spelling(computation.op);
    std::vector<std::string> arguments = print(computation.arguments);
    if (arguments.size() < 2 || computation.op == Operator::Min || computation.op == Operator::Max) {
      return fmt::format("{} = {}", result, call(op, arguments));
    }
    if (computation.op == Operator::Power && arguments[0].starts_with('-')) arguments[0] = '(' + arguments[0] + ')';
    return fmt::format("{} = {} {} {}", result, arguments[0], op, arguments[1]);
  }

  [[nodiscard]] std::string print(const Comparison& comparison) const {
    return fmt::format("{} {} {}", print(comparison.left), spelling(comparison.op), print(comparison.right));
  }

  [[nodiscard]] std::string print(const Construction& construction) const {
    return fmt::format("{} = [{}]", print(construction.record), fmt::join(print(construction.fields), ", "));
  }

  [[nodiscard]] std::string print(const Call& host) const {
    return assign(host.result, call(function_name(host), print(host.arguments)));
  }

  [[nodiscard]] std::string print(const Sequence& sequence) const {
    return assign(sequence.result, call("range", print(sequence.arguments)));
  }

  [[nodiscard]] std::string print(const Counter& counter) const { return assign(counter.result, "autoinc()"); }

  [[nodiscard]] std::string print(const Aggregate& aggregate) const {
    constexpr std::array kNames = {"count", "sum", "min", "max", "mean"};
    const std::string value = aggregate.value.is_wildcard() ? "" : ' ' + print(aggregate.value);
    if (aggregate.op == Aggregator::User) {
      return assign(aggregate.result,
                    fmt::format("@@{}{} : {}, {{ {} }}", program.functors[aggregate.functor].name, value,
                                rule.variables[aggregate.initial].name, print(aggregate.body)));
    }
    return assign(aggregate.result, fmt::format("{}{} : {{ {} }}", kNames.at(static_cast<std::size_t>(aggregate.op)),
                                                value, print(aggregate.body)));
  }

  [[nodiscard]] std::string print(const Body& body, std::size_t first_atom = 0) const {
    std::vector<std::string> parts;
    const auto add = [&](const auto& items, std::string_view prefix = {}) {
      for (const auto& item : items) parts.push_back(std::string(prefix) + print(item));
    };
    add(std::span(body.atoms).subspan(first_atom));
    add(body.negations, "!");
    add(body.computations);
    add(body.constructions);
    add(body.calls);
    add(body.sequences);
    add(body.counters);
    add(body.aggregates);
    add(body.comparisons);
    return parts.empty() ? "true" : fmt::to_string(fmt::join(parts, ", "));
  }

  [[nodiscard]] std::string assign(VariableId result, std::string_view value) const {
    return fmt::format("{} = {}", rule.variables[result].name, value);
  }

  [[nodiscard]] std::string function_name(const Call& host) const {
    if (host.function == Function::User) return '@' + program.functors[host.functor].name;
    if (host.function == Function::FromString) return fmt::format("to_{}", spelling(host.kind));
    constexpr std::array kNames = {"cat", "strlen", "substr", "to_string", "", "contains", "match"};
    return kNames.at(static_cast<std::size_t>(host.function));
  }
};

std::string_view type_name(const Program& program, const Column& column) {
  return column.type ? program.types[*column.type].name : spelling(column.kind);
}

std::string attributes(const Program& program, const std::vector<Column>& columns) {
  std::vector<std::string> texts;
  texts.reserve(columns.size());
  for (const Column& column : columns) texts.push_back(fmt::format("{}: {}", column.name, type_name(program, column)));
  return fmt::to_string(fmt::join(texts, ", "));
}

std::string declaration(const Program& program, const ValueType& type) {
  if (type.form == ValueType::Form::Record) {
    return fmt::format(".type {} = [{}]\n", type.name, attributes(program, type.fields));
  }
  std::vector<std::string> branches;
  branches.reserve(type.branches.size());
  for (const Branch& branch : type.branches) {
    branches.push_back(fmt::format("{} {{{}}}", branch.name, attributes(program, branch.fields)));
  }
  return fmt::format(".type {} = {}\n", type.name, fmt::join(branches, " | "));
}

std::string declaration(const Program& program, const Functor& functor) {
  std::vector<std::string> parameters;
  parameters.reserve(functor.parameters.size());
  for (const Column& parameter : functor.parameters) parameters.emplace_back(type_name(program, parameter));
  return fmt::format(".functor {}: {}{}\n", call(functor.name, parameters), type_name(program, functor.result),
                     functor.is_stateful ? " stateful" : "");
}

std::string declaration(const Program& program, const Relation& relation) {
  std::string text = fmt::format(".decl {}({})", relation.name, attributes(program, relation.columns));
  if (relation.is_equivalence) text += " eqrel";
  std::vector<std::string> domains;
  for (const std::vector<std::uint32_t>& domain : relation.choice_domains) {
    std::vector<std::string> names;
    names.reserve(domain.size());
    for (const std::uint32_t column : domain) names.push_back(relation.columns[column].name);
    domains.push_back(call("", names));
  }
  if (!domains.empty()) text += fmt::format(" choice-domain {}", fmt::join(domains, ", "));
  for (const auto& [column, functor] : relation.lattice_joins)
    text += fmt::format(" /* @{} joins {} */", program.functors[functor].name, relation.columns[column].name);
  if (relation.size_limit) text += fmt::format("\n.limitsize {}(n={})", relation.name, *relation.size_limit);
  if (relation.demand == Demand::Directed) text += fmt::format("\n.demand {}", relation.name);
  if (relation.iterates) text += fmt::format("\n.iterate {}", relation.name);
  return text + '\n';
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
  const std::size_t arity = relation.columns.size();
  for (std::uint64_t row = 0; row < relation.fact_count; ++row) {
    const std::span values = std::span(relation.facts).subspan(row * arity, arity);
    text += call(relation.name, literals(program, relation.columns, values)) + ".\n";
  }
  return text;
}

}  // namespace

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

std::string float_literal(double value) {
  std::array<char, 400> digits{};
  const std::string text(digits.data(),
                         std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed).ptr);
  return text.find('.') == std::string::npos ? text + ".0" : text;
}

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
    case Operator::ToNumber: return "to_number";
    case Operator::ToUnsigned: return "to_unsigned";
    case Operator::ToFloat: return "to_float";
    case Operator::Iteration: return "finished_rounds";
    case Operator::Min: return "min";
    case Operator::Max: return "max";
    case Operator::Abs: return "abs";
    case Operator::SquareRoot: return "sqrt";
    case Operator::Exp: return "exp";
    case Operator::Log: return "log";
    case Operator::Floor: return "floor";
    case Operator::Ceil: return "ceil";
    case Operator::Round: return "round";
      // clang-format on
  }
  return {};
}

std::string_view spelling(Comparator op) {
  constexpr std::array kSpellings = {"=", "!=", "<", "<=", ">", ">="};
  return kSpellings.at(static_cast<std::size_t>(op));
}

std::string_view spelling(Kind kind) {
  constexpr std::array kSpellings = {"number", "unsigned", "float", "symbol", "record"};
  return kSpellings.at(static_cast<std::size_t>(kind));
}

std::string to_string(const Program& program, const Rule& rule) {
  const RulePrinter printer{program, rule};
  if (!rule.subsumes) return fmt::format("{} :- {}.", printer.print(rule.head), printer.print(rule.body));
  return fmt::format("{} <= {} :- {}.", printer.print(rule.body.atoms[0]), printer.print(rule.body.atoms[1]),
                     printer.print(rule.body, 2));
}

std::string to_string(const Program& program, const Rule& rule, const Body& part) {
  return RulePrinter{program, rule}.print(part);
}

std::string to_string(const Program& program) {
  std::string text;
  for (const ValueType& type : program.types) text += declaration(program, type);
  for (const Functor& functor : program.functors) text += declaration(program, functor);
  for (const Relation& relation : program.relations) text += declaration(program, relation);
  for (const Directive& directive : program.directives) text += directive_line(program, directive);
  for (const Relation& relation : program.relations) text += facts(program, relation);
  for (const Rule& rule : program.rules) text += to_string(program, rule) + '\n';
  return text;
}

}  // namespace warplog::frontend
