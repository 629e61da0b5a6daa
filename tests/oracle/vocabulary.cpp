#include "tests/oracle/vocabulary.hpp"

#include <limits>

#include "tests/oracle/functions.hpp"

namespace warplog::oracle {
namespace {

std::vector<Value> make_scalar_domain(Type type, std::size_t size, Dice& dice) {
  // Ranges decide layouts: narrow ones, narrow ones that straddle a boundary, and ones as wide as can be.
  constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;
  constexpr std::uint64_t kAllBits = std::numeric_limits<std::uint64_t>::max();
  constexpr std::array<std::uint64_t, 8> kStarts{0, 0, 0, 250, 65'530, 0xFFFF'FFFD, kSignBit - 2, kAllBits - 2};
  constexpr std::array<std::uint64_t, 7> kStrides{1, 1, 1, 1, 1000, 0x1'0000'0001, 0x9E37'79B9'7F4A'7C15};
  constexpr std::array kStems{"", "a", "B", "a b", "é", "10", "9"};

  const std::uint64_t start = dice.pick(kStarts);
  const std::uint64_t stride = dice.pick(kStrides);
  std::vector<Value> domain;
  for (std::size_t index = 0; index < size; ++index) {
    if (type == Type::Symbol) {
      domain.emplace_back(dice.pick(kStems) + std::string(index / 3, 'z'));
    } else if (type == Type::Float) {
      domain.emplace_back(static_cast<double>(index) * 0.75 - 3);  // Sums of quarters are exact.
    } else {
      domain.push_back(make_number(type, static_cast<std::int64_t>(start + index * stride)));
    }
  }
  return domain;
}

}  // namespace

Vocabulary::Vocabulary(Dice& dice)
    : main_type_(dice.percent(50) ? Type::Number : dice.pick(kScalarTypes)), scale_(dice.between(8, 36)) {
  for (const Type type : kScalarTypes) domains_[type] = make_scalar_domain(type, type == main_type_ ? scale_ : 4, dice);
  if (dice.percent(40)) add_compound_types(dice);
}

Type Vocabulary::column_type(Dice& dice) const {
  constexpr std::array kWeightedTypes{Type::Pair, Type::Pair, Type::List,  Type::List,
                                      Type::Tree, Type::Tree, Type::Colour};
  return !constructors_.empty() && dice.percent(40) ? dice.pick(kWeightedTypes) : scalar_type(dice);
}

Type Vocabulary::scalar_type(Dice& dice) const { return dice.percent(85) ? main_type_ : dice.pick(kScalarTypes); }

const Constructor& Vocabulary::constructor(Type type, Dice& dice) const {
  std::vector<const Constructor*> candidates;
  for (const Constructor& candidate : constructors_) {
    // Forms with more fields have more values, and more to go wrong.
    if (candidate.type == type) candidates.insert(candidates.end(), 1 + 2 * candidate.fields.size(), &candidate);
  }
  return *dice.pick(candidates);
}

void Vocabulary::add_compound_types(Dice& dice) {
  constructors_ = {
      {Type::Colour, "Red"},
      {Type::Colour, "Green"},
      {Type::Colour, "Blue"},
      {Type::Pair},
      {Type::Pair, "", {main_type_, dice.percent(15) ? Type::Colour : scalar_type(dice)}},
      {Type::List},
      {Type::List, "", {dice.percent(15) ? Type::Pair : main_type_, Type::List}},
      {Type::Tree, "Leaf"},
      {Type::Tree, "Tip", {dice.percent(30) ? Type::List : main_type_}},
      {Type::Tree, "Fork", {Type::Tree, scalar_type(dice), Type::Tree}},
  };
  for (const Constructor& form : constructors_) {
    for (std::size_t count = form.fields.empty() ? 1 : 4; count > 0; --count) {
      Compound value{form.branch};
      for (const Type field : form.fields) value.fields.push_back(constant(field, dice));
      domains_[form.type].emplace_back(std::move(value));
    }
  }
}

}  // namespace warplog::oracle
