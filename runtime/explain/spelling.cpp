#include "runtime/explain/spelling.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "frontend/print.hpp"
#include "runtime/exchange/values.hpp"

namespace warplog::runtime {
namespace {

using frontend::Body;
using frontend::Term;

/// The front end prints variables by their names, so each value becomes a variable that is named after it.
class Speller {
 public:
  Speller(const Explainer& explainer, const frontend::Rule& rule, const Binding& binding)
      : explainer_(explainer), shown_{.variables = rule.variables} {
    for (const frontend::Variable& variable : rule.variables) types_.push_back({.kind = variable.kind});
    learn_types(rule.head);
    for (const auto* atoms : {&rule.body.atoms, &rule.body.negations})
      for (const frontend::Atom& atom : *atoms) learn_types(atom);
    for (std::size_t pass = 0; pass < rule.body.constructions.size(); ++pass)
      for (const frontend::Construction& made : rule.body.constructions) learn_types(made);
    for (std::size_t variable = 0; variable < binding.size(); ++variable)
      if (const auto value = binding[variable]) shown_.variables[variable].name = text_of(*value, types_[variable]);
  }

  std::string spell(Body part) {
    name_constants(part);
    return frontend::to_string(explainer_.program, shown_, part);
  }

 private:
  void learn_types(const std::vector<Term>& terms, const std::vector<frontend::Column>& columns) {
    for (std::size_t at = 0; at < terms.size(); ++at)
      if (terms[at].is_variable()) types_[terms[at].variable()] = columns[at];
  }
  void learn_types(const frontend::Atom& atom) { learn_types(atom.terms, columns_of(atom)); }
  void learn_types(const frontend::Construction& made) {
    if (!made.record.is_variable()) return;
    const frontend::ValueType* const type = explainer_.dictionary.type_of(types_[made.record.variable()]);
    if (type != nullptr && type->fields.size() == made.fields.size()) learn_types(made.fields, type->fields);
  }

  [[nodiscard]] const std::vector<frontend::Column>& columns_of(const frontend::Atom& atom) const {
    return explainer_.program.relations[atom.relation].columns;
  }

  [[nodiscard]] std::string text_of(Value value, const frontend::Column& type) const {
    if (type.kind == frontend::Kind::Record && !type.type) return value == frontend::kNil ? "nil" : "[...]";
    return to_string(decode(value, type, explainer_.dictionary));
  }

  void name_constant(Term& term, const frontend::Column& type) {
    if (term.is_constant()) term = planner::add_variable(shown_, term.kind, text_of(term.value, type));
  }
  void name_constant(Term& term) { name_constant(term, {.kind = term.kind}); }

  void name_constants(Body& body) {
    for (auto* atoms : {&body.atoms, &body.negations})
      for (frontend::Atom& atom : *atoms)
        for (std::size_t at = 0; at < atom.terms.size(); ++at) name_constant(atom.terms[at], columns_of(atom)[at]);
    const auto name_arguments = [&](auto& definitions) {
      for (auto& definition : definitions)
        for (Term& term : definition.arguments) name_constant(term);
    };
    name_arguments(body.computations);
    name_arguments(body.calls);
    name_arguments(body.sequences);
    for (auto& [op, kind, left, right] : body.comparisons) {
      const Term& variable = left.is_variable() ? left : right;
      const frontend::Column type =
          variable.is_variable() ? types_[variable.variable()] : frontend::Column{.kind = kind};
      name_constant(left, type);
      name_constant(right, type);
    }
    for (frontend::Construction& made : body.constructions) {
      name_constant(made.record);
      for (Term& term : made.fields) name_constant(term);
    }
    for (frontend::Aggregate& aggregate : body.aggregates) {
      // Wildcards that are counted have been given names.
      for (const frontend::VariableId local : aggregate.locals)
        if (std::string& name = shown_.variables[local].name; name.starts_with('_')) name = "_";
      name_constant(aggregate.value);
      name_constants(aggregate.body);
    }
  }

  const Explainer& explainer_;
  frontend::Rule shown_;
  std::vector<frontend::Column> types_;  ///< Of the rule's own variables.
};

}  // namespace

Row values_of(const Explainer& explainer, const Fact& fact) {
  const std::vector<frontend::Column>& columns = explainer.program.relations[fact.relation].columns;
  Row row;
  for (std::size_t at = 0; at < columns.size(); ++at)
    row.push_back(decode(fact.values[at], columns[at], explainer.dictionary));
  return row;
}

std::string spell(const Explainer& explainer, const Fact& fact) {
  std::vector<std::string> texts;
  for (const warplog::Value& value : values_of(explainer, fact)) texts.push_back(to_string(value));
  return fmt::format("{}({})", explainer.program.relations[fact.relation].name, fmt::join(texts, ", "));
}

std::string spell(const Explainer& explainer, const frontend::Rule& rule, const Body& part, const Binding& binding) {
  std::string text = Speller(explainer, rule, binding).spell(part);
  if (part.calls.empty()) return text;
  // These two were written as conditions, and run as functions that must give 1 or 0.
  const frontend::Call& call = part.calls.front();
  if (call.function != frontend::Function::Contains && call.function != frontend::Function::Match) return text;
  return text.replace(0, text.find(" = ") + 3, binding[call.result] == 0 ? "!" : "");
}

bool is_worth_showing(const Body& part, const std::string& text) {
  if (part.comparisons.empty()) return part.constructions.empty();
  const std::string half = text.substr(0, (text.size() - 3) / 2);
  return text != half + " = " + half;
}

}  // namespace warplog::runtime
