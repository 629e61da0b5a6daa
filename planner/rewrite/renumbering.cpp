#include "planner/rewrite/renumbering.hpp"

#include <utility>

namespace warplog::planner {

Rule copy_rule(const Schema& schema, RelationId from, RelationId to, const frontend::Position& position) {
  Rule rule{{.head = {to, {}}, .position = position}};
  for (const Kind kind : schema[from].columns) rule.head.terms.push_back(add_variable(rule, kind));
  rule.body.atoms.push_back({from, rule.head.terms});
  rule.starts_at_first_atom = schema[from].is_list;
  return rule;
}

Renumbering::Renumbering(std::span<const IdentifierClass> classes, Schedule& schedule, Lowering& lowering)
    : schedule_(schedule), lowering_(lowering) {
  for (const IdentifierClass& columns : classes) {
    const std::string name = schedule.schema[columns.front().relation].name;
    const Numbers numbers{schedule.schema.add({"identifiers of " + name, {Kind::Number}}),
                          schedule.schema.add({"numbers of " + name, {Kind::Number}})};
    Stratum stratum{.relations = {numbers.all}};
    for (const ColumnRef& place : columns) {
      numbers_[place] = numbers;
      Rule rule = copy_rule(schedule.schema, schedule.schema.given(place.relation), numbers.all, {});
      const Term number = add_variable(rule, Kind::Record);
      rule.records.push_back({{number, {std::exchange(rule.head.terms, {number})[place.column]}}, numbers.table});
      lowering.add(std::move(rule), stratum);
    }
    schedule.strata.push_back(std::move(stratum));
  }
}

void Renumbering::number_head(Rule& copy) const {
  for (u32 column = 0; column < copy.head.terms.size(); ++column) {
    const auto numbers = numbers_.find({copy.head.relation, column});
    if (numbers == numbers_.end()) continue;
    const Term number = add_variable(copy, Kind::Record);
    const Term value = std::exchange(copy.head.terms[column], number);
    copy.records.push_back({{number, {value}}, numbers->second.table, numbers->second.all});
  }
}

void Renumbering::add_view(RelationId relation, const frontend::Position& position) const {
  Rule rule = copy_rule(schedule_.schema, relation, 0, position);
  for (u32 column = 0; column < rule.head.terms.size(); ++column) {
    const auto numbers = numbers_.find({relation, column});
    if (numbers == numbers_.end()) continue;
    const Term value = add_variable(rule, schedule_.schema[relation].columns[column]);
    const Term number = std::exchange(rule.head.terms[column], value);
    rule.records.push_back({{number, {value}}, numbers->second.table, numbers->second.all});
  }
  if (rule.records.empty()) return;
  const Signature signature = schedule_.schema[relation];
  rule.head.relation = schedule_.schema.add({signature.name, signature.columns});
  Stratum view{.relations = {rule.head.relation}};
  lowering_.add(std::move(rule), view);
  schedule_.views.emplace(relation, std::move(view));
}

}  // namespace warplog::planner
