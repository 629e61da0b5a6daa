// Each expression has a slot, holding the set of types that it can still have. Atoms, comparisons and operators only
// ever narrow these sets, and one that would become empty is an error. What is left open is settled by preference.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "frontend/passes/overloads.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/passes/type_errors.hpp"
#include "frontend/passes/type_slots.hpp"
#include "frontend/walk.hpp"
#include "frontend/wording.hpp"

namespace warplog::frontend {
namespace {

using syntax::Condition;
using syntax::Expression;
using Form = Expression::Form;

class Inference {
 public:
  Inference(const Unit& unit, syntax::Clause& clause) : unit_(unit), types_(unit.types), clause_(clause) {}

  void run() && {
    apply_constraints();
    prefer_floats();
    if (!unit_.legacy) check_head();
    walk(clause_, [&](Expression& expression) { settle(expression); });
  }

  std::vector<Finding> probe(bool prefers_floats) && {
    apply_constraints();
    if (prefers_floats) prefer_floats();
    std::vector<Finding> findings;
    walk(clause_, [&](const syntax::Atom& atom) {
      for (std::size_t column = 0; column < atom.arguments.size(); ++column) {
        const Expression& argument = atom.arguments[column];
        findings.push_back({&atom, column, possible_types(argument), slots_[argument].is_declared});
      }
    });
    return findings;
  }

 private:
  /// Constraints come in the order that puts an error where a reader would look for it: first what the body reads,
  /// then what it does with that, and last the head. The first step that fails is the last.
  void apply_constraints() {
    walk(clause_, [&](const Expression& expression) { add_slot(expression); });
    walk(clause_, [&](const Condition& condition) {
      if (condition.is_positive_atom()) read_from(condition.atom);
    });
    walk(clause_, [&](const Expression& expression) { constrain(expression); });
    propagate();
    walk(clause_, [&](const Condition& condition) { compare(condition); });
    propagate();
    walk(clause_, [&](const Condition& condition) {
      if (condition.form == Condition::Form::Atom && condition.negated) match_roots(condition.atom);
    });
    match_roots(clause_.head);
    propagate();
    match_untyped_records();
  }

  /// An argument that would be converted to a float is one from the start if it can be, so `sqrt(1 / 4)` is a half.
  void prefer_floats() {
    walk(clause_, [&](const Expression& call) {
      const bool is_mean = call.form == Form::Aggregate && call.name.text == "mean";
      if (errors_.any() || !(is_mean || (call.form == Form::Operation && is_real_function(call.op)))) return;
      const Expression& argument = call.operands.front();
      if (!slots_.narrow(argument, types_.of_kind(Kind::Float))) return;
      if (is_mean) give_type_of(call, argument);
      propagate();
    });
  }

  /// A record of no known type can have those whose fields suit its own.
  TypeSet possible_types(const Expression& expression) {
    const TypeSlots::Slot& slot = slots_[expression];
    const auto record = std::ranges::find(records_, &slot, [&](const Expression* one) { return &slots_[*one]; });
    if (record == records_.end()) return slot.types;
    std::vector<TypeSet> fields;
    for (const Expression& field : (*record)->operands) fields.push_back(slots_[field].types);
    return types_.records_with(slot.types, fields);
  }

  void add_slot(const Expression& expression) {
    if (expression.form == Form::Constant) {
      TypeSet possible;
      for (const Kind kind : kKinds) {
        if (expression.constant.as(kind)) possible |= types_.of_kind(kind);
      }
      if (possible.empty())
        errors_.add(expression.span, errors_.text(expression) + " is out of the range of every type");
      slots_.add(expression, possible);
    } else if (expression.form == Form::Nil || expression.form == Form::Record) {
      slots_.add(expression, types_.of_kind(Kind::Record));
    } else if (expression.form == Form::Branch) {
      slots_.add(expression, types_.types[unit_.constructors.at(expression.name.text).type].extent);
    } else {
      slots_.add(expression, types_.everything);
    }
  }

