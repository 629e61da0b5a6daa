#pragma once

#include <map>
#include <span>
#include <vector>

#include "planner/schema.hpp"
#include "planner/stratum/feedback.hpp"
#include "planner/stratum/pipeline.hpp"
#include "planner/tuning.hpp"
#include "relational/index.hpp"

namespace warplog::planner {

struct DuplicateFilter {
  std::vector<Range> ranges;
  double keys = 0;  ///< At most this many are expected.
};

/// What workers interpret. Steps name relations and indexes by their places in these lists.
struct Tables {
  std::vector<RelationId> relations;
  std::vector<IndexKey> indexes;
  std::map<IndexKey, relational::Contest> contests;
  std::vector<relational::RuleEntry> rules;
  std::vector<relational::Step> steps;
  std::vector<relational::Slot> operands;
  std::vector<relational::Move> moves;
  std::vector<relational::Shape> shapes;
  u32 own_relations = 0;  ///< The stratum's, which come first.
  u32 last_tier = 0;
  u32 prompt_indexes = 0;   ///< See relational::Loop.
  bool has_copies = false;  ///< See relational::Loop.
  u32 levels = 0;
  u32 slots = 0;

  bool operator==(const Tables&) const = default;
};

struct Plan {
  std::vector<JoinOrder> orders;    ///< One for each variant, which may take several routes.
  std::vector<Pipeline> pipelines;  ///< One for each of `tables.rules`.
  std::vector<DuplicateFilter> filters;
  Tables tables;

  /// Whether the rows and requests that it adds could lead to another plan.
  [[nodiscard]] bool has_choices() const;
  /// Whether counting its bindings could.
  [[nodiscard]] bool has_long_joins() const;
  /// False if it only deletes, or does nothing.
  [[nodiscard]] bool has_derivations() const;
  /// The bindings that are expected to pass its stages.
  [[nodiscard]] double work() const;
  [[nodiscard]] bool orders_symbols() const;
  [[nodiscard]] bool chooses_symbols() const;
  [[nodiscard]] bool is_basic() const;
};

/// A rule that reads an empty relation of an earlier stratum is left out of either.
Plan plan_seeds(const Stratum& stratum, Statistics& statistics, const Tuning& tuning, const Plan* incumbent = nullptr,
                const Feedback& feedback = {});
Plan plan_loop(const Stratum& stratum, Statistics& statistics, const Tuning& tuning, const Plan* incumbent = nullptr,
               const Feedback& feedback = {});

/// One plan for the seeds of strata that do not read each other.
Plan combine(std::span<const Plan* const> plans, Statistics& statistics);

}  // namespace warplog::planner
