#include "cluster/planning/local_numbers.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "planner/partition/reads.hpp"

namespace warplog::cluster {
namespace {

using planner::Term;
using Copy = std::pair<RelationId, Distribution>;

/// The split copies that the rule reads, and any that it should go on deriving straight into.
std::vector<Copy> copies_used(const PlacedRule& placed, const Placement& placement, const planner::Schema& schema) {
  std::vector<Copy> used;
  const std::vector<planner::Read> reads = planner::reads_of(*placed.rule, schema);
  for (std::size_t at = 0; at < reads.size(); ++at)
    if (placed.reads[at].is_split()) used.emplace_back(reads[at].atom.relation, placed.reads[at]);
  // Where rows are exchanged anyway, those of a seed rule may as well be.
  const auto needs_outbox = [&](const PlacedRule& rule) { return placement.needs_outbox(rule); };
  if (placed.derives() && !needs_outbox(placed) &&
      (placed.is_recursive || std::ranges::none_of(placement.rules, needs_outbox)))
    used.emplace_back(placed.rule->head.relation, placed.head);
  return used;
}

/// Whether the key stands only in the columns by which its atoms, its negations and its head are split.
bool only_joins_on_key(const PlacedRule& placed, GlobalStatistics& statistics) {
  if (!placed.key) return false;
  const planner::Rule& rule = *placed.rule;
  std::size_t mentions = 0;
  planner::for_each_term(rule, [&](const Term& term) { mentions += term == Term::of_variable(*placed.key) ? 1 : 0; });
  planner::for_each_definition(
      rule, [&](auto result, const auto& /*arguments*/) { mentions += result == placed.key ? 1 : 0; });
  std::size_t splits = placed.head.is_split() ? 1 : 0;
  auto read = placed.reads.begin();
  for (const auto* atoms : {&rule.body.atoms, &rule.body.negations})
    for (const planner::Atom& atom : *atoms) {
      const Distribution& copy = *read++;
      if (!copy.is_split()) continue;
      const planner::Sample& sample = statistics.sample(atom.relation);
      // The local numbers of negative values lie far from the others.
      for (u64 row = 0; row < sample.drawn(); ++row)
        if (sample.value(row, copy.column) < 0) return false;
      if (!copy.heavy_keys.empty()) return false;
      ++splits;
    }
  return mentions == splits;
}

/// A growing copy has one form, so a rule that needs the values passes that need on.
std::vector<bool> choose_rules(const Placement& placement, const planner::Stratum& stratum,
                               const PlacementContext& context) {
  std::vector<bool> is_local;
  for (const PlacedRule& placed : placement.rules) is_local.push_back(only_joins_on_key(placed, context.statistics));
  std::set<Copy> plain;
  for (std::size_t before = 1; std::exchange(before, plain.size()) != plain.size();)
    for (std::size_t at = 0; at < is_local.size(); ++at) {
      const std::vector<Copy> used = copies_used(placement.rules[at], placement, context.schema);
      is_local[at] = is_local[at] && std::ranges::none_of(used, [&](const Copy& copy) { return plain.contains(copy); });
      for (const Copy& copy : used)
        if (!is_local[at] && stratum.derives(copy.first)) plain.insert(copy);
    }
  return is_local;
}

Placement renumbered(const Placement& placement, const std::vector<bool>& is_local, u32 block_bits,
                     const planner::Schema& schema) {
  const auto local = [&](Distribution copy) {
    copy.numbers_locally = copy.is_split();
    copy.block_bits = copy.is_split() ? block_bits : 0;
    return copy;
  };
  Placement result = placement;
  for (std::size_t at = 0; at < is_local.size(); ++at)
    for (const auto& [id, copy] : copies_used(placement.rules[at], placement, schema)) result.copies[id].erase(copy);
  for (std::size_t at = 0; at < is_local.size(); ++at) {
    for (const auto& [id, copy] : copies_used(placement.rules[at], placement, schema))
      result.copies[id].insert(is_local[at] ? local(copy) : copy);
    if (!is_local[at]) continue;
    PlacedRule& placed = result.rules[at];
    std::ranges::transform(placed.reads, placed.reads.begin(), local);
    placed.head = local(placed.head);
  }
  return result;
}

/// Leaves each rank dozens of blocks of the relation's values.
u32 most_block_bits(const Placement& placement, RelationId id, GlobalStatistics& statistics) {
  constexpr u64 kBlocksPerRank = 64;
  const planner::Sample& sample = statistics.sample(id);
  Range keys;
  for (const Distribution& copy : placement.copies.at(id))
    for (u64 row = 0; copy.is_split() && row < sample.drawn(); ++row)
      keys = keys.hull({sample.value(row, copy.column), sample.value(row, copy.column)});
  return static_cast<u32>(std::bit_width(keys.span() / kBlocksPerRank / statistics.ranks() / 2));
}

}  // namespace

Placement with_local_numbers(Placement placement, const planner::Stratum& stratum, const PlacementContext& context) {
  constexpr double kTolerance = 1.03;
  GlobalStatistics& statistics = context.statistics;
  if (!context.settings.tuning.numbers_locally || statistics.ranks() == 1 || stratum.loop_rules.empty() ||
      !stratum.deletion_rules.empty())
    return placement;
  // Inputs have to be split anew, which only a larger result is worth.
  const auto rows_of = [&](RelationId id) { return statistics.rows(id); };
  const RelationId largest = std::ranges::max(stratum.relations, {}, rows_of);
  for (const auto& [id, copies] : placement.copies)
    if (rows_of(id) >= std::max(rows_of(largest), u64{1}) && !stratum.derives(id) && context.settings.split_rows > 0)
      return placement;

  const std::vector<bool> is_local = choose_rules(placement, stratum, context);
  Placement best = renumbered(placement, is_local, 0, context.schema);
  const double most_cost = kTolerance * cost_of(best, context);
  for (u32 bits = most_block_bits(placement, largest, statistics); bits > 0; --bits)
    if (Placement blocked = renumbered(placement, is_local, bits, context.schema);
        cost_of(blocked, context) <= most_cost)
      return blocked;
  return best;
}

}  // namespace warplog::cluster
