#pragma once

#include <optional>
#include <vector>

#include "planner/stratum/join_order.hpp"
#include "relational/code.hpp"

namespace warplog::planner {

struct Output {
  u32 column = 0;  ///< Or kRowNumber.
  VariableId variable = 0;
};

/// A step over variables and relations, before either has its place in a launch.
struct Stage {
  relational::Step step;  ///< Its kind and its options.
  RelationId relation = relational::kNoRelation;
  ColumnSet key = 0;
  std::optional<IndexKey> index;
  std::vector<Term> inputs;
  std::vector<Output> outputs;
  double rows = 0;                   ///< The bindings expected to leave it.
  std::optional<u32> atom;           ///< Of the rule, if it joins one.
  bool needs_every_binding = false;  ///< What it asks for must not depend on which match comes first.
};

/// Atoms that bind the same variables. A route takes only the bindings for which `chosen` has the shortest run of them.
struct Fork {
  u32 chosen = 0;
  std::vector<u32> atoms;
};

struct Route {
  JoinOrder order;
  std::vector<Fork> forks;
};

/// One variant of a rule as a straight line of stages. A stage with one input and the kind Constant copies that input.
struct Pipeline {
  Variant variant;
  Route route;
  std::vector<Stage> stages;
  std::size_t variable_count = 0;  ///< The rule's own, then temporaries.
  bool is_chain = false;
  bool has_product = false;  ///< The pipeline before it is a product, which takes its delta where that is dense.
  /// Whether other statistics could change even a short one: by a filter, a search, a first match or a late delta.
  bool has_options = false;

  [[nodiscard]] bool derives() const { return variant.phase == relational::Phase::Derive && !variant.rule->folds; }
  [[nodiscard]] bool has_late_delta() const { return variant.has_late_delta(route.order); }
  /// For each variable, the number of the last stage that reads it.
  [[nodiscard]] std::vector<std::size_t> last_uses() const;
};

Pipeline build_pipeline(const Variant& variant, Route route, const Stratum& stratum, Statistics& statistics,
                        const Tuning& tuning);

}  // namespace warplog::planner