  /// What a positive atom holds is of its columns' types.
  void read_from(const syntax::Atom& atom) {
    for (std::size_t column = 0; column < atom.arguments.size() && !errors_.any(); ++column) {
      const Expression& argument = atom.arguments[column];
      const std::size_t before = slots_.changes();
      const Type& type = unit_.column_type(atom.relation, column);
      if (!slots_.narrow(argument, type.extent, !type.is_open)) errors_.argument(atom, column);
      if (slots_.changes() > before || slots_[argument].source == nullptr) slots_[argument].source = &atom;
    }
  }

  void match_roots(const syntax::Atom& atom) {
    for (std::size_t column = 0; column < atom.arguments.size() && !errors_.any(); ++column) {
      const Type& root = types_.root_of(unit_.column_type(atom.relation, column));
      if (!slots_.narrow(atom.arguments[column], root.extent)) errors_.argument(atom, column);
    }
  }

  /// Literals and results take any subtype of their kind, but a value that was read keeps its type.
  void check_head() {
    const syntax::Atom& head = clause_.head;
    for (std::size_t column = 0; column < head.arguments.size() && !errors_.any(); ++column) {
      const TypeSlots::Slot& argument = slots_[head.arguments[column]];
      const TypeSet& wanted = unit_.column_type(head.relation, column).extent;
      if (argument.is_declared ? !wanted.includes(argument.types) : !wanted.intersects(argument.types)) {
        errors_.argument(head, column);
      }
    }
  }

  /// Applies what an expression demands whatever its context, or sets it aside until more is known.
  void constrain(const Expression& expression) {
    if (errors_.any()) return;
    switch (expression.form) {
      case Form::Operation:
      case Form::Intrinsic:
        return constrain_builtin(expression);
      case Form::Record:
        return records_.push_back(&expression);
      case Form::Branch:
        return fill(expression, unit_.constructors.at(expression.name.text).fields, "field", expression.name.text);
      case Form::UserFunctor: {
        const FunctorSignature& functor = unit_.functors.at(expression.name.text);
        fill(expression, functor.parameters, "parameter", expression.name.text);
        return give(expression, functor.result);
      }
      case Form::Cast:
        return constrain_cast(expression);
      case Form::Aggregate:
        return constrain_aggregate(expression);
      case Form::UserAggregate:
        return constrain_user_aggregate(expression);
      default:
        return;
    }
  }

  void constrain_builtin(const Expression& call) {
    const Builtin& builtin = builtin_of(call);
    const std::size_t given = call.operands.size();
    if (given < builtin.fewest_operands || given > builtin.most_operands) {
      const std::string fewest =
          builtin.fewest_operands < builtin.most_operands ? fmt::format("{} or ", builtin.fewest_operands) : "";
      errors_.add(call.span, fmt::format("'{}' takes {}{}, but is given {}", builtin_name(call), fewest,
                                         counted(builtin.most_operands, "argument"), given));
    } else if (builtin.overloads.empty()) {
      give(call, types_.of_kind(Kind::Number));
    } else {
      builtins_.push_back(&call);
    }
  }

  /// A cast keeps the bits of any value, but a literal is read as the type that it is cast to.
  void constrain_cast(const Expression& cast) {
    const TypeId id = unit_.type_ids.at(cast.name.text);
    const Expression& operand = cast.operands.front();
    const bool is_literal = operand.form == Form::Constant || operand.form == Form::Nil || operand.form == Form::Record;
    if (is_literal && !slots_.narrow(operand, types_.types[id].extent)) {
      errors_.misfit(operand, "the cast", types_.types[id]);
    }
    give(cast, id);
  }

