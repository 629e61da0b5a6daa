#include "frontend/passes/type_errors.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <string_view>
#include <utility>

#include "frontend/passes/overloads.hpp"
#include "frontend/print.hpp"
#include "frontend/wording.hpp"

namespace warplog::frontend {

void TypeErrors::add(Span span, std::string message, std::span<const Expression> involved,
                     std::optional<std::string> advice) {
  std::vector<std::string> notes;
  for (const Expression& expression : involved) note_source(expression, notes);
  if (advice) notes.push_back(std::move(*advice));
  unit_->reporter.error(span, std::move(message), std::move(notes));
  any_ = true;
}

void TypeErrors::argument(const syntax::Atom& atom, std::size_t column) {
  misfit(atom.arguments[column], unit_->describe_column(atom.relation, column),
         unit_->column_type(atom.relation, column));
}

void TypeErrors::misfit(const Expression& expression, const std::string& place, const Type& wanted) {
  if (expression.form == Expression::Form::Constant) {
    any_ = true;
    return unit_->report_misfit(expression.constant, place, wanted);
  }
  add(expression.span,
      fmt::format("{} has type {}, but {} has type {}", text(expression), describe(expression), place, wanted.name),
      {&expression, 1}, conversion(types_of(expression), wanted.extent));
}

void TypeErrors::result(const Expression& expression, const TypeSet& results) {
  add(expression.span,
      fmt::format("{} gives {}, where {} is needed", text(expression), unit_->types.describe(results),
                  describe(expression)),
      expression.operands, conversion(results, types_of(expression)));
}

void TypeErrors::operands(const Expression& call) {
  const TypeSystem& types = unit_->types;
  std::vector<std::string_view> names;
  for (const Expression& operand : call.operands) {
    const TypeSet& possible = types_of(operand);
    const Type& first = types.root_of(types.types[possible.first()]);
    names.push_back(TypeSystem::is_primitive(first) ? spelling(types.kind_of(possible)) : first.name);
  }
  const bool has_two = call.form == Expression::Form::Operation && call.operands.size() == 2;
  add(call.span, fmt::format("'{}' cannot be applied to {}", builtin_name(call), fmt::join(names, " and ")),
      call.operands, has_two ? conversion_of_either(call.operands[0], call.operands[1]) : std::nullopt);
}

void TypeErrors::comparison(const Expression& left, const Expression& right, Span span) {
  std::vector<std::string> notes;
  note_source(left, notes);
  note_source(right, notes);
  if (auto advice = conversion_of_either(left, right)) notes.push_back(std::move(*advice));
  unit_->reporter.error(span, fmt::format("cannot compare {} with {}", describe(left), describe(right)), notes);
  any_ = true;
}

std::string TypeErrors::describe(const Expression& expression) const {
  return unit_->types.describe(types_of(expression));
}

std::string TypeErrors::text(const Expression& expression) const { return quote(unit_->sources.text(expression.span)); }

void TypeErrors::note_source(const Expression& expression, std::vector<std::string>& notes) const {
  const syntax::Atom* source = (*slots_)[expression].source;
  if (expression.form != Expression::Form::Variable || source == nullptr || source->name.text.starts_with(kHiddenMark))
    return;
  notes.push_back(fmt::format("{} has its type from '{}' at {}", text(expression), source->name.text,
                              unit_->sources.where(source->span)));
}

std::optional<Kind> TypeErrors::numeric_kind(const TypeSet& types) const {
  for (const Kind kind : std::array{Kind::Number, Kind::Unsigned, Kind::Float})
    if (types.intersects(unit_->types.of_kind(kind))) return kind;
  return std::nullopt;
}

std::optional<std::string> TypeErrors::conversion(const TypeSet& given, const TypeSet& wanted) const {
  const std::optional<Kind> from = numeric_kind(given);
  const std::optional<Kind> to = numeric_kind(wanted);
  if (!from || !to || from == to) return std::nullopt;
  return fmt::format("convert it with 'to_{}(...)'", spelling(*to));
}

std::optional<std::string> TypeErrors::conversion_of_either(const Expression& left, const Expression& right) const {
  const std::optional<Kind> first = numeric_kind(types_of(left));
  const std::optional<Kind> second = numeric_kind(types_of(right));
  if (!first || !second || first == second) return std::nullopt;
  return fmt::format("convert the first with 'to_{}(...)', or the second with 'to_{}(...)'", spelling(*second),
                     spelling(*first));
}

}  // namespace warplog::frontend
