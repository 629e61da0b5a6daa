#include <optional>
#include <utility>

#include "frontend/passes/passes.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {

void resolve_atoms(Unit& unit) {
  for (syntax::Clause& clause : std::exchange(unit.clauses, {})) {
    bool all_found = true;
    walk(clause, [&](syntax::Atom& atom) {
      if (const std::optional<RelationId> relation = unit.find_relation(atom.name, atom.arguments.size())) {
        atom.relation = *relation;
      } else {
        all_found = false;
      }
    });
    if (all_found) unit.clauses.push_back(std::move(clause));
  }
}

}  // namespace warplog::frontend
