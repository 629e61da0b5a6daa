#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <vector>

#include "tests/oracle/dice.hpp"
#include "tests/oracle/model.hpp"

namespace warplog::oracle {

inline constexpr std::array kScalarTypes{Type::Number, Type::Unsigned, Type::Float, Type::Symbol};

/// A program's types, and the few values of each that its facts and constants use, so that its joins find matches.
class Vocabulary {
 public:
  explicit Vocabulary(Dice& dice);

  /// How many values the most used type has.
  [[nodiscard]] std::size_t scale() const { return scale_; }
  [[nodiscard]] const std::vector<Constructor>& constructors() const { return constructors_; }

  Type column_type(Dice& dice) const;
  Type scalar_type(Dice& dice) const;
  Value constant(Type type, Dice& dice) const { return dice.pick(domains_.at(type)); }
  const Constructor& constructor(Type type, Dice& dice) const;

 private:
  void add_compound_types(Dice& dice);

  Type main_type_;
  std::size_t scale_;
  std::vector<Constructor> constructors_;  // The types of a form's fields have values from the forms before it.
  std::map<Type, std::vector<Value>> domains_;
};

}  // namespace warplog::oracle
