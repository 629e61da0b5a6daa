#include "tests/oracle/printer.hpp"

#include <array>
#include <iomanip>
#include <map>
#include <sstream>
#include <string_view>
#include <utility>

#include "tests/oracle/dice.hpp"

namespace warplog::oracle {
namespace {

// In the order of their enumerations.
constexpr std::array kTypeNames{"number", "unsigned", "float", "symbol", "Pair", "List", "Tree", "Colour"};
constexpr std::array kOperatorNames{"+",   "-",     "min",  "max",   "*",    "band",   "bor",       "bxor",
                                    "/",   "%",     "bshl", "bshr",  "cat",  "strlen", "to_string", "to_float",
                                    "abs", "floor", "ceil", "round", "sqrt", "exp",    "log"};
constexpr std::array kComparatorNames{"=", "!=", "<", "<=", ">", ">=", "contains", "!contains"};
constexpr std::array kFoldNames{"count", "sum", "min", "max", "mean"};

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

std::string print_compound(const std::string& branch, const std::vector<std::string>& fields) {
  if (!branch.empty()) return "$" + branch + "(" + join(fields, ", ") + ")";
  return fields.empty() ? "nil" : "[" + join(fields, ", ") + "]";
}

std::vector<std::string> print_fields(const Row& row);

std::ostream& operator<<(std::ostream& text, const Compound& compound) {
  // Unlike a program, an output file has no empty parentheses after a branch.
  if (!compound.branch.empty() && compound.fields.empty()) return text << '$' << compound.branch;
  return text << print_compound(compound.branch, print_fields(compound.fields));
}

std::string print_field(const Value& value) {
  std::ostringstream text;
  std::visit([&](const auto& alternative) { text << std::setprecision(17) << alternative; }, value);
  return text.str();
}

std::vector<std::string> print_fields(const Row& row) {
  std::vector<std::string> fields;
  for (const Value& value : row) fields.push_back(print_field(value));
  return fields;
}

std::string with_exponent(double real) {
  std::ostringstream text;
  text << std::scientific << std::setprecision(16) << real;
  return text.str();
}

std::string print_attributes(const std::vector<Type>& types) {
  std::vector<std::string> attributes;
  for (const Type type : types) {
    attributes.push_back("c" + std::to_string(attributes.size()) + ": " + name_in(kTypeNames, type));
  }
  return join(attributes, ", ");
}

std::string print_types(const std::vector<Constructor>& constructors) {
  std::map<Type, std::vector<std::string>> forms;
  for (const auto& [type, branch, fields] : constructors) {
    if (!is_record(type)) {
      forms[type].push_back(branch + " {" + print_attributes(fields) + "}");
    } else if (!fields.empty()) {
      forms[type].push_back("[" + print_attributes(fields) + "]");
    }
  }
  std::string text;
  for (const auto& [type, parts] : forms)
    text += ".type " + name_in(kTypeNames, type) + " = " + join(parts, " | ") + "\n";
  return text;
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
    const std::string declarations = print_types(program_.constructors) + join(print_each(program_.relations), "");
    return declarations + join(rules, "");
  }

  std::string print_one(const Rule& rule) { return print(rule); }

 private:
  template <typename Item>
  std::vector<std::string> print_each(const std::vector<Item>& items) {
    std::vector<std::string> parts;
    for (const Item& item : items) parts.push_back(print(item));
    return parts;
  }

  std::string print(const Relation& relation) {
    std::string text = ".decl " + relation.name + "(" + print_attributes(relation.columns) + ")";
    text += (relation.is_equivalence ? " eqrel\n.output " : "\n.output ") + relation.name + "\n";
    if (relation.iterates) text += ".iterate " + relation.name + "\n";
    if (relation.subsumption) text += print(*relation.subsumption);
    for (const Row& fact : relation.facts) text += relation.name + "(" + join(print_each(fact), ", ") + "). ";
    return text + "\n";
  }

  std::string print(const Subsumption& subsumption) {
    return print(subsumption.dominated) + " <= " + print(subsumption.dominating) + " :- " + print(subsumption.body) +
           ".\n";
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
    const std::string name = name_in(kComparatorNames, comparison.op);
    if (comparison.op >= Comparator::Contains)
      return name + "(" + print(comparison.left) + ", " + print(comparison.right) + ")";
    return print(comparison.left) + " " + name + " " + print(comparison.right);
  }
  std::string print_literal(const Range& range) {
    return print_term(range.element) + " = range(" + join(print_each(range.arguments), ", ") + ")";
  }
  std::string print_literal(const Aggregate& aggregate) {
    const std::string target = aggregate.fold == Fold::Count ? "" : " " + print(aggregate.target);
    return print_term(aggregate.result) + " = " + name_in(kFoldNames, aggregate.fold) + target + " : { " +
           print(aggregate.body) + " }";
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
  std::string print_term(const Value& constant) { return print(constant); }
  std::string print_term(const Construction& construction) {
    return print_compound(construction.branch, print_each(construction.fields));
  }
  std::string print_term(const Operation& operation) {
    const std::string name = name_in(kOperatorNames, operation.op);
    const std::vector<std::string> operands = print_each(operation.operands);
    const bool is_call =
        operation.op == Operator::Min || operation.op == Operator::Max || operation.op >= Operator::Concatenate;
    if (is_call) return name + "(" + join(operands, ", ") + ")";
    return "(" + join(operands, " " + name + " ") + ")";
  }

  std::string print(const Value& constant) {
    if (const auto* compound = std::get_if<Compound>(&constant))
      return print_compound(compound->branch, print_each(compound->fields));
    if (const auto* text = std::get_if<std::string>(&constant)) return '"' + *text + '"';
    if (const auto* real = std::get_if<double>(&constant))
      return dice_.percent(15) ? with_exponent(*real) : std::to_string(*real);
    return print_field(constant) + (std::holds_alternative<std::uint64_t>(constant) ? "u" : "");
  }

  const Program& program_;
  Dice dice_;
};

}  // namespace

std::string print_program(const Program& program, std::uint64_t seed) { return Printer(program, seed).print_all(); }

std::string print_rule(const Program& program, const Rule& rule, std::uint64_t seed) {
  return Printer(program, seed).print_one(rule);
}

std::string print_rows(const Rows& rows) {
  std::string text;
  for (const Row& row : rows) text += (row.empty() ? "()" : join(print_fields(row), "\t")) + "\n";
  return text;
}

}  // namespace warplog::oracle
