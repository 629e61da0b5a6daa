#include "planner/partition/slicing.hpp"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include "planner/dependencies.hpp"
#include "planner/partition/pivots.hpp"
#include "planner/rewrite/simplify.hpp"

namespace warplog::planner {
namespace {

KeyColumns all_columns_of(const Slicing& slicing) {
  KeyColumns columns = slicing.own;
  columns.insert(slicing.inputs.begin(), slicing.inputs.end());
  return columns;
}

/// What depends on all of a stratum's rows, or on their order.
bool needs_all_rows(const Stratum& stratum, const Dependencies& needs, const Schema& schema) {
  return needs.uses_autoinc || stratum.enough || !stratum.unfinished.empty() ||
         std::ranges::any_of(stratum.relations, [&](RelationId id) { return schema[id].size_limit.has_value(); });
}

/// Those that a slice had better not read whole, the largest first.
std::vector<RelationId> large_inputs(const Stratum& stratum, const Dependencies& needs,
                                     const std::function<u64(RelationId)>& bytes_of, u64 room) {
  constexpr u64 kShareOfSmallInput = 16;
  std::vector<RelationId> large;
  for (const RelationId id : needs.all())
    if (!needs.memos.contains(id) && !stratum.derives(id) && bytes_of(id) > room / kShareOfSmallInput)
      large.push_back(id);
  std::ranges::stable_sort(large, std::greater{}, bytes_of);
  return large;
}

void add_inputs(Slicing& slicing, std::span<const RelationId> inputs, const Stratum& stratum, const Schema& schema) {
  for (const RelationId id : inputs)
    for (u32 column = 0; column < schema[id].columns.size() && !slicing.inputs.contains(id); ++column) {
      slicing.inputs[id] = column;
      if (!is_keyed_by(stratum, all_columns_of(slicing), schema)) slicing.inputs.erase(id);
    }
}

}  // namespace

std::optional<Slicing> choose_slicing(const Stratum& stratum, const Schema& schema, Statistics& statistics,
                                      const std::function<u64(RelationId)>& bytes_of, u64 room) {
  const Dependencies needs = direct_dependencies_of(stratum, schema);
  if (needs_all_rows(stratum, needs, schema)) return std::nullopt;
  const std::vector<RelationId> large = large_inputs(stratum, needs, bytes_of, room);

  std::vector<Slicing> ways;
  for (KeyColumns& pivot : find_pivots(stratum, schema)) ways.push_back({std::move(pivot)});
  if (stratum.loop_rules.empty() && needs.is_monotone && !large.empty())
    for (u32 column = 0; column < schema[large.front()].columns.size(); ++column)
      if (const KeyColumns input{{large.front(), column}}; is_keyed_by(stratum, input, schema))
        ways.push_back({.inputs = input});
  for (Slicing& way : ways) add_inputs(way, large, stratum, schema);

  const auto excess = [&](const Slicing& way) {
    u64 whole = 0;
    for (const RelationId id : large) whole += way.inputs.contains(id) ? 0 : bytes_of(id);
    return whole > room / 2 ? whole : 0;
  };
  const auto rank = [&](const Slicing& way) {
    // Beyond this many keys, an earlier column is better, as outputs are sorted by it.
    constexpr double kEnoughKeys = 256;
    double keys = 0;
    for (const auto& [relation, column] : columns_with_keys(stratum, way, schema))
      if (statistics.rows(relation) > 0)
        keys = std::max(keys, statistics.sample(relation).spread(column_bit(column)).effective_keys);
    return std::tuple(excess(way), way.own.empty(), -std::min(keys, kEnoughKeys));
  };
  if (ways.empty()) return std::nullopt;
  const Slicing& best = *std::ranges::min_element(ways, {}, rank);
  return room == 0 || excess(best) == 0 ? std::optional(best) : std::nullopt;
}

std::set<ColumnRef> columns_with_keys(const Stratum& stratum, const Slicing& slicing, const Schema& schema) {
  const KeyColumns keyed = all_columns_of(slicing);
  std::set<ColumnRef> columns;
  for (const auto& [relation, column] : keyed) columns.insert({relation, column});
  for (const Rule& rule : stratum.seed_rules) {
    const Term key = key_of(rule, keyed, schema).value();
    for (const Atom& atom : rule.body.atoms)
      for (u32 column = 0; key.is_variable() && column < atom.terms.size(); ++column)
        if (atom.terms[column] == key) columns.insert({atom.relation, column});
  }
  return columns;
}

Stratum slice_of(Stratum stratum, const Slicing& slicing, const Schema& schema, Range keys) {
  const KeyColumns columns = all_columns_of(slicing);
  const auto is_keyed = [&](const Read& read) { return columns.contains(read.atom.relation); };
  for (Rule& rule : std::exchange(stratum.seed_rules, {})) {
    const Term key = key_of(rule, columns, schema).value();
    if (key.is_constant() && (key.value < keys.low || key.value > keys.high)) continue;
    // A rule without a key belongs to the first slice.
    if (key.is_wildcard() && keys.low != INT64_MIN && std::ranges::none_of(reads_of(rule, schema), is_keyed)) continue;
    if (key.is_variable()) {
      const auto bound = [&](frontend::Comparator op, Value value) {
        rule.body.comparisons.push_back({op, Kind::Number, key, Term::of_constant(Kind::Number, value)});
      };
      if (keys.low != INT64_MIN) bound(frontend::Comparator::GreaterEqual, keys.low);
      if (keys.high != INT64_MAX) bound(frontend::Comparator::LessEqual, keys.high);
      rule = simplify(std::move(rule));
    }
    stratum.seed_rules.push_back(std::move(rule));
  }
  return stratum;
}

}  // namespace warplog::planner
