// Which relations a lowered rule reads, and by which of its terms. A rule can run on a part of a relation if it reads
// only the rows that have one term's value in one column.
#pragma once

#include <map>
#include <vector>

#include "planner/schema.hpp"

namespace warplog::planner {

/// A column for each of some relations.
using KeyColumns = std::map<RelationId, u32>;

struct Read {
  Atom atom;  ///< In the rule's own terms. What only an aggregate's body binds is a wildcard.
  bool is_joined = false;
};

/// The rule's atoms in their order, then its negations, then what its aggregates read.
std::vector<Read> reads_of(const Rule& rule, const Schema& schema);

/// The rules that derive an aggregate's bindings or fold them. Null for any other request.
const Stratum* body_of(const Request& request, const Schema& schema);
/// The atom by which one of those rules reads the requests. Its first terms stand for their arguments.
const Atom& requests_atom(const Rule& inner, const Request& request, const Schema& schema);

}  // namespace warplog::planner
