// Columns that share a variable share a type, which their constants and operations decide. This only guesses: the
// passes check the declarations like any others, and report whatever does not fit.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "frontend/passes/overloads.hpp"
#include "frontend/rewrite/rewrite.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

using syntax::Expression;
using Form = Expression::Form;

/// The name of a type, or nothing yet. `number` is a weak guess, since `1` is also an unsigned and a float.
using Guess = std::string_view;
using Slot = std::size_t;

/// Sets of columns, variables and values that have one type.
class Slots {
 public:
  Slot add(Guess guess = {}) {
    nodes_.push_back({nodes_.size(), guess});
    return nodes_.size() - 1;
  }

  void hint(Slot slot, Guess guess) {
    Guess& current = nodes_[root(slot)].guess;
    if (current.empty() || (current == "number" && (guess == "unsigned" || guess == "float"))) current = guess;
  }

  Slot unite(Slot first, Slot second) {
    hint(first, guess(second));
    const Slot kept = root(first);
    nodes_[root(second)].parent = kept;
    return kept;
  }

  Guess guess(Slot slot) { return nodes_[root(slot)].guess; }

 private:
  struct Entry {
    Slot parent = 0;
    Guess guess;
  };

  Slot root(Slot slot) {
    while (nodes_[slot].parent != slot) slot = nodes_[slot].parent = nodes_[nodes_[slot].parent].parent;
    return slot;
  }

  std::vector<Entry> nodes_;
};

Guess guess_for(const Constant& constant) {
  if (constant.form == Constant::Form::String) return "symbol";
  if (constant.form == Constant::Form::Float) return "float";
  return constant.form == Constant::Form::Unsigned ? "unsigned" : "number";
}

struct Prototype {
  Guess result;
  std::vector<Guess> parameters;  ///< The last stands for any further ones.
};

const Prototype* prototype_of(const std::string& intrinsic) {
  static const std::map<std::string, Prototype> prototypes = {
      {"autoinc", {"number", {""}}},
      {"cat", {"symbol", {"symbol"}}},
      {"ord", {"number", {""}}},
      {"recursive_iteration_cnt", {"unsigned", {""}}},
      {"strlen", {"number", {"symbol"}}},
      {"substr", {"symbol", {"symbol", "number"}}},
      {"to_float", {"float", {""}}},
      {"to_number", {"number", {""}}},
      {"to_string", {"symbol", {"number"}}},
      {"to_unsigned", {"unsigned", {""}}},
  };
  const auto found = prototypes.find(intrinsic);
  return found == prototypes.end() ? nullptr : &found->second;
}

class Inference {
 public:
  explicit Inference(const syntax::Scope& program) : program_(&program) {
    for (const auto& [key, table] : program.facts) add_facts(key.first, key.second, table);
    for (const syntax::Rule& rule : program.rules) {
      for (const syntax::Atom& head : rule.heads) columns_of(head.name, head.arguments.size());
    }
    for (const syntax::Directive& directive : program.directives) {
      if (directive.form == syntax::Directive::Form::Input) inputs_.insert(directive.relation.text);
    }
    for (const syntax::Rule& rule : program.rules) add_rule(rule);
    for (const Slot slot : extremes_) slots_.hint(slot, "number");
  }

  std::vector<syntax::RelationDeclaration> declarations() {
    std::vector<syntax::RelationDeclaration> all;
    for (const auto& [name, shape] : shapes_) {
      syntax::RelationDeclaration& declaration = all.emplace_back();
      declaration.name = {name, shape.first_use};
      declaration.is_inferred = true;
      for (const Slot slot : shape.columns) {
        const Guess guess = slots_.guess(slot);
        declaration.columns.push_back({.name = {fmt::format("x{}", declaration.columns.size() + 1), shape.first_use},
                                       .type = {std::string(guess.empty() ? "symbol" : guess), shape.first_use}});
      }
    }
    return all;
  }

 private:
  struct Shape {
    Span first_use;
    std::vector<Slot> columns;
  };

  const std::vector<Slot>& columns_of(const syntax::Name& name, std::size_t arity) {
    const auto [entry, is_new] = shapes_.try_emplace(name.text, Shape{name.span});
    while (is_new && entry->second.columns.size() < arity) entry->second.columns.push_back(slots_.add());
    return entry->second.columns;
  }