  void constrain_aggregate(const Expression& aggregate) {
    if (aggregate.operands.empty()) return give(aggregate, types_.of_kind(Kind::Number));
    const Expression& value = aggregate.operands.front();
    const std::string& name = aggregate.name.text;
    TypeSet allowed = types_.of_kind(Kind::Float);
    (allowed |= types_.of_kind(Kind::Number)) |= types_.of_kind(Kind::Unsigned);
    if (name == "min" || name == "max") allowed |= types_.of_kind(Kind::Symbol);
    if (!slots_.narrow(value, allowed)) {
      errors_.add(value.span,
                  fmt::format("'{}' needs {}, but {} has type {}", name, types_.describe(allowed), errors_.text(value),
                              errors_.describe(value)),
                  {&value, 1});
    } else if (name == "mean") {
      give(aggregate, types_.of_kind(Kind::Float));
    } else {
      give_type_of(aggregate, value);
    }
  }

  void give_type_of(const Expression& aggregate, const Expression& value) {
    if (!slots_.unify(aggregate, value)) errors_.result(aggregate, slots_[value].types);
  }

  void constrain_user_aggregate(const Expression& aggregate) {
    const FunctorSignature& functor = unit_.functors.at(aggregate.name.text);
    fill_one(aggregate.operands.back(), functor.parameters[0], "parameter", aggregate.name.text);
    if (aggregate.operands.size() == 2) {
      fill_one(aggregate.operands.front(), functor.parameters[1], "parameter", aggregate.name.text);
    }
    give(aggregate, functor.result);
  }

  void give(const Expression& expression, const TypeSet& results, bool is_declared = false) {
    if (!errors_.any() && !slots_.narrow(expression, results, is_declared)) errors_.result(expression, results);
  }

  void give(const Expression& expression, std::optional<TypeId> type) {
    if (type) give(expression, types_.types[*type].extent, true);
  }

  void fill(const Expression& whole, const std::vector<Field>& fields, std::string_view noun, std::string_view owner) {
    for (std::size_t i = 0; i < fields.size(); ++i) fill_one(whole.operands[i], fields[i], noun, owner);
  }

  void fill_one(const Expression& operand, const Field& field, std::string_view noun, std::string_view owner) {
    if (errors_.any() || !field.type || slots_.narrow(operand, types_.types[*field.type].extent, true)) return;
    const std::string place = field.name.empty() ? fmt::format("its {} of '{}'", noun, owner)
                                                 : fmt::format("{} '{}' of '{}'", noun, field.name, owner);
    errors_.misfit(operand, place, types_.types[*field.type]);
  }

  void compare(const Condition& condition) {
    if (errors_.any() || condition.operands.empty()) return;
    const std::vector<Expression>& sides = condition.operands;
    if (condition.form != Condition::Form::Comparison) {
      const std::string_view test = condition.form == Condition::Form::Match ? "match" : "contains";
      for (const Expression& side : sides) {
        if (errors_.any() || slots_.narrow(side, types_.of_kind(Kind::Symbol))) continue;
        errors_.add(
            side.span,
            fmt::format("'{}' needs symbols, but {} has type {}", test, errors_.text(side), errors_.describe(side)),
            {&side, 1});
      }
      return;
    }
    unify(sides[0], sides[1], condition.span);
    if (errors_.any() || condition.is_equality() || condition.comparator == Comparator::NotEqual) return;
    TypeSet ordered;
    for (const Kind kind : kKinds) ordered |= types_.of_kind(kind);
    if (!slots_.narrow(sides[0], ordered)) {
      errors_.add(condition.span, fmt::format("values of type {} have no order", errors_.describe(sides[0])), sides);
    }
  }

  void unify(const Expression& left, const Expression& right, Span span) {
    if (errors_.any() || slots_.unify(left, right)) return;
    errors_.comparison(left, right, span);
  }

  void propagate() {
    for (std::size_t before = ~slots_.changes(); before != slots_.changes() && !errors_.any();) {
      before = slots_.changes();
      std::erase_if(records_, [&](const Expression* record) { return fill_record(*record); });
      // Operands come after their operation, and are the better place for an error.
      for (const Expression* call : std::views::reverse(builtins_)) apply_overloads(*call);
    }
  }

