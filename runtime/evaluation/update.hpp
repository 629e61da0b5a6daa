#pragma once

#include <map>
#include <memory>
#include <vector>

#include "runtime/evaluation/context.hpp"

namespace warplog::runtime {

/// What has happened since the last run, beyond what the catalog shows: the given facts after each list's last mark are
/// new, and a relation whose rules cannot be carried on from is not settled.
struct Edits {
  std::map<RelationId, std::unique_ptr<Relation>> withdrawn;  ///< A list for each of some of the program's relations.
  std::vector<frontend::Position> new_rules;
};

/// How many of a relation's given facts the last run had.
u64 settled_facts(RunContext& context, RelationId relation);

/// Brings each stratum up to date: it is passed over, carried on from its rows, or computed afresh. If the run does not
/// converge, the context's evaluation says why, and the catalog must be cleared.
void update_strata(RunContext& context, Edits edits);

/// Lists the rows of a relation that is kept in another form, unless that has been done, and returns where they are.
RelationId list_view(RunContext& context, RelationId relation);

}  // namespace warplog::runtime
