// Chooses the room and the ranges of a stratum's relations. Both are guesses, which receipts correct.
#pragma once

#include "planner/stratum/plan.hpp"
#include "runtime/evaluation/storage/catalog.hpp"

namespace warplog::runtime {

/// Creates the stratum's relations, or widens those that the catalog has reopened, for what its seeds may derive.
void prepare_relations(const planner::Stratum& stratum, const planner::Plan& seeds, Catalog& catalog);

/// Makes room in the memos and tables of records for what the plan is expected to add at once.
void expect_interned_rows(const planner::Plan& plan, Catalog& catalog);

/// Widens the stratum's relations if one has met a value that it could not store, and returns whether one had.
bool widen_ranges(const planner::Stratum& stratum, Catalog& catalog);

}  // namespace warplog::runtime
