#include "planner/rewrite/equivalence.hpp"

#include <algorithm>
#include <utility>

namespace warplog::planner {
namespace {

using frontend::Aggregate;
using frontend::Aggregator;
using frontend::Body;
using frontend::Comparator;

/// What says of two terms that they are a pair.
std::vector<Atom> atoms_of_pair(frontend::Rule& rule, RelationId labels, const Term& a, const Term& b) {
  if (a.is_wildcard() || b.is_wildcard() || a == b) return {{labels, {a.is_wildcard() ? b : a, Term::wildcard()}}};
  const Term label = add_variable(rule, Kind::Number);
  return {{labels, {a, label}}, {labels, {b, label}}};
}

void read_labels(frontend::Rule& rule, Body& body, const std::map<RelationId, Classes>& classes) {
  for (Aggregate& aggregate : body.aggregates) read_labels(rule, aggregate.body, classes);
  const auto rewritten = [&](const Atom& atom) {
    const auto found = classes.find(atom.relation);
    if (found == classes.end()) return std::vector{atom};
    return atoms_of_pair(rule, found->second.labels, atom.terms[0], atom.terms[1]);
  };
  for (const Atom& atom : std::exchange(body.atoms, {}))
    for (Atom& part : rewritten(atom)) body.atoms.push_back(std::move(part));

  for (const Atom& negation : std::exchange(body.negations, {})) {
    std::vector<Atom> parts = rewritten(negation);
    if (parts.size() == 1) {
      body.negations.push_back(std::move(parts.front()));
      continue;
    }
    const Term matches = add_variable(rule, Kind::Number);
    Aggregate count{.op = Aggregator::Count, .result = matches.variable(), .body = {.atoms = std::move(parts)}};
    for (const Term& term : negation.terms)
      if (term.is_variable()) count.outer.push_back(term.variable());
    body.aggregates.push_back(std::move(count));
    body.comparisons.push_back({Comparator::Equal, Kind::Number, matches, Term::of_constant(Kind::Number, 0)});
  }
}

/// `op v : { same(x, y), … }` becomes `op' w : { labels(x, l), w = op v : { labels(y, l), … } }`.
void ask_for_class(frontend::Rule& rule, Aggregate& aggregate, const std::map<RelationId, Classes>& classes) {
  if (aggregate.op == Aggregator::Mean || aggregate.op == Aggregator::User || !aggregate.body.aggregates.empty())
    return;
  for (Atom& atom : aggregate.body.atoms)
    for (std::size_t side = 0; side < 2 && classes.contains(atom.relation); ++side) {
      const Term element = atom.terms[side];
      if (!element.is_variable() || std::ranges::count(aggregate.outer, element.variable()) == 0 ||
          aggregate.value == element || atom.terms[1 - side].is_wildcard() || mentions_in(aggregate.body, element) > 1)
        continue;
      const RelationId labels = classes.at(atom.relation).labels;
      const Term label = add_variable(rule, Kind::Number, "label");
      const Term of_class = add_variable(rule, aggregate.kind);
      atom = {labels, {atom.terms[1 - side], label}};
      Aggregate whole{.op = aggregate.op == Aggregator::Count ? Aggregator::Sum : aggregate.op,
                      .kind = aggregate.kind,
                      .result = std::exchange(aggregate.result, of_class.variable()),
                      .value = of_class,
                      .outer = aggregate.outer,
                      .locals = {label.variable()},
                      .body = {.atoms = {{labels, {element, label}}}}};
      std::ranges::replace(aggregate.outer, element.variable(), label.variable());
      whole.body.aggregates.push_back(std::move(aggregate));
      aggregate = std::move(whole);
      return;
    }
}

}  // namespace

void aggregate_by_class(frontend::Rule& rule, const std::map<RelationId, Classes>& classes) {
  for (Aggregate& aggregate : rule.body.aggregates) ask_for_class(rule, aggregate, classes);
}

void use_classes(frontend::Rule& rule, const std::map<RelationId, Classes>& classes) {
  if (classes.contains(rule.head.relation)) rule.head.relation = classes.at(rule.head.relation).links;
  read_labels(rule, rule.body, classes);
}

std::vector<Rule> labelling_rules(Classes classes, const frontend::Position& position) {
  const auto [links, labels] = classes;
  frontend::Rule blank{.position = position};
  const Term x = add_variable(blank, Kind::Number, "x");
  const Term y = add_variable(blank, Kind::Number, "y");
  const Term high = add_variable(blank, Kind::Number, "high");
  const Term low = add_variable(blank, Kind::Number, "low");
  const Term high_key = add_variable(blank, Kind::Unsigned);
  const Term low_key = add_variable(blank, Kind::Unsigned);
  const Comparison descends{Comparator::Less, Kind::Unsigned, low_key, high_key};
  const auto rule = [&](const Term& element, const Term& label, Body body) {
    Rule made{blank};
    made.head = {labels, {element, label}};
    made.body = std::move(body);
    const Term scatter = Term::of_constant(Kind::Unsigned, static_cast<Value>(relational::kScatter));
    if (!made.body.comparisons.empty())
      for (const auto& [key, value] : {std::pair(high_key, high), std::pair(low_key, low)})
        made.body.computations.push_back(
            {frontend::Operator::Multiply, Kind::Unsigned, key.variable(), {value, scatter}});
    return made;
  };
  // A new element takes its neighbour's label without waiting a round for its own.
  const auto shortcut = [&](const Atom& link) {
    Rule made = rule(high, low, {.atoms = {link, {labels, {y, low}}}, .comparisons = {descends}});
    made.is_shortcut = true;
    return made;
  };
  return {
      shortcut({links, {high, y}}),
      shortcut({links, {y, high}}),
      rule(x, x, {.atoms = {{links, {x, y}}}}),
      rule(y, y, {.atoms = {{links, {x, y}}}}),
      rule(high, low, {.atoms = {{links, {x, y}}, {labels, {x, high}}, {labels, {y, low}}}, .comparisons = {descends}}),
      rule(high, low, {.atoms = {{links, {x, y}}, {labels, {x, low}}, {labels, {y, high}}}, .comparisons = {descends}}),
      rule(x, low, {.atoms = {{labels, {x, high}}, {labels, {high, low}}}, .comparisons = {descends}}),
  };
}

frontend::Rule pairs_rule(RelationId pairs, RelationId labels, const frontend::Position& position) {
  frontend::Rule rule{.position = position};
  const Term x = add_variable(rule, Kind::Number, "x");
  const Term y = add_variable(rule, Kind::Number, "y");
  rule.head = {pairs, {x, y}};
  rule.body.atoms = atoms_of_pair(rule, labels, x, y);
  return rule;
}

frontend::Rule size_rule(RelationId size, RelationId labels, const frontend::Position& position) {
  frontend::Rule rule{.position = position};
  const Term label = add_variable(rule, Kind::Number, "label");
  const Term member = add_variable(rule, Kind::Number, "member");
  const Term members = add_variable(rule, Kind::Number, "members");
  const Term pairs = add_variable(rule, Kind::Number, "pairs");
  const Term total = add_variable(rule, Kind::Number, "total");
  Body each_class{.atoms = {{labels, {label, label}}},
                  .computations = {{frontend::Operator::Multiply, Kind::Number, pairs.variable(), {members, members}}}};
  each_class.aggregates.push_back({.op = Aggregator::Count,
                                   .result = members.variable(),
                                   .outer = {label.variable()},
                                   .locals = {member.variable()},
                                   .body = {.atoms = {{labels, {member, label}}}}});
  rule.head = {size, {total}};
  rule.body.aggregates.push_back({.op = Aggregator::Sum,
                                  .result = total.variable(),
                                  .value = pairs,
                                  .locals = {label.variable()},
                                  .body = std::move(each_class)});
  return rule;
}

}  // namespace warplog::planner
