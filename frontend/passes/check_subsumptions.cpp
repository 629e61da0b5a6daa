#include <fmt/format.h>

#include <set>
#include <string>
#include <string_view>

#include "frontend/passes/passes.hpp"

namespace warplog::frontend {
namespace {

void check_declaration(const syntax::RelationDeclaration& declaration, Reporter& reporter) {
  const syntax::Name& name = declaration.name;
  if (declaration.columns.empty() && !declaration.delta_of) {
    reporter.error(name.span, fmt::format("'{}' has no columns, and cannot have a subsumption", name.text));
  }
  for (const auto& [qualifier, span] : declaration.qualifiers) {
    if (qualifier != "btree" && qualifier != "brie" && qualifier != "eqrel") continue;
    reporter.error(name.span, fmt::format("'{}' has a subsumption, and cannot be '{}'", name.text, qualifier),
                   {"leave the qualifier out, or write 'btree_delete'"});
  }
}

}  // namespace

void check_subsumptions(Unit& unit) {
  std::set<std::string_view> subsumed;
  for (const syntax::Clause& clause : unit.clauses) {
    if (!clause.subsumes) continue;
    const syntax::Atom& dominated = clause.body[0].atom;
    const syntax::Atom& dominant = clause.body[1].atom;
    subsumed.insert(dominated.name.text);
    if (dominated.relation == dominant.relation) continue;
    unit.reporter.error(dominated.span, fmt::format("a row of '{}' cannot be subsumed by a row of '{}'",
                                                    dominated.name.text, dominant.name.text));
  }
  for (const syntax::RelationDeclaration& declaration : unit.tree.scope.relations) {
    if (subsumed.contains(declaration.name.text)) check_declaration(declaration, unit.reporter);
  }
}

}  // namespace warplog::frontend
