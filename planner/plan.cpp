#include "planner/plan.hpp"

#include <algorithm>
#include <set>

#include "planner/early_projection.hpp"
#include "planner/encoder.hpp"
#include "planner/shortest_run.hpp"
#include "planner/sieves.hpp"

namespace warplog::planner {
namespace {

using relational::Phase;
using relational::Step;

void add_delta_variants(const Rule& rule, u32 first_atom, Phase phase, const Stratum& stratum,
                        std::vector<Variant>& variants) {
  for (u32 atom = first_atom; atom < rule.body.atoms.size(); ++atom)
    if (stratum.derives(rule.body.atoms[atom].relation)) variants.push_back({&rule, atom, phase});
}

void add_judges(const Stratum& stratum, std::vector<Variant>& variants) {
  for (const Rule& rule : stratum.judging_rules) {
    variants.push_back({&rule, 0, rule.choice ? Phase::Choose : Phase::Reject});
    add_delta_variants(rule, 1, Phase::Retire, stratum, variants);
  }
}

Plan plan_variants(std::vector<Variant> variants, const Stratum& stratum, Statistics& statistics, const Tuning& tuning,
                   const Plan* incumbent) {
  add_judges(stratum, variants);
  Plan plan;
  Encoder encoder(plan, stratum, statistics);
  std::set<IndexKey> planned;
  for (const Variant& variant : variants) {
    if (!stratum.can_fire(*variant.rule, statistics)) continue;
    const JoinOrder* old_order = incumbent == nullptr ? nullptr : &incumbent->orders[plan.orders.size()];
    const JoinOrder& order = plan.orders.emplace_back(choose_order(variant, stratum, statistics, planned, old_order));
    for (Route& route : routes_by_shortest_run(variant, order, stratum, statistics, tuning)) {
      Pipeline& pipeline = plan.pipelines.emplace_back(build_pipeline(variant, std::move(route), stratum, statistics));
      remove_duplicates_early(pipeline, stratum, statistics, tuning);
      if (tuning.sieves) place_sieves(pipeline);
      encoder.encode(pipeline);
      for (const Stage& stage : pipeline.stages)
        if (stage.index) planned.insert(*stage.index);
    }
  }
  return plan;
}

}  // namespace

bool Plan::has_choices() const {
  return std::ranges::any_of(pipelines, [](const Pipeline& pipeline) {
    return pipeline.route.order.size() > 2 || pipeline.may_have_duplicates;
  });
}

bool Plan::orders_symbols() const {
  return std::ranges::count(tables.steps, relational::Domain::Symbol, &Step::domain) > 0;
}

bool Plan::is_basic() const {
  return std::ranges::all_of(tables.steps, [](const Step& step) { return relational::is_basic(step.kind); });
}

Plan plan_seeds(const Stratum& stratum, Statistics& statistics, const Tuning& tuning) {
  std::vector<Variant> variants;
  for (const Rule& rule : stratum.seed_rules) variants.push_back({&rule, std::nullopt});
  return plan_variants(std::move(variants), stratum, statistics, tuning, nullptr);
}

Plan plan_loop(const Stratum& stratum, Statistics& statistics, const Tuning& tuning, const Plan* incumbent) {
  std::vector<Variant> variants;
  for (const Rule& rule : stratum.loop_rules) add_delta_variants(rule, 0, Phase::Derive, stratum, variants);
  return plan_variants(std::move(variants), stratum, statistics, tuning, incumbent);
}

}  // namespace warplog::planner
