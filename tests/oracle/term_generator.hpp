#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "tests/oracle/dice.hpp"
#include "tests/oracle/model.hpp"
#include "tests/oracle/vocabulary.hpp"

namespace warplog::oracle {

/// In percent.
struct PatternChances {
  std::size_t wildcard = 10;
  std::size_t compound = 30;
};

/// Rounds a float, so that sums of such are exact in any order.
[[nodiscard]] Term to_twelve_binary_places(Term real);

/// Makes the terms of one rule, and keeps track of its variables.
class TermGenerator {
 public:
  TermGenerator(const Vocabulary& vocabulary, Dice& dice) : vocabulary_(vocabulary), dice_(dice) {}

  [[nodiscard]] std::size_t variable_count() const { return types_.size(); }
  [[nodiscard]] Type type_of(Variable variable) const { return types_[variable.number]; }
  /// The variables that later terms may use, oldest first.
  [[nodiscard]] const std::vector<Variable>& visible() const { return visible_; }
  void show(Variable variable) { visible_.push_back(variable); }
  void show_only(std::vector<Variable> variables) { visible_ = std::move(variables); }

  Variable fresh_variable(Type type);
  Variable hidden_variable(Type type);
  /// A visible variable that is numbered below `limit`.
  std::optional<Variable> bound_variable(Type type, std::size_t limit);
  std::optional<Variable> bound_variable(Type type) { return bound_variable(type, variable_count()); }
  Type type_in_use();

  Term operand(Type type, std::size_t variable_chance = 95);
  Term expression(Type type);
  /// Fed back into its own rule, it still has finitely many values.
  Term finite_expression(Type type);
  /// An integer from 0 to 15.
  Term small_integer(Type type);
  /// The arguments of a range with few elements.
  std::vector<Term> range_arguments(Type type);

  /// Matches a value. With the given chance it is a variable numbered below `limit`, which makes a join.
  Term pattern(Type type, std::size_t limit, std::size_t join_chance, PatternChances chances);
  Construction compound_pattern(Type type, std::size_t limit, PatternChances chances);

  /// The conditions that keep the terms made since the last call defined and finite.
  Conjunction take_guards() { return std::exchange(guards_, {}); }

 private:
  Term small_constant(Type type, std::size_t least, std::size_t most);
  Term divisor(Type type);
  Term integer_expression(Type type);
  Term real_function();
  Term float_expression();
  Term symbol_expression();
  Construction construction(Type type);
  Term range_bound(Type type);
  void require_shallow(Variable variable);

  const Vocabulary& vocabulary_;
  Dice& dice_;
  std::vector<Type> types_;
  std::vector<Variable> visible_;
  Conjunction guards_;
};

}  // namespace warplog::oracle
