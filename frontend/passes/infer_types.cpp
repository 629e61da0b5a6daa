// Each expression has a slot, holding the set of types that it can still have. Atoms, comparisons and operators only
// ever narrow these sets, and one that would become empty is an error. What is left open is settled by preference.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "frontend/passes/passes.hpp"
#include "frontend/print.hpp"
#include "frontend/walk.hpp"
#include "frontend/wording.hpp"

namespace warplog::frontend {
namespace {

using syntax::Condition;
using syntax::Expression;

/// The kinds that an operator has an overload for. Its operands and its result are all of one kind.
std::vector<Kind> overloads(Operator op) {
  using enum Kind;
  switch (op) {
    case Operator::Negate:
      return {Number, Float};
    case Operator::Subtract:
    case Operator::Multiply:
    case Operator::Divide:
    case Operator::Power:
      return {Number, Unsigned, Float};
    case Operator::Add:
    case Operator::Min:
    case Operator::Max:
      return {Number, Unsigned, Float, Symbol};
    default:
      return {Number, Unsigned};
  }
}

class Inference {
 public:
  Inference(const Unit& unit, syntax::Clause& clause) : unit_(unit), types_(unit.types), clause_(clause) {}

  /// Constraints come in the order that puts an error where a reader would look for it: first what the body reads,
  /// then what it does with that, and last the head. The first step that fails is the last.
  bool run() {
    walk(clause_, [&](const Expression& expression) { add_slot(expression); });
    for_each_atom(false, [&](const syntax::Atom& atom) { read_from(atom); });
    propagate();
    for (const Condition& condition : clause_.body) {
      if (condition.form == Condition::Form::Comparison && !failed_) unify(condition);
    }
    propagate();
    if (failed_) return false;

    for_each_atom(true, [&](const syntax::Atom& atom) { match_kinds(atom); });
    match_kinds(clause_.head);
    propagate();
    if (!failed_) check_head();
    walk(clause_, [&](Expression& expression) { settle(expression); });
    return !failed_;
  }

 private:
  struct Slot {
    TypeSet types;
    std::size_t parent = 0;                ///< Slots that must be equal are joined into a tree.
    const syntax::Atom* source = nullptr;  ///< The positive atom that last narrowed it.
  };

  void add_slot(const Expression& expression) {
    std::size_t index = slots_.size();
    if (expression.form == Expression::Form::Variable)
      index = variables_.try_emplace(expression.name.text, index).first->second;
    slot_of_.emplace(&expression, index);
    if (index < slots_.size()) return;

    TypeSet possible;
    for (const Kind kind : kKinds) {
      if (expression.form != Expression::Form::Constant || expression.constant.as(kind))
        possible |= types_.of_kind(kind);
    }
    slots_.push_back({std::move(possible), index});
    if (expression.form == Expression::Form::Operation) operations_.push_back(&expression);
  }

  Slot& slot(const Expression& expression) {
    std::size_t index = slot_of_.at(&expression);
    while (slots_[index].parent != index) index = slots_[index].parent = slots_[slots_[index].parent].parent;
    return slots_[index];
  }

  template <typename Action>
  void for_each_atom(bool negated, const Action& action) {
    for (const Condition& condition : clause_.body) {
      if (condition.form == Condition::Form::Atom && condition.negated == negated) action(condition.atom);
    }
  }

  /// What a positive atom holds is of its columns' types.
  void read_from(const syntax::Atom& atom) {
    for (std::size_t column = 0; column < atom.arguments.size(); ++column) {
      Slot& argument = slot(atom.arguments[column]);
      const bool narrowed = narrow_argument(atom, column, unit_.column_type(atom.relation, column).extent);
      if (narrowed || argument.source == nullptr) argument.source = &atom;
    }
  }

  void match_kinds(const syntax::Atom& atom) {
    for (std::size_t column = 0; column < atom.arguments.size(); ++column) {
      narrow_argument(atom, column, types_.of_kind(unit_.column_type(atom.relation, column).kind));
    }
  }

  bool narrow_argument(const syntax::Atom& atom, std::size_t column, const TypeSet& allowed) {
    const Expression& argument = atom.arguments[column];
    if (slot(argument).types.intersects(allowed)) return narrow(argument, allowed);
    report_argument(atom, column);
    return false;
  }

  /// Literals and results take any subtype of their kind, but a value that was read keeps its type.
  void check_head() {
    const syntax::Atom& head = clause_.head;
    for (std::size_t column = 0; column < head.arguments.size(); ++column) {
      const Slot& argument = slot(head.arguments[column]);
      if (argument.source != nullptr && !unit_.column_type(head.relation, column).extent.includes(argument.types)) {
        report_argument(head, column);
      }
    }
  }

