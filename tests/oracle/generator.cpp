#include "tests/oracle/generator.hpp"

#include <array>
#include <utility>

#include "tests/oracle/dice.hpp"
#include "tests/oracle/iteration_generator.hpp"
#include "tests/oracle/rule_generator.hpp"
#include "tests/oracle/vocabulary.hpp"

namespace warplog::oracle {
namespace {

Comparison at_least_as_good(Preference preference, Variable better, Variable worse) {
  if (preference == Preference::MoreBits)
    return {Comparator::Equal, better, Operation{Operator::BitOr, {better, worse}}};
  return {preference == Preference::Lower ? Comparator::LessEqual : Comparator::GreaterEqual, better, worse};
}

/// Among rows with the same first `key_count` columns, one dominates another if it is no worse in any of the last
/// columns and differs in one. The columns between do not matter.
Subsumption make_subsumption(std::size_t relation, std::size_t arity, std::size_t key_count,
                             const std::vector<Preference>& costs) {
  Subsumption order{.dominated{relation}, .dominating{relation}, .variable_count = 2 * arity};
  const std::size_t first_cost = arity - costs.size();
  Disjunction differs;
  for (std::size_t column = 0; column < arity; ++column) {
    const Variable worse{column};
    const Variable better{column < key_count ? column : arity + column};
    order.dominated.terms.emplace_back(worse);
    order.dominating.terms.emplace_back(better);
    if (column < first_cost) continue;
    order.body.emplace_back(at_least_as_good(costs[column - first_cost], better, worse));
    differs.alternatives.push_back({Comparison{Comparator::NotEqual, better, worse}});
  }
  if (costs.size() == 1 && costs.front() != Preference::MoreBits) {
    // As people write it, which an engine may recognise.
    std::get<Comparison>(order.body.front()).op =
        costs.front() == Preference::Lower ? Comparator::Less : Comparator::Greater;
  } else {
    order.body.emplace_back(std::move(differs));
  }
  return order;
}

class ProgramGenerator {
 public:
  explicit ProgramGenerator(std::uint64_t seed) : dice_(seed), vocabulary_(dice_) {}

  Program generate(Features features) && {
    program_.constructors = vocabulary_.constructors();
    const std::size_t scale = vocabulary_.scale();
    for (std::size_t count = dice_.between(2, 4); count > 0; --count) {
      const std::size_t fact_count = dice_.percent(4) ? 0 : dice_.between(scale, 3 * scale);
      add_relation(make_columns(), fact_count);
    }
    for (std::size_t count = dice_.between(2, 3); count > 0; --count) {
      if (features.iteration && count == 1) add_iterating_stratum();
      if (dice_.percent(22)) add_subsumptive_stratum();
      add_stratum();
    }
    return std::move(program_);
  }

 private:
  std::vector<Type> make_columns(std::size_t arity) {
    std::vector<Type> columns(arity);
    for (Type& type : columns) type = vocabulary_.column_type(dice_);
    return columns;
  }

  std::vector<Type> make_columns() {
    constexpr std::array<std::size_t, 16> kArities{0, 1, 1, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 4, 6, 11};
    return make_columns(dice_.pick(kArities));
  }

  Relation& add_relation(std::vector<Type> columns, std::size_t fact_count) {
    Relation relation{"r" + std::to_string(program_.relations.size()), std::move(columns)};
    relation.facts.resize(fact_count);
    for (Row& fact : relation.facts) {
      for (const Type type : relation.columns) fact.push_back(vocabulary_.constant(type, dice_));
    }
    return program_.relations.emplace_back(std::move(relation));
  }

  void add_stratum() {
    const Scope scope{program_.relations, vocabulary_, program_.relations.size()};
    for (std::size_t count = dice_.between(1, 3); count > 0; --count) {
      const std::size_t fact_count = dice_.percent(30) ? 3 : 0;
      if (dice_.percent(12)) {
        add_relation(std::vector(2, vocabulary_.column_type(dice_)), fact_count).is_equivalence = true;
      } else {
        add_relation(make_columns(), fact_count);
      }
    }
    add_rules(scope, dice_.percent(75));
  }

  void add_iterating_stratum() {
    if (dice_.percent(75)) return add_graph_iteration(program_, vocabulary_, dice_);
    const Scope scope{program_.relations, vocabulary_, program_.relations.size(), {}, true};
    for (std::size_t count = dice_.between(1, 2); count > 0; --count)
      add_relation(make_columns(dice_.between(1, 3)), dice_.percent(50) ? 3 : 0).iterates = true;
    add_rules(scope, dice_.percent(50));
  }

  void add_subsumptive_stratum() {
    const bool recursive = dice_.percent(60);
    const std::size_t key_count = dice_.percent(10) ? 0 : dice_.between(1, 2);
    // A recursive rule could read a column that the order ignores, and so tell a dominated row from its better.
    std::vector<Type> columns = make_columns(key_count + (!recursive && dice_.percent(30) ? 1 : 0));
    std::vector<Preference> costs(dice_.percent(30) ? 2 : 1);
    for (Preference& preference : costs) {
      const Type type = vocabulary_.scalar_type(dice_);
      columns.push_back(recursive && !is_integer(type) ? Type::Number : type);
      preference = dice_.percent(65) ? Preference::Lower : Preference::Higher;
      if (is_integer(columns.back()) && dice_.percent(20)) preference = Preference::MoreBits;
    }

    const std::size_t relation = program_.relations.size();
    // Facts could have costs so large that adding to them wraps around.
    add_relation(columns, !recursive && dice_.percent(50) ? vocabulary_.scale() : 0).subsumption =
        make_subsumption(relation, columns.size(), key_count, costs);
    if (!recursive) costs.clear();
    add_rules({program_.relations, vocabulary_, relation, std::move(costs)}, recursive);
  }

  void add_rules(const Scope& scope, bool recursive) {
    Stratum& stratum = program_.strata.emplace_back();
    for (std::size_t head = scope.complete_count; head < program_.relations.size(); ++head) {
      stratum.push_back(generate_rule(scope, head, false, dice_));
      for (std::size_t count = dice_.between(recursive ? 1 : 0, 2); count > 0; --count) {
        stratum.push_back(generate_rule(scope, head, recursive, dice_));
      }
    }
  }

  Dice dice_;
  Vocabulary vocabulary_;
  Program program_;
};

}  // namespace

Program generate_program(std::uint64_t seed, Features features) { return ProgramGenerator(seed).generate(features); }

}  // namespace warplog::oracle
