// The passes, in the order in which passes.cpp runs them. Each has the file of its name.
#pragma once

#include "frontend/passes/unit.hpp"

namespace warplog::frontend {

/// Every pass, in order. A pass drops what it cannot make sense of, so that the next can still check the rest.
void run_passes(Unit& unit);

/// The next four passes.
void declare_all(Unit& unit);

/// Fills `types` and `type_ids`.
void declare_types(Unit& unit);

/// Gives records their fields, and fills `constructors` and the program's types.
void declare_fields(Unit& unit);

/// Fills `functors` and the program's, and checks the lattices.
void declare_functors(Unit& unit);

/// Fills `signatures`, `relation_ids` and the program's relations.
void declare_relations(Unit& unit);

/// Turns qualifiers such as `output` into directives, and fills the program's directives and size limits.
void resolve_directives(Unit& unit);

/// Moves the tree's symbols and constant facts into the program.
void load_facts(Unit& unit);

/// Fills `clauses`, with one for each head of a rule and each alternative of its body.
void expand_rules(Unit& unit);

/// Gives each atom its relation, and drops the clauses that misname a relation, a branch, a functor or a type.
void resolve_atoms(Unit& unit);

/// Checks that each subsumption compares the rows of one relation, which can lose them.
void check_subsumptions(Unit& unit);

/// Turns matching on the columns of lattices into calls of their `Glb`.
void lower_lattices(Unit& unit);

/// Renames the variables that are an aggregate's own, and binds witnesses outside it. From here on, an aggregate shares
/// just those variables whose names also stand in a scope around it.
void scope_aggregates(Unit& unit);

/// Checks types, and gives each expression its kind. Later passes only copy expressions.
void infer_types(Unit& unit);

/// What an argument of an atom can be.
struct Finding {
  const syntax::Atom* atom = nullptr;
  std::size_t column = 0;
  TypeSet types;
  bool is_declared = false;  ///< Whether the value has that type, or could only be given any in the set.
};

/// What `infer_types` learns of a clause's atoms before it settles anything, or until it finds an error. If it
/// `prefers_floats`, it has settled that the argument of `mean`, `sqrt` and their like is a float where it can be.
[[nodiscard]] std::vector<Finding> probe_types(const Unit& unit, syntax::Clause& clause, bool prefers_floats);

/// Refuses what has no meaning in a component that iterates. Inlining would change its rounds, so this comes first.
void check_iterations(const Unit& unit);

/// Takes apart the equalities between records, where neither side could be built first.
void unify_records(Unit& unit);

/// Checks that every variable is bound, and that `_` stands only where it can.
void check_safety(Unit& unit);

/// In aggregates. It comes before inlining, which may make different atoms alike.
void drop_repeated_atoms(Unit& unit);

/// Turns the wildcards that an aggregate or `autoinc` counts into variables, and warns of those that an aggregate
/// does not count.
void name_wildcards(Unit& unit);

/// Fills the program's components, marks those that iterate, and checks that no other negates or aggregates itself.
void stratify(Unit& unit);

/// Gives a draft's symbols the numbers of its `Constants`. It comes late, so that a rejected text adds none.
void number_symbols(Unit& unit);

/// Fills the program's rules and records, and adds to its facts.
void flatten_clauses(Unit& unit);

}  // namespace warplog::frontend
