#include "frontend/rewrite/surviving_clauses.hpp"

#include <algorithm>
#include <map>
#include <string_view>

#include "frontend/rewrite/marks.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

using syntax::Atom;
using syntax::Clause;
using syntax::Condition;
using syntax::Expression;
using Form = Expression::Form;

bool is_same(const Expression& a, const Expression& b) {
  return a.form == b.form && !a.is_aggregate() && a.op == b.op && a.name.text == b.name.text &&
         a.constant.bits == b.constant.bits && a.constant.negative == b.constant.negative &&
         std::ranges::equal(a.operands, b.operands, is_same);
}

bool is_atom_like(const Condition& condition, const Atom& atom) {
  return condition.is_positive_atom() && condition.atom.relation == atom.relation &&
         std::ranges::equal(condition.atom.arguments, atom.arguments, is_same);
}

bool is_false(const Condition& condition) {
  if (condition.form == Condition::Form::True) return condition.negated;
  if (condition.form != Condition::Form::Comparison) return false;
  const bool has_same_sides = is_same(condition.operands[0], condition.operands[1]);
  if (condition.comparator == Comparator::NotEqual) return has_same_sides;
  return condition.is_equality() && !has_same_sides &&
         std::ranges::count(condition.operands, Form::Constant, &Expression::form) == 2;
}

/// Whether its body cannot hold, or holds its own head.
bool is_futile(const Clause& clause) {
  return std::ranges::any_of(clause.body, [&](const Condition& condition) {
    return is_false(condition) || is_atom_like(condition, clause.head);
  });
}

/// A clause dies with a relation that it reads, and a relation that is given no facts dies with its last clause.
std::vector<bool> living_clauses(const Unit& unit) {
  std::vector<std::size_t> sources(unit.signatures.size());
  for (RelationId id = 0; id < sources.size(); ++id)
    if (unit.signatures[id].delta_of || unit.program.relations[id].fact_count > 0) ++sources[id];
  for (const Directive& directive : unit.program.directives)
    if (directive.action == Directive::Action::Input) ++sources[directive.relation];

  std::vector<std::vector<std::size_t>> readers(sources.size());
  std::vector<std::size_t> dying;
  for (std::size_t number = 0; number < unit.clauses.size(); ++number) {
    const Clause& clause = unit.clauses[number];
    ++sources[clause.head.relation];
    if (is_futile(clause)) dying.push_back(number);
    for (const Condition& condition : clause.body)
      if (condition.is_positive_atom()) readers[condition.atom.relation].push_back(number);
  }
  const auto empty = [&](RelationId id) { dying.insert(dying.end(), readers[id].begin(), readers[id].end()); };
  for (RelationId id = 0; id < sources.size(); ++id)
    if (sources[id] == 0) empty(id);

  std::vector<bool> is_alive(unit.clauses.size(), true);
  while (!dying.empty()) {
    const std::size_t number = dying.back();
    dying.pop_back();
    if (!is_alive[number]) continue;
    is_alive[number] = false;
    if (const RelationId head = unit.clauses[number].head.relation; --sources[head] == 0) empty(head);
  }
  return is_alive;
}

/// An atom of wildcards alone asks only whether there is a row, which needs no recursion.
Marks needed_in_full(const Unit& unit, const std::vector<bool>& is_alive) {
  Graph graph(unit.signatures.size());
  for (std::size_t number = 0; number < unit.clauses.size(); ++number) {
    if (!is_alive[number]) continue;
    walk(unit.clauses[number], [&](const Atom& atom) {
      const auto is_wildcard = [](const Expression& argument) { return argument.form == Form::Wildcard; };
      if (atom.arguments.empty() || !std::ranges::all_of(atom.arguments, is_wildcard))
        graph[unit.clauses[number].head.relation].push_back(atom.relation);
    });
  }
  return reachable(graph, unit.outputs());
}

bool repeats_an_atom(const Clause& clause) {
  return std::ranges::any_of(clause.body, [&](const Condition& one) {
    return one.is_positive_atom() && std::ranges::count_if(clause.body, [&](const Condition& other) {
                                       return is_atom_like(other, one.atom);
                                     }) > 1;
  });
}

/// Whether variables link the head with every condition that has any.
bool is_connected(const Clause& clause) {
  Graph graph(1);  // The head, the conditions and the variables.
  std::map<std::string_view, Node> variables;
  const auto link = [&](const auto& part, Node node) {
    walk(part, [&](const Expression& expression) {
      if (expression.form != Form::Variable) return;
      const auto [variable, is_new] = variables.try_emplace(expression.name.text, static_cast<Node>(graph.size()));
      if (is_new) graph.emplace_back();
      graph[node].push_back(variable->second);
      graph[variable->second].push_back(node);
    });
  };
  link(clause.head, 0);
  for (const Condition& condition : clause.body) {
    graph.emplace_back();
    link(condition, static_cast<Node>(graph.size() - 1));
  }
  const std::vector<bool> is_linked = reachable(graph, {0});
  return std::ranges::all_of(variables, [&](const auto& variable) { return is_linked[variable.second]; });
}

}  // namespace

std::vector<bool> surviving_clauses(const Unit& unit) {
  std::vector<bool> survives = living_clauses(unit);
  const Marks is_needed = needed_in_full(unit, survives);
  for (std::size_t number = 0; number < unit.clauses.size(); ++number) {
    const Clause& clause = unit.clauses[number];
    survives[number] = survives[number] && is_needed[clause.head.relation] &&
                       (clause.subsumes || (!repeats_an_atom(clause) && is_connected(clause)));
  }
  return survives;
}

}  // namespace warplog::frontend
