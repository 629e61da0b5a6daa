#include "frontend/passes/passes.hpp"

#include "frontend/rewrite/rewrite.hpp"

namespace warplog::frontend {

void declare_all(Unit& unit) {
  declare_types(unit);
  declare_fields(unit);
  declare_functors(unit);
  declare_relations(unit);
}

void run_passes(Unit& unit) {
  declare_all(unit);
  resolve_directives(unit);
  load_facts(unit);
  expand_rules(unit);
  resolve_atoms(unit);
  check_usage(unit);
  check_subsumptions(unit);
  lower_lattices(unit);
  scope_aggregates(unit);
  // Types are checked as they are written: an inlined rule no longer passes through its relation's columns.
  infer_types(unit);
  check_iterations(unit);
  drop_repeated_atoms(unit);
  inline_relations(unit);
  unify_records(unit);
  check_safety(unit);
  name_wildcards(unit);
  stratify(unit);
  if (unit.reporter.has_errors()) return;

  number_symbols(unit);
  flatten_clauses(unit);
}

}  // namespace warplog::frontend
