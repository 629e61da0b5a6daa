#include "planner/rewrite/best_first.hpp"

#include <algorithm>
#include <bit>

#include "planner/demand/factoring.hpp"
#include "planner/rewrite/closures.hpp"

namespace warplog::planner {

using frontend::Aggregator;
using frontend::Operator;

std::optional<u32> passed_column(std::span<const frontend::Rule* const> rules, const Rule& champion) {
  const auto column = static_cast<u32>(std::countr_one(*champion.choice.value().keys.begin()));
  bool is_recursive = false;
  for (const frontend::Rule* rule : rules) {
    if (rule->subsumes) continue;
    const bool reads_itself = reads_its_head(*rule);
    if (sees_order(*rule) || (reads_itself && linearity_of(*rule, column_bit(column)) != Linearity::Left))
      return std::nullopt;
    is_recursive |= reads_itself;
  }
  return is_recursive ? std::optional(column) : std::nullopt;
}

frontend::Rule extremes_rule(RelationId extremes, RelationId seeds, u32 column, const Schema& schema,
                             const frontend::Position& position) {
  frontend::Rule rule{.head = {extremes}, .position = position};
  const Kind kind = schema[seeds].columns[column];
  for (const Aggregator op : {Aggregator::Min, Aggregator::Max}) {
    Atom seed{seeds, std::vector<Term>(schema[seeds].columns.size())};
    const Term value = seed.terms[column] = add_variable(rule, kind);
    const Term result = rule.head.terms.emplace_back(add_variable(rule, kind));
    rule.body.aggregates.push_back({.op = op,
                                    .kind = kind,
                                    .result = result.variable(),
                                    .value = value,
                                    .locals = {value.variable()},
                                    .body = {.atoms = {seed}}});
  }
  return rule;
}

void keep_best(frontend::Rule& copy, u32 column, RelationId extremes, const Rule& champion, int shift) {
  const Term value = copy.head.terms[column];
  const Term least = add_variable(copy, kind_of(copy, value), "least");
  const Term greatest = add_variable(copy, kind_of(copy, value), "greatest");
  copy.body.atoms.push_back({extremes, {least, greatest}});
  // As unsigned numbers, the differences cannot overflow.
  const auto compute = [&](Operator op, const Term& left, const Term& right) {
    const Term result = add_variable(copy, Kind::Unsigned);
    copy.body.computations.push_back({op, Kind::Unsigned, result.variable(), {left, right}});
    return result;
  };
  const Term distance = champion.choice.value().priority == relational::Priority::Least
                            ? compute(Operator::Subtract, value, least)
                            : compute(Operator::Subtract, greatest, value);
  const Term span = compute(Operator::Subtract, greatest, least);
  const Term share = compute(Operator::ShiftRightUnsigned, span, Term::of_constant(Kind::Unsigned, shift));
  copy.body.comparisons.push_back({frontend::Comparator::LessEqual, Kind::Unsigned, distance, share});
}

}  // namespace warplog::planner