  void add_facts(const std::string& name, std::size_t arity, const syntax::FactTable& table) {
    const std::vector<Slot>& columns = columns_of({name, table.names.front()}, arity);
    if (columns.size() != arity) return;
    for (std::size_t i = 0; i < table.constants.size(); ++i) {
      slots_.hint(columns[i % arity], guess_for(table.constants[i]));
    }
  }

  void add_rule(const syntax::Rule& rule) {
    variables_.clear();
    walk(rule, [&](const syntax::Atom& atom) {
      // A relation that nothing fills is more likely misspelt than meant, and stays undeclared.
      if (!shapes_.contains(atom.name.text) && !inputs_.contains(atom.name.text)) return;
      const std::vector<Slot>& columns = columns_of(atom.name, atom.arguments.size());
      if (columns.size() != atom.arguments.size()) return;
      for (std::size_t i = 0; i < columns.size(); ++i) slots_.unite(columns[i], slot_of(atom.arguments[i]));
    });
    walk(rule, [&](const syntax::Condition& condition) {
      const bool is_on_symbols = condition.form != syntax::Condition::Form::Comparison;
      if (!condition.operands.empty()) unite(condition.operands, is_on_symbols ? "symbol" : "");
    });
  }

  Slot unite(const std::vector<Expression>& expressions, Guess guess) {
    Slot slot = slots_.add();
    for (const Expression& expression : expressions) slot = slots_.unite(slot, slot_of(expression));
    slots_.hint(slot, guess);
    return slot;
  }

  Slot apply(const Prototype& prototype, const std::vector<Expression>& operands) {
    for (std::size_t i = 0; i < operands.size() && !prototype.parameters.empty(); ++i) {
      slots_.hint(slot_of(operands[i]), prototype.parameters[std::min(i, prototype.parameters.size() - 1)]);
    }
    return slots_.add(prototype.result);
  }

  [[nodiscard]] Prototype declared_prototype(const std::string& name) const {
    Prototype prototype;
    for (const syntax::FunctorDeclaration& functor : program_->functors) {
      if (functor.name.text != name) continue;
      prototype.result = functor.result.text;
      for (const syntax::Attribute& parameter : functor.parameters) prototype.parameters.push_back(parameter.type.text);
    }
    return prototype;
  }

  Slot slot_of(const Expression& expression) {
    const std::string& name = expression.name.text;
    switch (expression.form) {
      case Form::Variable:
        return variables_.try_emplace(name, slots_.add()).first->second;
      case Form::Constant:
        return slots_.add(guess_for(expression.constant));
      case Form::Operation: {
        if (is_real_function(expression.op)) return apply({"float", {"number"}}, expression.operands);
        const bool takes_symbols = expression.op == Operator::Min || expression.op == Operator::Max;
        return unite(expression.operands, takes_symbols ? "" : "number");
      }
      case Form::Intrinsic: {
        const Prototype* prototype = prototype_of(name);
        return prototype != nullptr ? apply(*prototype, expression.operands) : unite(expression.operands, "number");
      }
      case Form::UserFunctor:
        return apply(declared_prototype(name), expression.operands);
      case Form::Cast:
        return apply({name, {""}}, expression.operands);
      case Form::Aggregate:
        if (name == "min" || name == "max") return extremes_.emplace_back(unite(expression.operands, ""));
        return name == "mean" ? apply({"float", {"number"}}, expression.operands)
                              : unite(expression.operands, "number");
      default:
        return slots_.add();
    }
  }

  const syntax::Scope* program_;
  Slots slots_;
  std::map<std::string, Shape> shapes_;
  std::set<std::string> inputs_;
  std::vector<Slot> extremes_;  ///< Of the `min` and `max` aggregates: numbers, unless anything says otherwise.
  std::map<std::string, Slot> variables_;  ///< Of the current rule.
};

}  // namespace

void infer_declarations(syntax::Scope& program) {
  if (program.relations.empty()) program.relations = Inference(program).declarations();
}

}  // namespace warplog::frontend