  /// Says whether the record's type is known yet.
  bool fill_record(const Expression& record) {
    const Type* type = types_.record_holding(slots_[record].types);
    if (errors_.any() || type == nullptr) return false;
    if (type->fields.size() == record.operands.size()) {
      fill(record, type->fields, "field", type->name);
    } else {
      errors_.add(record.span, fmt::format("'{}' has {}, but this record has {}", type->name,
                                           counted(type->fields.size(), "field"), record.operands.size()));
    }
    return true;
  }

  /// Records that are only compared with each other need no declared type, so long as their fields agree.
  void match_untyped_records() {
    for (std::size_t before = ~slots_.changes(); before != slots_.changes() && !errors_.any();) {
      before = slots_.changes();
      std::map<const TypeSlots::Slot*, const Expression*> models;
      for (const Expression* record : records_) {
        const Expression& model = *models.try_emplace(&slots_[*record], record).first->second;
        if (!errors_.any() && model.operands.size() != record->operands.size()) {
          errors_.add(record->span, fmt::format("cannot compare a record of {} with one of {}",
                                                counted(model.operands.size(), "field"), record->operands.size()));
        }
        for (std::size_t i = 0; i < model.operands.size() && !errors_.any(); ++i) {
          unify(model.operands[i], record->operands[i], record->operands[i].span);
        }
      }
      propagate();
    }
  }

  /// Narrows a call and its operands to the overloads that all of them allow.
  void apply_overloads(const Expression& call) {
    if (errors_.any()) return;
    const std::vector<Expression>& operands = call.operands;
    TypeSet results;
    std::vector<TypeSet> allowed(operands.size());
    for (const Overload& overload : builtin_of(call).overloads) {
      const auto accepts = [&](std::size_t i) {
        return slots_[operands[i]].types.intersects(types_.of_kind(overload.operand(i)));
      };
      if (!std::ranges::all_of(std::views::iota(std::size_t{0}, operands.size()), accepts)) continue;
      results |= types_.of_kind(overload.result);
      if (!slots_[call].types.intersects(types_.of_kind(overload.result))) continue;
      for (std::size_t i = 0; i < operands.size(); ++i) allowed[i] |= types_.of_kind(overload.operand(i));
    }
    if (results.empty()) return errors_.operands(call);
    give(call, results);
    for (std::size_t i = 0; i < operands.size() && !errors_.any(); ++i) {
      if (!slots_.narrow(operands[i], allowed[i])) errors_.operands(call);
    }
  }

  void settle(Expression& expression) {
    if (errors_.any()) return;
    const TypeSet& possible = slots_[expression].types;
    if (expression.form == Form::Nil && types_.record_holding(possible) == nullptr) {
      return errors_.add(expression.span, "nothing says which type of record this 'nil' is");
    }
    const Kind kind = types_.kind_of(possible);
    expression.kind = kind;
    const std::size_t before = slots_.changes();
    if (kind != Kind::Record) slots_.narrow(expression, types_.of_kind(kind));
    if (slots_.changes() > before) propagate();
  }

  const Unit& unit_;
  const TypeSystem& types_;
  syntax::Clause& clause_;
  TypeSlots slots_;
  std::vector<const Expression*> builtins_;
  std::vector<const Expression*> records_;  ///< Those whose type is not known yet.
  TypeErrors errors_{unit_, slots_};
};

}  // namespace

std::vector<Finding> probe_types(const Unit& unit, syntax::Clause& clause, bool prefers_floats) {
  return Inference(unit, clause).probe(prefers_floats);
}

void infer_types(Unit& unit) {
  for (syntax::Clause& clause : unit.clauses) Inference(unit, clause).run();
}

}  // namespace warplog::frontend
