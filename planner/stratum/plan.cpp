#include "planner/stratum/plan.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "planner/stratum/chains.hpp"
#include "planner/stratum/early_projection.hpp"
#include "planner/stratum/encoder.hpp"
#include "planner/stratum/first_match.hpp"
#include "planner/stratum/improvements.hpp"
#include "planner/stratum/products.hpp"
#include "planner/stratum/shortest_run.hpp"
#include "planner/stratum/sieves.hpp"

namespace warplog::planner {
namespace {

using relational::Phase;
using relational::Step;

void add_delta_variants(const Rule& rule, u32 first_atom, Phase phase, const Stratum& stratum,
                        std::vector<Variant>& variants) {
  for (u32 atom = first_atom; atom < (rule.is_shortcut ? 1 : rule.body.atoms.size()); ++atom)
    if (stratum.derives(rule.body.atoms[atom].relation)) variants.push_back({&stratum, &rule, atom, phase});
}

void add_deletions(const Stratum& stratum, std::vector<Variant>& variants) {
  for (const Rule& rule : stratum.deletion_rules) {
    variants.push_back({&stratum, &rule, 0, rule.choice ? Phase::Choose : Phase::Reject});
    add_delta_variants(rule, 1, Phase::Retire, stratum, variants);
  }
}

/// Leaves the variants that can fire, followed by the rules that fold their aggregates.
void add_folds(std::vector<Variant>& variants, Statistics& statistics) {
  const auto cannot_fire = [&](const Variant& variant) {
    return !variant.stratum->can_fire(*variant.rule, statistics);
  };
  std::erase_if(variants, cannot_fire);
  std::map<RelationId, const Stratum*> folds;
  for (const Variant& variant : variants)
    for (const Request& request : variant.rule->requests)
      if (request.fold) folds[request.memo] = request.fold.get();
  for (const auto& [memo, fold] : folds) variants.push_back({fold, fold->loop_rules.data(), 0});
  std::erase_if(variants, cannot_fire);
}

void encode(Plan& plan, std::span<const RelationId> own_relations, Statistics& statistics) {
  Encoder encoder(plan, own_relations, statistics);
  for (const Pipeline& pipeline : plan.pipelines) encoder.encode(pipeline);
}

Plan plan_variants(std::vector<Variant> variants, const Stratum& stratum, Statistics& statistics, const Tuning& tuning,
                   const Plan* incumbent, const Feedback& feedback) {
  add_deletions(stratum, variants);
  add_folds(variants, statistics);
  Plan plan;
  std::set<IndexKey> planned;
  for (Variant& variant : variants) {
    variant.rounds = feedback.rounds;
    variant.corrections = feedback.corrections_of(variant);
    const Stratum& own = *variant.stratum;
    const JoinOrder* old_order = incumbent == nullptr ? nullptr : &incumbent->orders[plan.orders.size()];
    const JoinOrder& order = plan.orders.emplace_back(
        choose_order(variant, own, statistics, tuning, planned, old_order, feedback.work_at_stake));
    for (Route& route : routes_by_shortest_run(variant, order, own, statistics, tuning)) {
      Pipeline& pipeline =
          plan.pipelines.emplace_back(build_pipeline(variant, std::move(route), own, statistics, tuning));
      stop_at_first_match(pipeline, tuning);
      remove_duplicates_early(pipeline, own, statistics, tuning);
      if (tuning.rewrites.champions) skip_beaten_rows(pipeline, own);
      if (tuning.sieves) place_sieves(pipeline);
      pipeline.is_chain = tuning.chains && has_shape_of_chain(pipeline);
      for (const Stage& stage : pipeline.stages)
        if (stage.index) planned.insert(*stage.index);
    }
  }
  add_products(plan.pipelines, statistics, tuning);
  encode(plan, stratum.relations, statistics);
  return plan;
}

}  // namespace

bool Plan::has_choices() const {
  return std::ranges::any_of(pipelines, [](const Pipeline& pipeline) {
    return pipeline.variant.delta &&
           (pipeline.route.order.size() > 2 || pipeline.has_options || pipeline.has_late_delta());
  });
}

bool Plan::has_long_joins() const {
  return std::ranges::any_of(
      pipelines, [](const Pipeline& pipeline) { return pipeline.derives() && pipeline.route.order.size() > 2; });
}

bool Plan::has_derivations() const { return std::ranges::any_of(pipelines, &Pipeline::derives); }

double Plan::work() const {
  double bindings = 0;
  for (const Pipeline& pipeline : pipelines)
    for (const Stage& stage : pipeline.stages) bindings += stage.rows;
  return bindings;
}

bool Plan::orders_symbols() const {
  return std::ranges::count(tables.steps, relational::Domain::Symbol, &Step::domain) > 0;
}

bool Plan::chooses_symbols() const {
  return std::ranges::count(tables.shapes, relational::Domain::Symbol, &relational::Shape::domain) > 0;
}

bool Plan::is_basic() const {
  return std::ranges::all_of(tables.steps, [](const Step& step) { return relational::is_basic(step.kind); }) &&
         std::ranges::none_of(pipelines, &Pipeline::has_late_delta);
}

Plan plan_seeds(const Stratum& stratum, Statistics& statistics, const Tuning& tuning, const Plan* incumbent,
                const Feedback& feedback) {
  std::vector<Variant> variants;
  for (const Rule& rule : stratum.seed_rules)
    variants.push_back({.stratum = &stratum, .rule = &rule, .tier = rule.tier});
  return plan_variants(std::move(variants), stratum, statistics, tuning, incumbent, feedback);
}

Plan combine(std::span<const Plan* const> plans, Statistics& statistics) {
  if (plans.size() == 1) return *plans.front();
  Plan combined;
  std::vector<RelationId> own_relations;
  for (const Plan* plan : plans) {
    std::ranges::copy(plan->pipelines, std::back_inserter(combined.pipelines));
    std::copy_n(plan->tables.relations.begin(), plan->tables.own_relations, std::back_inserter(own_relations));
  }
  encode(combined, own_relations, statistics);
  return combined;
}

Plan plan_loop(const Stratum& stratum, Statistics& statistics, const Tuning& tuning, const Plan* incumbent,
               const Feedback& feedback) {
  std::vector<Variant> variants;
  for (const Rule& rule : stratum.loop_rules) add_delta_variants(rule, 0, Phase::Derive, stratum, variants);
  const bool has_copies = std::ranges::any_of(stratum.loop_rules, &Rule::is_copy);
  for (Variant& variant : variants) variant.tier = variant.rule->tier + (has_copies && !variant.rule->is_copy ? 1 : 0);
  // Filters and bit rows cost as much as the whole relation, so a resumed loop gets them only once it has much to do.
  const bool starts_lightly = stratum.is_resumed && incumbent == nullptr && tuning.trusts_estimates();
  Tuning light = tuning;
  light.distinct_work = HUGE_VAL;
  light.products = Forced::Off;
  Plan plan =
      plan_variants(std::move(variants), stratum, statistics, starts_lightly ? light : tuning, incumbent, feedback);
  if (starts_lightly && !plan.pipelines.empty()) plan.pipelines.front().has_options = true;
  plan.tables.has_copies = has_copies;
  return plan;
}

}  // namespace warplog::planner