  void unify(const Condition& comparison) {
    Slot& left = slot(comparison.operands[0]);
    Slot& right = slot(comparison.operands[1]);
    if (!left.types.intersects(right.types)) {
      fail(comparison.span,
           fmt::format("cannot compare {} with {}", types_.describe(left.types), types_.describe(right.types)),
           comparison.operands);
      return;
    }
    left.types = left.types & right.types;
    if (left.source == nullptr) left.source = right.source;
    right.parent = left.parent;
  }

  void propagate() {
    for (bool changed = true; changed && !failed_;) {
      changed = false;
      // Operands come after their operation, and are the better place for an error.
      for (auto next = operations_.rbegin(); next != operations_.rend() && !failed_; ++next) changed |= apply(**next);
    }
  }

  /// Narrows an operation and its operands to the overloads that all of them allow. Says whether any changed.
  bool apply(const Expression& operation) {
    TypeSet results;
    for (const Kind kind : overloads(operation.op)) {
      const auto allows = [&](const Expression& operand) {
        return slot(operand).types.intersects(types_.of_kind(kind));
      };
      if (std::ranges::all_of(operation.operands, allows)) results |= types_.of_kind(kind);
    }
    if (!results.intersects(slot(operation).types)) {
      report_operation(operation, results);
      return false;
    }

    bool changed = narrow(operation, results);
    TypeSet operands;
    for (const Kind kind : types_.kinds_in(slot(operation).types)) operands |= types_.of_kind(kind);
    for (const Expression& operand : operation.operands) changed |= narrow(operand, operands);
    return changed;
  }

  bool narrow(const Expression& expression, const TypeSet& allowed) {
    TypeSet& types = slot(expression).types;
    if (allowed.includes(types)) return false;
    types = types & allowed;
    return true;
  }

  void settle(Expression& expression) {
    if (failed_) return;
    expression.kind = types_.kinds_in(slot(expression).types).front();
    if (narrow(expression, types_.of_kind(expression.kind))) propagate();
  }

  void report_argument(const syntax::Atom& atom, std::size_t column) {
    const Expression& argument = atom.arguments[column];
    const Type& wanted = unit_.column_type(atom.relation, column);
    if (argument.form == Expression::Form::Constant) {
      failed_ = true;
      unit_.report_misfit(argument.constant, atom.relation, column);
      return;
    }
    fail(argument.span,
         fmt::format("{} has type {}, but {} has type {}", text(argument), types_.describe(slot(argument).types),
                     unit_.describe_column(atom.relation, column), wanted.name),
         {&argument, 1});
  }

  void report_operation(const Expression& operation, const TypeSet& results) {
    if (!results.empty()) {
      fail(operation.span,
           fmt::format("{} gives {}, where {} is needed", text(operation), types_.describe(results),
                       types_.describe(slot(operation).types)),
           operation.operands);
      return;
    }
    std::string operands;
    for (const Expression& operand : operation.operands) {
      const std::string_view kind = spelling(types_.kinds_in(slot(operand).types).front());
      operands += fmt::format("{}{}", operands.empty() ? "" : " and ", kind);
    }
    fail(operation.span, fmt::format("'{}' cannot be applied to {}", spelling(operation.op), operands),
         operation.operands);
  }

  /// Notes say where the variables among `involved` have their types from.
  void fail(Span span, std::string message, std::span<const Expression> involved) {
    std::vector<std::string> notes;
    for (const Expression& expression : involved) {
      const Slot& found = slot(expression);
      if (expression.form != Expression::Form::Variable || found.source == nullptr) continue;
      notes.push_back(fmt::format("{} has its type from '{}' at {}", text(expression), found.source->name.text,
                                  unit_.sources.where(found.source->span)));
    }
    unit_.reporter.error(span, std::move(message), std::move(notes));
    failed_ = true;
  }

  [[nodiscard]] std::string text(const Expression& expression) const {
    return quote(unit_.sources.text(expression.span));
  }

  const Unit& unit_;
  const TypeSystem& types_;
  syntax::Clause& clause_;
  std::vector<Slot> slots_;
  std::unordered_map<const Expression*, std::size_t> slot_of_;
  std::map<std::string_view, std::size_t> variables_;
  std::vector<const Expression*> operations_;
  bool failed_ = false;
};

}  // namespace

void infer_types(Unit& unit) {
  for (syntax::Clause& clause : std::exchange(unit.clauses, {})) {
    if (Inference(unit, clause).run()) unit.clauses.push_back(std::move(clause));
  }
}

}  // namespace warplog::frontend
