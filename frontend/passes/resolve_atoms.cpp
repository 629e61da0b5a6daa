#include <optional>
#include <utility>

#include "frontend/passes/passes.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

using syntax::Expression;

bool resolve(syntax::Clause& clause, const Unit& unit) {
  bool all_found = true;
  walk(clause, [&](syntax::Atom& atom) {
    if (clause.subsumes && &atom == &clause.head) return;
    const std::optional<RelationId> relation = unit.find_relation(atom.name, atom.arguments.size());
    atom.relation = relation.value_or(0);
    all_found &= relation.has_value();
  });
  if (clause.subsumes) clause.head.relation = clause.body.front().atom.relation;
  walk(clause, [&](const Expression& expression) { all_found &= unit.check_name(expression); });
  return all_found;
}

}  // namespace

void resolve_atoms(Unit& unit) {
  for (syntax::Clause& clause : std::exchange(unit.clauses, {})) {
    if (resolve(clause, unit)) unit.clauses.push_back(std::move(clause));
  }
}

}  // namespace warplog::frontend
