#include "planner/rewrite/best_first.hpp"

#include <algorithm>
#include <array>

#include "planner/demand/factoring.hpp"
#include "planner/rewrite/closures.hpp"

namespace warplog::planner {
namespace {

using frontend::Aggregator;
using frontend::Operator;

// A share of a range of values is given as the shift that divides by it.

/// Only the seeds in the best sixteenth start early, so that a stage does not cost a pass over all.
constexpr int kShiftOfEarlySeeds = 4;
/// Seeds of one stage still compete, so the first stages take only the best value that is left.
constexpr int kShiftOfOneValue = 63;
constexpr std::array kStageShifts{kShiftOfOneValue, kShiftOfOneValue, 8, 4, 0};

/// The column of the value, if the relation's rules only pass it on.
std::optional<u32> passed_column(std::span<const frontend::Rule* const> rules, const Rule& champion) {
  const u32 column = champion.choice.value().first_free_column();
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

class Stager {
 public:
  Stager(RelationId id, u32 column, const Rule& champion, ScheduleBuilder& builder)
      : id_(id), column_(column), champion_(champion), builder_(builder) {}

  /// Returns relations that have no key in common, and all the rows between them.
  std::vector<RelationId> run() && {
    const RelationId seeds = builder_.declare_like(id_, "seeds of ");
    Stratum seeding{.relations = {seeds}};
    builder_.add(builder_.facts_rule(id_, seeds), seeding);
    for (Rule& rule : renamed_rules(false, seeds)) builder_.add(std::move(rule), seeding);
    builder_.finish(std::move(seeding));

    RelationId open = derive_seeds(best_of(seeds, kShiftOfEarlySeeds));
    for (const int shift : kStageShifts) {
      if (!stages_.empty()) open = derive_seeds(unreached(copy_of(open)));
      add_stage(shift == 0 ? copy_of(open) : best_of(open, shift));
    }
    add_stage(unreached(copy_of(seeds)));
    return std::move(stages_);
  }

 private:
  [[nodiscard]] Rule copy_of(RelationId from) const { return copy_rule(schema_, from, id_, champion_.position); }

  RelationId derive(RelationId head, Rule rule) {
    Stratum once{.relations = {head}};
    rule.head.relation = head;
    builder_.add(std::move(rule), once);
    builder_.finish(std::move(once));
    return head;
  }

  RelationId derive_seeds(Rule rule) { return derive(builder_.declare_like(id_, "early seeds of "), std::move(rule)); }

  Rule best_of(RelationId seeds, int shift) {
    const RelationId extremes =
        schema_.add({"extremes of " + schema_[seeds].name, std::vector(2, schema_[id_].columns[column_])});
    derive(extremes, {extremes_rule(extremes, seeds, column_, schema_, champion_.position)});
    Rule best = copy_of(seeds);
    keep_best(best, column_, extremes, champion_, shift);
    return best;
  }

  /// An earlier stage has given its keys, and all that follow from them, a better value.
  [[nodiscard]] Rule unreached(Rule rule) const {
    for (const RelationId stage : stages_)
      rule.body.negations.emplace_back(Atom{stage, rule.head.terms}).terms[column_] = Term::wildcard();
    return rule;
  }

  /// Either the recursive rules or the others, for another relation.
  [[nodiscard]] std::vector<Rule> renamed_rules(bool are_recursive, RelationId to) const {
    std::vector<Rule> rules;
    for (const frontend::Rule* written : builder_.rules_of(id_)) {
      if (written->subsumes || are_recursive != reads_its_head(*written)) continue;
      Rule& rule = rules.emplace_back(Rule{*written});
      rule.head.relation = to;
      for (Atom& atom : rule.body.atoms)
        if (atom.relation == id_) atom.relation = to;
    }
    return rules;
  }

  void add_stage(Rule start) {
    const RelationId rows = start.head.relation =
        schema_.add({.name = "stage of " + schema_[id_].name, .columns = schema_[id_].columns, .replaces_rows = true});
    Stratum stage{.relations = {rows}, .deletion_rules = {champion_}};
    stage.deletion_rules[0].head.relation = stage.deletion_rules[0].body.atoms[0].relation = rows;
    builder_.add(std::move(start), stage);
    for (Rule& rule : renamed_rules(true, rows)) builder_.add(unreached(std::move(rule)), stage);
    builder_.finish(std::move(stage));
    stages_.push_back(rows);
  }

  RelationId id_;
  u32 column_;
  const Rule& champion_;
  ScheduleBuilder& builder_;
  Schema& schema_ = builder_.schema();
  std::vector<RelationId> stages_;
};

}  // namespace

bool add_best_first(RelationId id, const Rule& champion, Stratum& stratum, ScheduleBuilder& builder) {
  const std::optional<u32> column = passed_column(builder.rules_of(id), champion);
  if (!column || builder.schema()[id].size_limit) return false;
  for (const RelationId stage : Stager(id, *column, champion, builder).run())
    builder.add(copy_rule(builder.schema(), stage, id, champion.position), stratum);
  return true;
}

}  // namespace warplog::planner
