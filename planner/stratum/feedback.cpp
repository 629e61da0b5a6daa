#include "planner/stratum/feedback.hpp"

#include <algorithm>
#include <cmath>

namespace warplog::planner {
namespace {

using relational::StepKind;

/// A smaller error may come from the relations' growth, or from the part of a round that was counted.
constexpr double kTolerance = 4;

/// Whether each binding that reaches one of its lookups is joined with all its matches.
bool shows_its_joins(const Pipeline& pipeline) {
  return pipeline.derives() && pipeline.route.forks.empty() && !pipeline.has_late_delta() &&
         pipeline.route.order.size() <= kMostCorrectedAtoms &&
         std::ranges::none_of(pipeline.stages, [](const Stage& stage) { return stage.step.kind == StepKind::Track; });
}

/// The atom, and those of the joined ones that give it its key. If none shares a variable with it, any may.
AtomSet atoms_behind(u32 atom, AtomSet joined, const Rule& rule) {
  const auto is_shared = [&](const Term& term) {
    return term.is_variable() && std::ranges::count(rule.body.atoms[atom].terms, term) > 0;
  };
  AtomSet neighbours = 0;
  for (u32 other = 0; other < rule.body.atoms.size(); ++other)
    if (std::ranges::any_of(rule.body.atoms[other].terms, is_shared)) neighbours |= joined & atom_bit(other);
  return atom_bit(atom) | (neighbours == 0 ? joined : neighbours);
}

/// The factor that brings an estimate of the matches of each binding to the nearest that the counts allow.
double error_of(double estimate, double arrived, double left, double in_flight) {
  const double least = left / (arrived + in_flight);
  const double most = arrived > 2 * in_flight ? (left + 1) / (arrived - in_flight) : HUGE_VAL;
  const double factor = estimate > 0 ? std::clamp(estimate, least, most) / estimate : 1;
  return factor > kTolerance || factor < 1 / kTolerance ? factor : 1;
}

}  // namespace

void Feedback::learn(const Pipeline& pipeline, const CountedRows& rows, u64 in_flight, Statistics& statistics,
                     const Tuning& tuning) {
  if (!shows_its_joins(pipeline)) return;
  const Variant& variant = pipeline.variant;
  const Rule& rule = *variant.rule;
  // The pipeline's own estimates are of smaller relations.
  Estimate estimate(rule, *variant.stratum, statistics, tuning, variant.corrections);
  AtomSet joined = 0;
  for (const u32 atom : pipeline.route.order) {
    const std::vector<VariableId> key = estimate.key_of(rule.body.atoms[atom]);
    const Estimate::Lookup lookup = estimate.join(rule.body.atoms[atom]);
    estimate.settle([](const auto& /*condition*/) {});
    const AtomSet before = std::exchange(joined, joined | atom_bit(atom));
    const auto stage = std::ranges::find(pipeline.stages, std::optional(atom), &Stage::atom);
    if (before == 0 || stage == pipeline.stages.end()) continue;

    const auto at = static_cast<std::size_t>(stage - pipeline.stages.begin());
    // The stage before a search in segments repeats each binding for each of them.
    const std::optional<u64> arrived = rows[at - (stage->step.in_segments ? 2 : 1)];
    const std::optional<u64> left = rows[at];
    if (!arrived || !left) continue;
    const bool is_search = stage->step.kind == StepKind::Search;
    const double expected = is_search ? lookup.matches : lookup.run;
    const double factor =
        error_of(expected, static_cast<double>(*arrived), static_cast<double>(*left), static_cast<double>(in_flight));
    if (factor == 1) continue;
    corrections_[{&rule, variant.delta}].push_back(
        {.atoms = atoms_behind(atom, before, rule),
         .key = key,
         .searched = is_search ? atom_bit(atom) : 0,
         .factor = factor,
         .expanded = atom_bit(atom),
         .matches = expected * factor,
         .rows = static_cast<double>(statistics.rows(rule.body.atoms[atom].relation))});
  }
}

std::vector<Correction> Feedback::corrections_of(const Variant& variant) const {
  const auto found = corrections_.find({variant.rule, variant.delta});
  return found == corrections_.end() ? std::vector<Correction>{} : found->second;
}

}  // namespace warplog::planner
