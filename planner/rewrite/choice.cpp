#include "planner/rewrite/choice.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "planner/domain.hpp"
#include "planner/rewrite/simplify.hpp"

namespace warplog::planner {
namespace {

using frontend::ValueType;
using relational::Shape;

/// Lists the shapes of some columns, followed by those of all that they can contain.
class ShapeList {
 public:
  ShapeList(const frontend::Program& program, Schema& schema) : program_(program), schema_(schema) {}

  std::vector<Shape> of(const std::vector<frontend::Column>& columns) && {
    add_fields(columns);
    while (!unfilled_.empty()) {
      const auto [place, column] = unfilled_.back();
      unfilled_.pop_back();
      const Shape shape = shape_of(*column);
      shapes_[place] = shape;
    }
    return std::move(shapes_);
  }

 private:
  u32 reserve(std::size_t count) {
    shapes_.resize(shapes_.size() + count);
    return static_cast<u32>(shapes_.size() - count);
  }

  u32 add_fields(const std::vector<frontend::Column>& fields) {
    const u32 first = reserve(fields.size());
    for (u32 field = 0; field < fields.size(); ++field) unfilled_.emplace_back(first + field, &fields[field]);
    return first;
  }

  Shape record_of(const std::vector<frontend::Column>& fields) {
    if (fields.empty()) return {};
    return {.table = schema_.record_table(fields.size()), .parts = add_fields(fields)};
  }

  Shape shape_of(const frontend::Column& column) {
    if (column.kind != Kind::Record || !column.type) return {.domain = domain_of(column.kind)};
    const auto [known, fresh] = types_.try_emplace(*column.type);
    if (!fresh) return known->second;
    const ValueType& type = program_.types[*column.type];
    if (type.form == ValueType::Form::Record) return known->second = record_of(type.fields);

    const auto count = static_cast<u32>(type.branches.size());
    const u32 first = reserve(count);
    for (u32 branch = 0; branch < count; ++branch) {
      const std::vector<frontend::Column>& fields = type.branches[branch].fields;
      if (fields.size() == 1) {
        unfilled_.emplace_back(first + branch, fields.data());
      } else {
        const Shape payload = record_of(fields);
        shapes_[first + branch] = payload;
      }
    }
    return known->second = {.table = schema_.record_table(2), .parts = first, .branches = count};
  }

  const frontend::Program& program_;
  Schema& schema_;
  std::vector<Shape> shapes_;
  std::vector<std::pair<u32, const frontend::Column*>> unfilled_;
  std::map<frontend::ValueTypeId, Shape> types_;
};

Rule contest_rule(RelationId relation, std::size_t arity, Choice choice, const frontend::Position& position) {
  Rule rule;
  rule.head.relation = relation;
  rule.body.atoms.push_back({relation, std::vector<Term>(arity)});
  rule.position = position;
  rule.choice = std::move(choice);
  return rule;
}

}  // namespace

Rule choice_rule(const frontend::Program& program, RelationId relation, Schema& schema) {
  const frontend::Relation& declared = program.relations[relation];
  Choice choice{.priority = relational::Priority::Earliest, .shapes = ShapeList(program, schema).of(declared.columns)};
  for (const std::vector<u32>& domain : declared.choice_domains) {
    ColumnSet key = 0;
    for (const u32 column : domain) key |= column_bit(column);
    choice.keys.insert(key);
  }
  return contest_rule(relation, declared.columns.size(), std::move(choice), declared.position);
}

void assign_tiers(RelationId relation, Stratum& stratum) {
  for (std::vector<Rule>* rules : {&stratum.seed_rules, &stratum.loop_rules}) {
    u32 next = rules == &stratum.seed_rules ? 1 : 0;
    for (Rule& rule : *rules)
      if (rule.head.relation == relation && !rule.is_fact) rule.tier = next++;
  }
}

Rule latest_join_rule(const frontend::Program& program, RelationId relation) {
  const frontend::Relation& declared = program.relations[relation];
  ColumnSet key = all_columns(declared.columns.size());
  for (const auto& [column, functor] : declared.lattice_joins) key &= ~column_bit(column);
  return contest_rule(relation, declared.columns.size(), {.keys = {key}, .priority = relational::Priority::Latest},
                      declared.position);
}

std::optional<Rule> champion_rule(const frontend::Rule& subsumption) {
  const frontend::Body& written = subsumption.body;
  if (written != frontend::Body{.atoms = written.atoms, .comparisons = written.comparisons}) return std::nullopt;
  const frontend::Body body = simplify({subsumption}).body;
  if (body.atoms.size() != 2 || body.comparisons.size() != 1) return std::nullopt;
  const Comparison& order = body.comparisons.front();
  const std::vector<Term>& loser = body.atoms[0].terms;
  const std::vector<Term>& winner = body.atoms[1].terms;
  if (!is_ordering(order) || !is_integer(order.kind)) return std::nullopt;

  const bool is_left_less = order.op == frontend::Comparator::Less || order.op == frontend::Comparator::LessEqual;
  Choice choice{.shapes = std::vector<Shape>(loser.size(), {.domain = domain_of(order.kind)})};
  ColumnSet key = 0;
  for (std::size_t column = 0; column < loser.size(); ++column) {
    const auto is_own = [&](const std::vector<Term>& row) {
      return row[column].is_variable() && std::ranges::count(row, row[column]) == 1;
    };
    if (!is_own(loser) || !is_own(winner)) return std::nullopt;
    const bool winner_is_left = order.left == winner[column] && order.right == loser[column];
    if (loser[column] == winner[column]) {
      key |= column_bit(column);
    } else if (winner_is_left || (order.left == loser[column] && order.right == winner[column])) {
      choice.priority = winner_is_left == is_left_less ? relational::Priority::Least : relational::Priority::Greatest;
    } else {
      return std::nullopt;
    }
  }
  if (static_cast<std::size_t>(std::popcount(key)) + 1 != loser.size()) return std::nullopt;
  choice.keys = {key};
  return contest_rule(subsumption.head.relation, loser.size(), std::move(choice), subsumption.position);
}

Rule first_label_rule(RelationId labels, const frontend::Position& position) {
  return contest_rule(labels, 2, {.keys = {column_bit(0)}, .priority = relational::Priority::Scattered}, position);
}

}  // namespace warplog::planner
