#include "tests/oracle/generator.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "tests/oracle/dice.hpp"

namespace warplog::oracle {
namespace {

constexpr std::array kTypes{Type::Number, Type::Unsigned, Type::Float, Type::Symbol};
constexpr std::array kComparators{Comparator::Equal,       Comparator::NotEqual,  Comparator::NotEqual,
                                  Comparator::Less,        Comparator::LessEqual, Comparator::Greater,
                                  Comparator::GreaterEqual};
constexpr std::array kEqualities{Comparator::Equal, Comparator::NotEqual};
constexpr std::array kSelectingOperators{Operator::Min, Operator::Max};
constexpr std::array kFloatOperators{Operator::Add, Operator::Subtract, Operator::Min, Operator::Max};
constexpr std::array kIntegerOperators{
    Operator::Add,   Operator::Subtract, Operator::Min,    Operator::Max,    Operator::Multiply,  Operator::BitAnd,
    Operator::BitOr, Operator::BitXor,   Operator::Divide, Operator::Modulo, Operator::ShiftLeft, Operator::ShiftRight};

Value integer(Type type, std::uint64_t bits) {
  return type == Type::Number ? Value(static_cast<std::int64_t>(bits)) : Value(bits);
}

/// The few values of one type that a program's facts and constants use, so that its joins find matches.
std::vector<Value> make_domain(Type type, std::size_t size, Dice& dice) {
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
      domain.push_back(integer(type, start + index * stride));
    }
  }
  return domain;
}

using Domains = std::array<std::vector<Value>, kTypes.size()>;

/// What a rule may use. Relations are numbered by stratum.
struct Scope {
  const std::vector<Relation>& relations;
  const Domains& domains;
  std::size_t complete_count = 0;  ///< Those before it belong to earlier strata.
};

class RuleGenerator {
 public:
  RuleGenerator(const Scope& scope, bool recursive, Dice& dice) : scope_(scope), recursive_(recursive), dice_(dice) {}

  Rule generate(std::size_t head) && {
    add_atom(recursive_ ? own_relation() : complete_relation());
    const std::size_t more_atoms = dice_.percent(10) ? dice_.between(3, 5) : dice_.between(recursive_ ? 1 : 0, 2);
    for (std::size_t count = 0; count < more_atoms; ++count) {
      if (dice_.percent(10)) add_assignment();
      add_atom(readable_relation());
    }
    while (dice_.percent(25)) add_assignment();
    while (dice_.percent(30)) rule_.body.push_back(make_test());
    if (dice_.percent(12)) rule_.body.emplace_back(make_disjunction());

    rule_.heads.push_back(make_head(head));
    if (dice_.percent(10)) rule_.heads.push_back(make_head(own_relation()));
    rule_.variable_count = types_.size();
    return std::move(rule_);
  }

 private:
  std::size_t complete_relation() { return dice_.below(scope_.complete_count); }
  std::size_t own_relation() { return dice_.between(scope_.complete_count, scope_.relations.size() - 1); }
  std::size_t readable_relation() { return recursive_ && dice_.percent(30) ? own_relation() : complete_relation(); }

  Variable fresh_variable(Type type) {
    types_.push_back(type);
    return {types_.size() - 1};
  }

  /// One of the first `count` variables.
  std::optional<Variable> bound_variable(Type type, std::size_t count) {
    std::vector<Variable> candidates;
    for (std::size_t number = 0; number < count; ++number) {
      if (types_[number] == type) candidates.push_back({number});
    }
    if (candidates.empty()) return std::nullopt;
    return dice_.pick(candidates);
  }

  Value constant(Type type) { return dice_.pick(scope_.domains[static_cast<std::size_t>(type)]); }

  Term operand(Type type, std::size_t variable_chance = 95) {
    const auto variable = bound_variable(type, types_.size());
    if (variable && dice_.percent(variable_chance)) return *variable;
    return constant(type);
  }

  Type type_in_use() { return types_.empty() ? Type::Number : dice_.pick(types_); }

  /// A divisor is a positive constant, or a variable that the rule requires to be positive.
  Term divisor(Type type) {
    const auto variable = bound_variable(type, types_.size());
    if (!variable || dice_.percent(50)) return integer(type, dice_.between(1, 7));
    rule_.body.emplace_back(Comparison{Comparator::Greater, *variable, integer(type, 0)});
    return *variable;
  }

  Term expression(Type type) {
    if (type == Type::Symbol) return operand(type);
    const Operator op = type == Type::Float ? dice_.pick(kFloatOperators) : dice_.pick(kIntegerOperators);
    const Term left = dice_.percent(20) ? expression(type) : operand(type);
    if (op == Operator::Divide || op == Operator::Modulo) return Operation{op, {left, divisor(type)}};
    if (op == Operator::ShiftLeft || op == Operator::ShiftRight)
      return Operation{op, {left, integer(type, dice_.below(64))}};
    return Operation{op, {left, operand(type, 50)}};
  }

  /// An expression whose value may reach the head. Fed back into its own rule, it still has finitely many values.
  Term finite_expression(Type type) {
    if (!recursive_ || type == Type::Symbol) return expression(type);
    if (type == Type::Float) return Operation{dice_.pick(kSelectingOperators), {operand(type), operand(type)}};
    return Operation{Operator::Modulo, {expression(type), integer(type, dice_.between(2, 23))}};
  }

