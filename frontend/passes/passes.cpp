#include "frontend/passes/passes.hpp"

namespace warplog::frontend {

void run_passes(Unit& unit) {
  refuse_unsupported(unit);
  if (unit.reporter.has_errors()) return;

  declare_types(unit);
  declare_relations(unit);
  resolve_directives(unit);
  load_facts(unit);
  expand_rules(unit);
  resolve_atoms(unit);
  check_safety(unit);
  stratify(unit);
  infer_types(unit);
  refuse_symbol_operations(unit);
  if (unit.reporter.has_errors()) return;

  flatten_clauses(unit);
}

}  // namespace warplog::frontend
