#include "frontend/rewrite/marks.hpp"

#include <algorithm>
#include <sstream>
#include <string>

#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

void mark(const std::string& name, const Unit& unit, Marks& marks) {
  if (const auto found = unit.relation_ids.find(name); found != unit.relation_ids.end()) marks[found->second] = true;
}

}  // namespace

Marks with_qualifier(const Unit& unit, std::string_view qualifier) {
  Marks marks(unit.signatures.size());
  for (const syntax::RelationDeclaration& relation : unit.tree.scope.relations) {
    if (std::ranges::count(relation.qualifiers, qualifier, &syntax::Name::text) > 0) {
      mark(relation.name.text, unit, marks);
    }
  }
  return marks;
}

Marks listed_in_pragma(const Unit& unit, std::string_view key) {
  Marks marks(unit.signatures.size());
  for (const syntax::Pragma& pragma : unit.tree.scope.pragmas) {
    if (pragma.key != key) continue;
    std::istringstream list(pragma.value);
    for (std::string name; std::getline(list >> std::ws, name, ',');) {
      if (name == "*") marks.assign(marks.size(), true);
      mark(name, unit, marks);
    }
  }
  return marks;
}

Marks to_inline(const Unit& unit) {
  Marks marks = with_qualifier(unit, "inline");
  for (const Marks& excluded :
       {with_qualifier(unit, "no_inline"), with_qualifier(unit, "no_magic"), listed_in_pragma(unit, "inline-exclude"),
        listed_in_pragma(unit, "magic-transform-exclude")}) {
    for (RelationId id = 0; id < marks.size(); ++id) marks[id] = marks[id] && !excluded[id];
  }
  for (RelationId id = 0; id < marks.size(); ++id) {
    const Relation& relation = unit.program.relations[id];
    if (relation.is_equivalence || !relation.choice_domains.empty() || !relation.lattice_joins.empty() ||
        unit.signatures[id].delta_of)
      marks[id] = false;
  }
  for (const syntax::Clause& clause : unit.clauses) {
    if (clause.subsumes) marks[clause.head.relation] = false;
  }
  return marks;
}

Graph dependencies_among(const Unit& unit, const Marks& marks) {
  Graph graph(marks.size());
  for (const syntax::Clause& clause : unit.clauses) {
    if (!marks[clause.head.relation]) continue;
    walk(clause, [&](const syntax::Atom& atom) {
      if (&atom != &clause.head && marks[atom.relation]) graph[clause.head.relation].push_back(atom.relation);
    });
  }
  return graph;
}

}  // namespace warplog::frontend
