#include "planner/stratum.hpp"

#include <algorithm>

namespace warplog::planner {

bool Stratum::derives(RelationId relation) const { return std::ranges::binary_search(relations, relation); }

bool Stratum::is_unfinished(RelationId relation) const { return std::ranges::count(unfinished, relation) > 0; }

bool Stratum::deletes_from(RelationId relation) const {
  return is_unfinished(relation) ||
         std::ranges::any_of(deletion_rules, [&](const Rule& rule) { return rule.body.atoms[0].relation == relation; });
}

bool Stratum::can_fire(const Rule& rule, Statistics& statistics) const {
  return std::ranges::all_of(rule.body.atoms, [&](const Atom& atom) {
    return sees_grow(atom.relation) || statistics.rows(atom.relation) > 0;
  });
}

}  // namespace warplog::planner
