#include <fmt/format.h>

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "frontend/graph.hpp"
#include "frontend/passes/passes.hpp"

namespace warplog::frontend {
namespace {

using syntax::Condition;

/// Which relation's rules read which.
struct Dependencies {
  Graph graph;
  std::map<std::pair<RelationId, RelationId>, const Condition*> uses;  ///< One for each edge: a negation, if any.
};

Dependencies find_dependencies(const Unit& unit) {
  Dependencies dependencies{.graph = Graph(unit.program.relations.size())};
  for (const syntax::Clause& clause : unit.clauses) {
    for (const Condition& condition : clause.body) {
      if (condition.form != Condition::Form::Atom) continue;
      const auto [use, is_new] =
          dependencies.uses.try_emplace({clause.head.relation, condition.atom.relation}, &condition);
      if (is_new) dependencies.graph[clause.head.relation].push_back(condition.atom.relation);
      if (condition.negated && !use->second->negated) use->second = &condition;
    }
  }
  return dependencies;
}

void report_cycle(RelationId reader, RelationId negated, const Dependencies& dependencies, Unit& unit) {
  const auto name = [&](RelationId id) { return unit.program.relations[id].name; };
  std::string cycle = name(reader);
  std::vector<std::string> notes;
  RelationId from = reader;
  for (const RelationId to : shortest_path(dependencies.graph, negated, reader)) {
    const Condition& use = *dependencies.uses.at({from, to});
    cycle += fmt::format(" -> {}{}", use.negated ? "!" : "", name(to));
    notes.push_back(fmt::format("'{}' {} '{}' at {}", name(from), use.negated ? "negates" : "reads", name(to),
                                unit.sources.where(use.span)));
    from = to;
  }
  unit.reporter.error(dependencies.uses.at({reader, negated})->span,
                      fmt::format("'{}' depends on its own negation: {}", name(reader), cycle), std::move(notes));
}

}  // namespace

void stratify(Unit& unit) {
  const Dependencies dependencies = find_dependencies(unit);
  unit.program.components = strongly_connected_components(dependencies.graph);

  std::vector<std::size_t> component_of(dependencies.graph.size());
  for (std::size_t i = 0; i < unit.program.components.size(); ++i) {
    for (const RelationId member : unit.program.components[i]) component_of[member] = i;
  }

  std::vector<bool> reported(unit.program.components.size());
  for (const auto& [edge, use] : dependencies.uses) {
    const auto [reader, read] = edge;
    const std::size_t component = component_of[reader];
    if (!use->negated || component != component_of[read] || reported[component]) continue;
    reported[component] = true;
    report_cycle(reader, read, dependencies, unit);
  }
}

}  // namespace warplog::frontend
