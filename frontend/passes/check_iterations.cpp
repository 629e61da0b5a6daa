// Each round of a component that iterates is a function of the last round's rows alone. Whatever keeps rows between
// rounds, counts the rounds or depends on the order of derivations would break that.
#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "frontend/passes/dependencies.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/rewrite/marks.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

void check_iteration(const Iteration& iteration, const Marks& is_inline, const Unit& unit) {
  const auto refuse = [&](Span span, RelationId id, std::string_view what) {
    unit.reporter.error(span, fmt::format("'{}' iterates, so it cannot {}", unit.program.relations[id].name, what),
                        {"the '.iterate' of its recursion is at " + unit.sources.where(iteration.directive)});
  };
  for (const RelationId id : iteration.relations) {
    const Relation& relation = unit.program.relations[id];
    const Signature& signature = unit.signatures[id];
    // A row is stored with its round.
    if (relation.columns.size() == kMaxArity)
      refuse(signature.declaration, id, fmt::format("have more than {} columns", kMaxArity - 1));
    if (relation.is_equivalence) refuse(signature.declaration, id, "be an 'eqrel'");
    if (!relation.choice_domains.empty()) refuse(signature.declaration, id, "have a 'choice-domain'");
    if (!signature.lattices.empty()) refuse(signature.declaration, id, "have a column of a lattice");
    if (relation.size_limit) refuse(signature.declaration, id, "have a '.limitsize'");
    if (is_inline[id]) refuse(signature.declaration, id, "be 'inline'");
    if (signature.delta_of) refuse(signature.declaration, *signature.delta_of, "have a 'debug_delta'");
  }
  for (const syntax::Clause& clause : unit.clauses) {
    const RelationId head = clause.head.relation;
    if (!std::ranges::binary_search(iteration.relations, head)) continue;
    if (clause.subsumes) refuse(clause.span, head, "have a '<=' rule");
    walk(clause, [&](const syntax::Expression& part) {
      if (part.is_intrinsic("autoinc") || part.is_intrinsic("recursive_iteration_cnt"))
        refuse(part.span, head, fmt::format("have '{}' in a rule", part.name.text));
    });
  }
}

}  // namespace

void check_iterations(const Unit& unit) {
  const auto& directives = unit.tree.scope.directives;
  if (std::ranges::count(directives, syntax::Directive::Form::Iterate, &syntax::Directive::form) == 0) return;
  const Marks is_inline = to_inline(unit);
  for (const Iteration& iteration : find_iterations(unit, find_dependencies(unit)))
    check_iteration(iteration, is_inline, unit);
}

}  // namespace warplog::frontend
