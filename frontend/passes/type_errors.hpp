// The words for what `infer_types` finds wrong in one clause.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "frontend/passes/type_slots.hpp"
#include "frontend/passes/unit.hpp"

namespace warplog::frontend {

class TypeErrors {
 public:
  using Expression = syntax::Expression;

  TypeErrors(const Unit& unit, TypeSlots& slots) : unit_(&unit), slots_(&slots) {}

  [[nodiscard]] bool any() const { return any_; }

  /// Notes say where the variables among `involved` have their types from.
  void add(Span span, std::string message, std::span<const Expression> involved = {},
           std::optional<std::string> advice = {});

  void argument(const syntax::Atom& atom, std::size_t column);
  void misfit(const Expression& expression, const std::string& place, const Type& wanted);
  void result(const Expression& expression, const TypeSet& results);
  void operands(const Expression& call);
  void comparison(const Expression& left, const Expression& right, Span span);

  /// The types that it can still have.
  [[nodiscard]] std::string describe(const Expression& expression) const;
  [[nodiscard]] std::string text(const Expression& expression) const;

 private:
  [[nodiscard]] const TypeSet& types_of(const Expression& expression) const { return (*slots_)[expression].types; }
  void note_source(const Expression& expression, std::vector<std::string>& notes) const;
  [[nodiscard]] std::optional<Kind> numeric_kind(const TypeSet& types) const;
  [[nodiscard]] std::optional<std::string> conversion(const TypeSet& given, const TypeSet& wanted) const;
  [[nodiscard]] std::optional<std::string> conversion_of_either(const Expression& left, const Expression& right) const;

  const Unit* unit_;
  TypeSlots* slots_;
  bool any_ = false;
};

}  // namespace warplog::frontend
