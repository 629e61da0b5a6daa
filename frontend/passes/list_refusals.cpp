#include <fmt/format.h>

#include <set>
#include <string>
#include <utility>

#include "frontend/passes/passes.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {

void list_refusals(Unit& unit) {
  std::set<std::string> listed;  // To name every use would bury the list of what is missing.
  const auto refuse = [&](std::string_view construct, const syntax::Name& name) {
    std::string message = fmt::format("not supported yet: the {} '{}'", construct, name.text);
    if (unit.is_query) {
      unit.reporter.error(name.span, std::move(message));
    } else if (listed.insert(message).second) {
      unit.program.refusals.push_back({std::move(message), unit.sources.position(name.span)});
    }
  };

  for (const syntax::RelationDeclaration& relation : unit.tree.scope.relations) {
    for (const syntax::Attribute& column : relation.columns) {
      if (column.is_lattice) refuse("lattice", column.type);
    }
  }
  for (const syntax::Clause& clause : unit.clauses) {
    walk(clause, [&](const syntax::Expression& expression) {
      using Form = syntax::Expression::Form;
      if (expression.form == Form::UserAggregate) refuse("user-defined aggregate", expression.name);
      if (expression.form == Form::UserFunctor && unit.functors.at(expression.name.text).is_stateful) {
        refuse("stateful functor", expression.name);
      }
    });
  }
}

}  // namespace warplog::frontend
