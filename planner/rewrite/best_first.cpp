#include "planner/rewrite/best_first.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "planner/demand/factoring.hpp"
#include "planner/rewrite/closures.hpp"

namespace warplog::planner {
namespace {

using frontend::Aggregator;
using frontend::Operator;

/// Each stage takes the open seeds within this power of two's share of their range, and after them come all. Seeds of
/// one stage still compete, so the first two have one value each.
constexpr std::array kStageShifts{63, 63, 12, 8, 4};

/// The column of the value, if the relation's rules only pass it on.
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

/// `extremes(least, greatest)` of the seeds' column.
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

/// Keeps a rule that copies the seeds to those of one stage.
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

/// Either the recursive rules of a relation or the others, for the stratum's relation in its place.
void add_renamed(RelationId id, bool are_recursive, Stratum& stratum, ScheduleBuilder& builder) {
  for (const frontend::Rule* written : builder.rules_of(id)) {
    Rule rule{*written};
    if (rule.subsumes || are_recursive != reads_its_head(rule)) continue;
    rule.head.relation = stratum.relations.front();
    for (Atom& atom : rule.body.atoms)
      if (atom.relation == id) atom.relation = rule.head.relation;
    builder.add(std::move(rule), stratum);
  }
}

}  // namespace

bool add_best_first(RelationId id, const Rule& champion, Stratum& stratum, ScheduleBuilder& builder) {
  Schema& schema = builder.schema();
  const std::optional<u32> column = passed_column(builder.rules_of(id), champion);
  if (!column || schema[id].size_limit) return false;
  const frontend::Position& position = champion.position;
  const auto derive_once = [&](Rule rule) {
    Stratum once{.relations = {rule.head.relation}};
    builder.add(std::move(rule), once);
    builder.finish(std::move(once));
  };

  RelationId open = builder.declare_like(id, "seeds of ");
  Stratum seeding{.relations = {open}};
  builder.add(builder.facts_rule(id, open), seeding);
  add_renamed(id, false, seeding, builder);
  builder.finish(std::move(seeding));

  std::vector<RelationId> starts;
  for (const int shift : kStageShifts) {
    const RelationId extremes =
        schema.add({"extremes of " + schema[open].name, std::vector(2, schema[id].columns[*column])});
    derive_once({extremes_rule(extremes, open, *column, schema, position)});

    const RelationId rows = starts.emplace_back(
        schema.add({.name = "early " + schema[id].name, .columns = schema[id].columns, .replaces_rows = true}));
    Stratum stage{.relations = {rows}, .deletion_rules = {champion}};
    stage.deletion_rules[0].head.relation = stage.deletion_rules[0].body.atoms[0].relation = rows;
    Rule best = copy_rule(schema, open, rows, position);
    keep_best(best, *column, extremes, champion, shift);
    builder.add(std::move(best), stage);
    add_renamed(id, true, stage, builder);
    builder.finish(std::move(stage));

    Rule unbeaten = copy_rule(schema, open, builder.declare_like(id, "seeds of "), position);
    unbeaten.body.negations.emplace_back(Atom{rows, unbeaten.head.terms}).terms[*column] = Term::wildcard();
    open = unbeaten.head.relation;
    derive_once(std::move(unbeaten));
  }
  starts.push_back(open);
  for (const RelationId start : starts) builder.add(copy_rule(schema, start, id, position), stratum);
  add_renamed(id, true, stratum, builder);
  return true;
}

}  // namespace warplog::planner