  void add_atom(std::size_t relation) {
    const std::vector<Type>& columns = scope_.relations[relation].columns;
    const std::size_t earlier_count = types_.size();
    const std::size_t join_column = dice_.below(std::max<std::size_t>(columns.size(), 1));
    Atom atom{relation};
    for (const Type type : columns) {
      const auto earlier = bound_variable(type, earlier_count);
      if (earlier && dice_.percent(atom.terms.size() == join_column ? 95 : 12)) {
        atom.terms.emplace_back(*earlier);
      } else if (dice_.percent(10)) {
        atom.terms.emplace_back(Wildcard{});
      } else if (dice_.percent(7)) {
        atom.terms.push_back(operand(type, 50));  // A constant, or a variable that this very atom may have bound.
      } else {
        atom.terms.emplace_back(fresh_variable(type));
      }
    }
    rule_.body.emplace_back(std::move(atom));
  }

  void add_assignment() {
    const Type type = type_in_use();
    Term value = finite_expression(type);
    rule_.body.emplace_back(Comparison{Comparator::Equal, fresh_variable(type), std::move(value)});
  }

  /// An atom that binds nothing.
  Atom make_probe(std::size_t relation) {
    Atom atom{relation};
    for (const Type type : scope_.relations[relation].columns) {
      atom.terms.push_back(dice_.percent(20) ? Wildcard{} : dice_.percent(10) ? expression(type) : operand(type, 85));
    }
    return atom;
  }

  /// A literal that binds nothing.
  Literal make_test() {
    if (dice_.percent(40)) return Negation{make_probe(complete_relation())};
    if (dice_.percent(20)) return make_probe(readable_relation());
    const Type type = type_in_use();
    const Comparator op = type == Type::Symbol ? dice_.pick(kEqualities) : dice_.pick(kComparators);
    return Comparison{op, operand(type), dice_.percent(25) ? expression(type) : operand(type, 60)};
  }

  Disjunction make_disjunction() {
    Disjunction disjunction;
    disjunction.alternatives.resize(dice_.between(2, 3));
    for (Conjunction& alternative : disjunction.alternatives) {
      do {
        alternative.push_back(make_test());
      } while (dice_.percent(25));
    }
    return disjunction;
  }

  /// Prefers variables that the head does not have yet, which give many more rows.
  Atom make_head(std::size_t relation) {
    std::vector<std::size_t> unused(types_.size());
    std::iota(unused.begin(), unused.end(), 0);
    dice_.shuffle(unused);
    Atom head{relation};
    for (const Type type : scope_.relations[relation].columns) {
      const auto fitting = std::ranges::find(unused, type, [&](std::size_t number) { return types_[number]; });
      if (fitting != unused.end() && dice_.percent(88)) {
        head.terms.emplace_back(Variable{*fitting});
        unused.erase(fitting);
      } else {
        head.terms.push_back(dice_.percent(50) ? finite_expression(type) : operand(type));
      }
    }
    return head;
  }

  const Scope& scope_;
  bool recursive_;
  Dice& dice_;
  Rule rule_;
  std::vector<Type> types_;  // Of the variables, all of which the body so far binds.
};

class ProgramGenerator {
 public:
  explicit ProgramGenerator(std::uint64_t seed)
      : dice_(seed), main_type_(dice_.percent(50) ? Type::Number : dice_.pick(kTypes)), scale_(dice_.between(4, 40)) {
    for (const Type type : kTypes) {
      domains_[static_cast<std::size_t>(type)] = make_domain(type, type == main_type_ ? scale_ : 4, dice_);
    }
  }

  Program generate() && {
    for (std::size_t count = dice_.between(2, 4); count > 0; --count) {
      add_relation(dice_.percent(4) ? 0 : dice_.between(scale_, 3 * scale_));
    }
    for (std::size_t count = dice_.between(1, 3); count > 0; --count) add_stratum();
    return std::move(program_);
  }

 private:
  void add_relation(std::size_t fact_count) {
    constexpr std::array<std::size_t, 16> kArities{0, 1, 1, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 4, 6, 11};
    Relation relation{"r" + std::to_string(program_.relations.size())};
    relation.columns.resize(dice_.pick(kArities));
    for (Type& type : relation.columns) type = dice_.percent(85) ? main_type_ : dice_.pick(kTypes);
    relation.facts.resize(fact_count);
    for (Row& fact : relation.facts) {
      for (const Type type : relation.columns) fact.push_back(dice_.pick(domains_[static_cast<std::size_t>(type)]));
    }
    program_.relations.push_back(std::move(relation));
  }

  void add_stratum() {
    const Scope scope{program_.relations, domains_, program_.relations.size()};
    for (std::size_t count = dice_.between(1, 3); count > 0; --count) add_relation(dice_.percent(30) ? 3 : 0);

    const bool recursive = dice_.percent(75);
    Stratum& stratum = program_.strata.emplace_back();
    for (std::size_t head = scope.complete_count; head < program_.relations.size(); ++head) {
      stratum.push_back(RuleGenerator(scope, false, dice_).generate(head));
      for (std::size_t count = dice_.between(recursive ? 1 : 0, 2); count > 0; --count) {
        stratum.push_back(RuleGenerator(scope, recursive, dice_).generate(head));
      }
    }
  }

  Dice dice_;
  Type main_type_;
  std::size_t scale_;  // How many values the main type has.
  Domains domains_;
  Program program_;
};

}  // namespace

Program generate_program(std::uint64_t seed) { return ProgramGenerator(seed).generate(); }

}  // namespace warplog::oracle
