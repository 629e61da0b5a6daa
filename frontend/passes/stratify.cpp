#include <fmt/format.h>

#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "frontend/graph.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

using syntax::Condition;

/// A relation that is negated or aggregated must be complete before it is read.
enum class Reading : std::uint8_t { Plain, Aggregated, Negated };

struct Use {
  Reading reading = Reading::Plain;
  Span span;
};

/// Which relation's rules read which.
struct Dependencies {
  Graph graph;
  std::map<std::pair<RelationId, RelationId>, Use> uses;  ///< The strictest for each edge.

  void add(RelationId reader, RelationId read, Use use) {
    const auto [entry, is_new] = uses.try_emplace({reader, read}, use);
    if (is_new) graph[reader].push_back(read);
    if (use.reading > entry->second.reading) entry->second = use;
  }

  void add(RelationId reader, const std::vector<Condition>& body, Reading of_positive_atoms) {
    for (const Condition& condition : body) {
      if (condition.form != Condition::Form::Atom) continue;
      add(reader, condition.atom.relation, {condition.negated ? Reading::Negated : of_positive_atoms, condition.span});
    }
  }
};

Dependencies find_dependencies(const Unit& unit) {
  Dependencies dependencies{.graph = Graph(unit.program.relations.size())};
  for (const syntax::Clause& clause : unit.clauses) {
    dependencies.add(clause.head.relation, clause.body, Reading::Plain);
    walk(clause, [&](const syntax::Expression& expression) {
      dependencies.add(clause.head.relation, expression.body, Reading::Aggregated);
    });
  }
  // A `debug_delta` sees the rounds of the relation that it watches only from within the same component.
  for (RelationId id = 0; id < unit.signatures.size(); ++id) {
    const Signature& signature = unit.signatures[id];
    if (!signature.delta_of) continue;
    dependencies.add(id, *signature.delta_of, {.span = signature.declaration});
    dependencies.add(*signature.delta_of, id, {.span = signature.declaration});
  }
  return dependencies;
}

void report_cycle(RelationId reader, RelationId read, const Dependencies& dependencies, Unit& unit) {
  constexpr std::array kVerbs = {"reads", "aggregates over", "negates"};
  const auto name = [&](RelationId id) { return unit.program.relations[id].name; };
  std::string cycle = name(reader);
  std::vector<std::string> notes;
  RelationId from = reader;
  for (const RelationId to : shortest_path(dependencies.graph, read, reader)) {
    const Use& use = dependencies.uses.at({from, to});
    cycle += fmt::format(" -> {}{}", use.reading == Reading::Negated ? "!" : "", name(to));
    notes.push_back(fmt::format("'{}' {} '{}' at {}", name(from), kVerbs.at(static_cast<std::size_t>(use.reading)),
                                name(to), unit.sources.where(use.span)));
    from = to;
  }
  const Use& first = dependencies.uses.at({reader, read});
  unit.reporter.error(
      first.span,
      fmt::format("'{}' depends on {}: {}", name(reader),
                  first.reading == Reading::Negated ? "its own negation" : "an aggregate of itself", cycle),
      std::move(notes));
}

void check_cycles(const Dependencies& dependencies, Unit& unit) {
  std::vector<bool> reported(unit.program.components.size());
  for (const auto& [edge, use] : dependencies.uses) {
    const auto [reader, read] = edge;
    const std::size_t component = unit.signatures[reader].component;
    if (use.reading == Reading::Plain || component != unit.signatures[read].component || reported[component]) continue;
    reported[component] = true;
    report_cycle(reader, read, dependencies, unit);
  }
}

/// Each new number would make a new row, so the recursion could not end.
void check_counters(const Unit& unit) {
  for (const syntax::Clause& clause : unit.clauses) {
    if (!unit.is_recursive(clause)) continue;
    walk(clause, [&](const syntax::Expression& expression) {
      if (expression.is_intrinsic("autoinc")) {
        unit.reporter.error(expression.span, "'autoinc' cannot stand in a recursive rule");
      }
    });
  }
}

}  // namespace

void stratify(Unit& unit) {
  const Dependencies dependencies = find_dependencies(unit);
  unit.program.components = strongly_connected_components(dependencies.graph);
  for (std::size_t i = 0; i < unit.program.components.size(); ++i) {
    for (const RelationId member : unit.program.components[i]) unit.signatures[member].component = i;
  }
  check_cycles(dependencies, unit);
  check_counters(unit);
  const std::vector<bool> observed = reachable(dependencies.graph, unit.outputs());
  for (RelationId id = 0; id < observed.size(); ++id) unit.program.relations[id].is_observed = observed[id];
}

}  // namespace warplog::frontend
