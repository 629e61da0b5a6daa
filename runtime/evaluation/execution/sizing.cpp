#include "runtime/evaluation/execution/sizing.hpp"

#include <algorithm>
#include <map>

#include "planner/stratum/distinct_rows.hpp"
#include "planner/stratum/ranges.hpp"

namespace warplog::runtime {
namespace {

/// How far a recursive relation is expected to outgrow what it starts from.
constexpr double kExpectedGrowth = 16;
constexpr double kMostGrowthOnTrust = 4 << 20;
constexpr double kFewRows = 4096;

/// An estimate can be far too high, so it counts only as far as the rule's relations have rows.
double trusted_rows(const planner::Pipeline& pipeline, const planner::Stage& stage, Catalog& catalog) {
  double seen = kFewRows;
  for (const frontend::Atom& atom : pipeline.variant.rule->body.atoms)
    seen = std::max(seen, static_cast<double>(catalog.rows(atom.relation)));
  return std::min(stage.rows, seen);
}

void create_relations(const planner::Stratum& stratum, const planner::Plan& seeds, Catalog& catalog) {
  std::map<RelationId, double> expected;
  double all_seeds = 0;
  for (const planner::Pipeline& pipeline : seeds.pipelines) {
    if (!pipeline.derives()) continue;
    const double rows = trusted_rows(pipeline, pipeline.stages.back(), catalog);
    expected[pipeline.variant.rule->head.relation] += rows;
    all_seeds += rows;
  }
  const bool is_recursive = !stratum.loop_rules.empty();
  const double growth = is_recursive ? std::clamp(kExpectedGrowth * all_seeds, 4 * kFewRows, kMostGrowthOnTrust) /
                                           static_cast<double>(stratum.relations.size())
                                     : 0;

  planner::RangesOfRelations nothing_yet;
  for (const RelationId id : stratum.relations) nothing_yet[id].resize(catalog.schema()[id].columns.size());
  const planner::Tuning& tuning = catalog.storage().tuning;
  for (auto& [id, ranges] : planner::infer_ranges(stratum, std::move(nothing_yet), catalog)) {
    const u64 rows = tuning.trusts_estimates()
                         ? std::min(static_cast<u64>(expected[id] + growth), stratum.enough.value_or(~u64{0}))
                         : 0;
    Derivations derivations = stratum.deletes_from(id) ? Derivations::MayBeDeleted : Derivations::MayRepeat;
    if (tuning.skips_sets && planner::derives_distinct_rows(stratum, catalog.schema(), catalog))
      derivations = Derivations::Distinct;
    if (catalog.is_updatable() && !stratum.declared.empty())
      std::ranges::transform(ranges, ranges.begin(), planner::with_headroom);
    catalog.create(id, std::move(ranges), std::max(rows, tuning.initial_rows), derivations, is_recursive);
    if (const auto known = stratum.expected_rows.find(id); known != stratum.expected_rows.end() && known->second > rows)
      catalog.derived(id).expect_rows(known->second);
  }
}

}  // namespace

void prepare_relations(const planner::Stratum& stratum, const planner::Plan& seeds, Catalog& catalog) {
  if (!catalog.is_growing(stratum.relations.front())) return create_relations(stratum, seeds, catalog);
  planner::RangesOfRelations present;
  for (const RelationId id : stratum.relations) {
    if (!catalog.relation(id).set().is_built()) catalog.derived(id).prepare_to_grow();
    present[id] = catalog.peek(id).ranges();
  }
  for (auto& [id, ranges] : planner::infer_ranges(stratum, std::move(present), catalog)) {
    if (ranges == catalog.peek(id).ranges()) continue;
    if (catalog.is_updatable()) std::ranges::transform(ranges, ranges.begin(), planner::with_headroom);
    catalog.lay_out(id, std::move(ranges));
  }
}

void expect_interned_rows(const planner::Plan& plan, Catalog& catalog) {
  // Most bindings share their arguments with others.
  constexpr double kShareOfNewRows = 0.25;
  if (!catalog.storage().tuning.trusts_estimates()) return;
  std::map<RelationId, double> expected;
  for (const planner::Pipeline& pipeline : plan.pipelines)
    for (const planner::Stage& stage : pipeline.stages)
      if (stage.step.kind == relational::StepKind::Pack || stage.step.kind == relational::StepKind::Ask)
        expected[stage.relation] =
            std::max(expected[stage.relation], kShareOfNewRows * trusted_rows(pipeline, stage, catalog));
  for (const auto& [id, rows] : expected) catalog.intern_table(id).expect(static_cast<u64>(rows));
}

bool widen_ranges(const planner::Stratum& stratum, Catalog& catalog) {
  if (std::ranges::none_of(stratum.relations, [&](RelationId id) { return catalog.derived(id).lost_values(); }))
    return false;
  planner::RangesOfRelations wanted;
  for (const RelationId id : stratum.relations) wanted[id] = catalog.derived(id).wanted_ranges();
  for (auto& [id, ranges] : planner::infer_ranges(stratum, std::move(wanted), catalog))
    if (ranges != catalog.peek(id).ranges()) catalog.lay_out(id, std::move(ranges));
  return true;
}

}  // namespace warplog::runtime
