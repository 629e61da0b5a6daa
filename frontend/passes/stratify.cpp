#include <fmt/format.h>

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "frontend/passes/dependencies.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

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
  notes.push_back(fmt::format("to repeat these rules until nothing changes, write '.iterate {}'", name(reader)));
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
    if (unit.program.relations[reader].iterates) continue;
    reported[component] = true;
    report_cycle(reader, read, dependencies, unit);
  }
}

/// Each new number would make a new row, so the recursion could not end.
void check_counters(const Unit& unit) {
  for (const syntax::Clause& clause : unit.clauses) {
    if (!unit.is_recursive(clause) || unit.program.relations[clause.head.relation].iterates) continue;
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
  for (const Iteration& iteration : find_iterations(unit, dependencies))
    for (const RelationId member : iteration.relations) unit.program.relations[member].iterates = true;
  check_cycles(dependencies, unit);
  check_counters(unit);
  const std::vector<bool> observed = reachable(dependencies.graph, unit.outputs());
  for (RelationId id = 0; id < observed.size(); ++id) unit.program.relations[id].is_observed = observed[id];
}

}  // namespace warplog::frontend
