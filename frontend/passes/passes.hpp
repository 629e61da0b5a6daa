// The passes, in the order in which passes.cpp runs them. Each has the file of its name.
#pragma once

#include "frontend/passes/unit.hpp"

namespace warplog::frontend {

/// Every pass, in order. A pass drops what it cannot make sense of, so that the next can still check the rest.
void run_passes(Unit& unit);

/// Fills `types` and `type_ids`.
void declare_types(Unit& unit);

/// Gives records their fields, and fills `constructors` and the program's types.
void declare_fields(Unit& unit);

/// Fills `functors` and the program's, and checks the lattices.
void declare_functors(Unit& unit);

/// Fills `signatures`, `relation_ids` and the program's relations.
void declare_relations(Unit& unit);

/// Fills the program's directives and size limits.
void resolve_directives(Unit& unit);

/// Moves the tree's symbols and constant facts into the program.
void load_facts(Unit& unit);

/// Fills `clauses`, with one for each head of a rule and each alternative of its body.
void expand_rules(Unit& unit);

/// Gives each atom its relation, and drops the clauses that misname a relation, a branch, a functor or a type.
void resolve_atoms(Unit& unit);

/// Checks that each subsumption compares the rows of one relation, which can lose them.
void check_subsumptions(Unit& unit);

/// Renames the variables that are an aggregate's own, and binds witnesses outside it. From here on, an aggregate shares
/// just those variables whose names also stand in a scope around it.
void scope_aggregates(Unit& unit);

/// Checks types, and gives each expression its kind. Later passes only copy expressions.
void infer_types(Unit& unit);

/// Takes apart the equalities between records, where neither side could be built first.
void unify_records(Unit& unit);

/// Checks that every variable is bound, and that `_` stands only where it can.
void check_safety(Unit& unit);

/// Turns the wildcards that an aggregate counts into variables, and warns of those that it does not count.
void name_wildcards(Unit& unit);

/// Fills the program's components, and checks that none negates or aggregates itself.
void stratify(Unit& unit);

/// Fills the program's refusals.
void list_refusals(Unit& unit);

/// Fills the program's rules and records, and adds to its facts.
void flatten_clauses(Unit& unit);

}  // namespace warplog::frontend
