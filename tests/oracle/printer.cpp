#include "tests/oracle/printer.hpp"

#include <array>
#include <iomanip>
#include <sstream>
#include <string_view>
#include <utility>

#include "tests/oracle/dice.hpp"

namespace warplog::oracle {
namespace {

// In the order of their enumerations.
constexpr std::array kTypeNames{"number", "unsigned", "float", "symbol"};
constexpr std::array kOperatorNames{"+", "-", "min", "max", "*", "band", "bor", "bxor", "/", "%", "bshl", "bshr"};
constexpr std::array kComparatorNames{"=", "!=", "<", "<=", ">", ">="};

template <typename Names, typename Enumeration>
std::string name_in(const Names& names, Enumeration value) {
  return names.at(static_cast<std::size_t>(value));
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  std::string_view before;
  for (const std::string& part : parts) text.append(std::exchange(before, separator)).append(part);
  return text;
}

std::string print_field(const Value& value) {
  std::ostringstream text;
  std::visit([&](const auto& alternative) { text << std::setprecision(17) << alternative; }, value);
  return text.str();
}

class Printer {
 public:
  Printer(const Program& program, std::uint64_t seed) : program_(program), dice_(seed) {}

  std::string print_all() {
    std::vector<std::string> rules;
    for (const Stratum& stratum : program_.strata) {
      for (const Rule& rule : stratum) rules.push_back(print(rule));
    }
    dice_.shuffle(rules);
    return join(print_each(program_.relations), "") + join(rules, "");
  }

 private:
  template <typename Item>
  std::vector<std::string> print_each(const std::vector<Item>& items) {
    std::vector<std::string> parts;
    for (const Item& item : items) parts.push_back(print(item));
    return parts;
  }

  std::string print(const Relation& relation) {
    std::vector<std::string> columns;
    for (const Type type : relation.columns) {
      columns.push_back("c" + std::to_string(columns.size()) + ": " + name_in(kTypeNames, type));
    }
    std::string text = ".decl " + relation.name + "(" + join(columns, ", ") + ")\n.output " + relation.name + "\n";
    for (const Row& fact : relation.facts) text += relation.name + "(" + join(print_each(fact), ", ") + "). ";
    return text + "\n";
  }

  std::string print(const Rule& rule) {
    const std::string heads = join(print_each(rule.heads), ", ");
    return heads + " :- " + print(rule.body) + ".\n";
  }

  std::string print(const Conjunction& conjunction) {
    std::vector<std::string> literals = print_each(conjunction);
    dice_.shuffle(literals);
    return join(literals, ", ");
  }

  std::string print(const Literal& literal) {
    return std::visit([&](const auto& alternative) { return print_literal(alternative); }, literal);
  }
  std::string print_literal(const Atom& atom) { return print(atom); }
  std::string print_literal(const Negation& negation) { return "!" + print(negation.atom); }
  std::string print_literal(const Comparison& comparison) {
    return print(comparison.left) + " " + name_in(kComparatorNames, comparison.op) + " " + print(comparison.right);
  }
  std::string print_literal(const Disjunction& disjunction) {
    return "(" + join(print_each(disjunction.alternatives), "; ") + ")";
  }

  std::string print(const Atom& atom) {
    return program_.relations[atom.relation].name + "(" + join(print_each(atom.terms), ", ") + ")";
  }

  std::string print(const Term& term) {
    return std::visit([&](const auto& alternative) { return print_term(alternative); }, term);
  }
  static std::string print_term(Wildcard /*unused*/) { return "_"; }
  static std::string print_term(Variable variable) { return "v" + std::to_string(variable.number); }
  static std::string print_term(const Value& constant) { return print(constant); }
  std::string print_term(const Operation& operation) {
    const std::string name = name_in(kOperatorNames, operation.op);
    const std::vector<std::string> operands = print_each(operation.operands);
    if (operation.op == Operator::Min || operation.op == Operator::Max) return name + "(" + join(operands, ", ") + ")";
    return "(" + join(operands, " " + name + " ") + ")";
  }

  static std::string print(const Value& constant) {
    if (const auto* text = std::get_if<std::string>(&constant)) return '"' + *text + '"';
    if (const auto* real = std::get_if<double>(&constant)) return std::to_string(*real);
    return print_field(constant) + (std::holds_alternative<std::uint64_t>(constant) ? "u" : "");
  }

  const Program& program_;
  Dice dice_;
};

}  // namespace

std::string print_program(const Program& program, std::uint64_t seed) { return Printer(program, seed).print_all(); }

std::string print_rows(const Rows& rows) {
  std::string text;
  for (const Row& row : rows) {
    std::vector<std::string> fields;
    for (const Value& value : row) fields.push_back(print_field(value));
    text += (row.empty() ? "()" : join(fields, "\t")) + "\n";
  }
  return text;
}

}  // namespace warplog::oracle
