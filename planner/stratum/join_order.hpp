#pragma once

#include <optional>
#include <set>
#include <vector>

#include "planner/schema.hpp"
#include "planner/stratum/estimate.hpp"
#include "planner/stratum/statistics.hpp"

namespace warplog::planner {

/// The numbers of a rule's atoms. The first is scanned, and the others are looked up.
using JoinOrder = std::vector<u32>;

/// A rule, or one of its semi-naive variants: the one that reads the delta of atom number `delta`.
struct Variant {
  const Stratum* stratum = nullptr;
  const Rule* rule = nullptr;
  std::optional<u32> delta;
  relational::Phase phase = relational::Phase::Derive;
  u32 tier = 0;
  u64 rounds = 0;  ///< That its loop has run so far.
  std::vector<Correction> corrections;

  /// Whether it starts from a delta or from requests, whose number nothing bounds.
  [[nodiscard]] bool is_pinned() const { return delta || rule->starts_at_first_atom; }
  /// Whether it may look its delta up, and so join the atoms before that anew in each round.
  [[nodiscard]] bool allows_late_delta() const;
  [[nodiscard]] bool has_late_delta(const JoinOrder& order) const { return delta && order.front() != delta; }
};

/// The index for looking up these columns of the atom. None if the relation's own set serves.
std::optional<IndexKey> index_for(const Atom& atom, ColumnSet known, bool binds, const Stratum& stratum);

/// A lookup can do without an index if it tries every value of the one column that it lacks, and probes the set.
struct Sweep {
  u32 column = 0;
  Range values;
};

/// The sweep that serves the atom next, if that costs less than building its index.
std::optional<Sweep> choose_sweep(const Atom& atom, const Rule& rule, const Estimate& estimate, const Stratum& stratum,
                                  Statistics& statistics, const Tuning& tuning);

/// Whether the lookup had better go to an ordered index than read whole runs.
bool prefers_search(const Atom& atom, const Estimate::Lookup& lookup, const Variant& variant, Statistics& statistics,
                    const Tuning& tuning);

/// Indexes in `planned` cost nothing more. An `incumbent` order stays unless another is clearly better, and saves
/// more than the work at stake.
JoinOrder choose_order(const Variant& variant, const Stratum& stratum, Statistics& statistics, const Tuning& tuning,
                       const std::set<IndexKey>& planned, const JoinOrder* incumbent, double work_at_stake);

}  // namespace warplog::planner
