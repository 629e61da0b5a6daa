// Which relation's rules read which, and how.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "frontend/graph.hpp"
#include "frontend/passes/unit.hpp"

namespace warplog::frontend {

/// A relation that is negated or aggregated must be complete before it is read, unless its component iterates.
enum class Reading : std::uint8_t { Plain, Aggregated, Negated };

struct Use {
  Reading reading = Reading::Plain;
  Span span;
};

struct Dependencies {
  Graph graph;
  std::map<std::pair<RelationId, RelationId>, Use> uses;  ///< The strictest for each edge.
};

[[nodiscard]] Dependencies find_dependencies(const Unit& unit);

/// A component that negates or aggregates over itself, and has a relation that `.iterate` names.
struct Iteration {
  std::vector<RelationId> relations;  ///< Sorted.
  Span directive;
};

[[nodiscard]] std::vector<Iteration> find_iterations(const Unit& unit, const Dependencies& dependencies);

}  // namespace warplog::frontend
