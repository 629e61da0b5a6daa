// The passes, in the order in which passes.cpp runs them. Each has the file of its name.
#pragma once

#include "frontend/passes/unit.hpp"

namespace warplog::frontend {

/// Every pass, in order. A pass drops what it cannot make sense of, so that the next can still check the rest.
void run_passes(Unit& unit);

/// Refuses, by name, what parses but cannot be run. The later passes never meet it.
void refuse_unsupported(Unit& unit);

/// Fills `types` and `type_ids`.
void declare_types(Unit& unit);

/// Fills `signatures`, `relation_ids` and the program's relations.
void declare_relations(Unit& unit);

/// Fills the program's directives.
void resolve_directives(Unit& unit);

/// Moves the tree's symbols and constant facts into the program.
void load_facts(Unit& unit);

/// Fills `clauses`, with one for each head of a rule and each alternative of its body.
void expand_rules(Unit& unit);

/// Gives each atom its relation, and drops the clauses where that fails.
void resolve_atoms(Unit& unit);

/// Checks that every variable is bound, and that `_` stands only where it can.
void check_safety(Unit& unit);

/// Fills the program's components, and checks that none holds a negation of itself.
void stratify(Unit& unit);

/// Gives each expression its kind, and drops the clauses where that fails.
void infer_types(Unit& unit);

/// The part of `refuse_unsupported` that needs types, and stands in its file.
void refuse_symbol_operations(Unit& unit);

/// Fills the program's rules.
void flatten_clauses(Unit& unit);

}  // namespace warplog::frontend
