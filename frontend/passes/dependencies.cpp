#include "frontend/passes/dependencies.hpp"

#include <algorithm>

#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

using syntax::Condition;

void add(Dependencies& dependencies, RelationId reader, RelationId read, Use use) {
  const auto [entry, is_new] = dependencies.uses.try_emplace({reader, read}, use);
  if (is_new) dependencies.graph[reader].push_back(read);
  if (use.reading > entry->second.reading) entry->second = use;
}

void add(Dependencies& dependencies, RelationId reader, const std::vector<Condition>& body, Reading of_positive_atoms) {
  for (const Condition& condition : body) {
    if (condition.form != Condition::Form::Atom) continue;
    add(dependencies, reader, condition.atom.relation,
        {condition.negated ? Reading::Negated : of_positive_atoms, condition.span});
  }
}

bool is_stratified(const std::vector<RelationId>& component, const Dependencies& dependencies) {
  for (const RelationId reader : component) {
    for (const RelationId read : dependencies.graph[reader]) {
      if (dependencies.uses.at({reader, read}).reading != Reading::Plain && std::ranges::binary_search(component, read))
        return false;
    }
  }
  return true;
}

}  // namespace

Dependencies find_dependencies(const Unit& unit) {
  Dependencies dependencies{.graph = Graph(unit.program.relations.size())};
  for (const syntax::Clause& clause : unit.clauses) {
    add(dependencies, clause.head.relation, clause.body, Reading::Plain);
    walk(clause, [&](const syntax::Expression& expression) {
      add(dependencies, clause.head.relation, expression.body, Reading::Aggregated);
    });
  }
  // A `debug_delta` sees the rounds of the relation that it watches only from within the same component.
  for (RelationId id = 0; id < unit.signatures.size(); ++id) {
    const Signature& signature = unit.signatures[id];
    if (!signature.delta_of) continue;
    add(dependencies, id, *signature.delta_of, {.span = signature.declaration});
    add(dependencies, *signature.delta_of, id, {.span = signature.declaration});
  }
  return dependencies;
}

std::vector<Iteration> find_iterations(const Unit& unit, const Dependencies& dependencies) {
  std::map<RelationId, Span> named;
  for (const syntax::Directive& directive : unit.tree.scope.directives) {
    if (directive.form != syntax::Directive::Form::Iterate) continue;
    const auto found = unit.relation_ids.find(directive.relation.text);
    if (found != unit.relation_ids.end()) named.try_emplace(found->second, directive.relation.span);
  }
  std::vector<Iteration> iterations;
  if (named.empty()) return iterations;
  for (const std::vector<RelationId>& component : strongly_connected_components(dependencies.graph)) {
    const auto member = std::ranges::find_if(component, [&](RelationId id) { return named.contains(id); });
    if (member != component.end() && !is_stratified(component, dependencies))
      iterations.push_back({component, named.at(*member)});
  }
  return iterations;
}

}  // namespace warplog::frontend
