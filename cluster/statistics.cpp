#include "cluster/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace warplog::cluster {

void GlobalStatistics::set(RelationId id, Entry entry) {
  forget(id);
  entries_.emplace(id, std::move(entry));
}

void GlobalStatistics::forget(RelationId id) {
  entries_.erase(id);
  findings_.erase(id);
}

void GlobalStatistics::guess(const planner::Rule& rule, u64 rows) {
  constexpr u64 kMostDrawn = 2048;
  const std::vector<planner::Term>& head = rule.head.terms;
  const u64 drawn = std::min(rows, kMostDrawn);
  std::vector<Value> values(drawn * head.size());
  for (std::size_t column = 0; column < head.size(); ++column) {
    const planner::Sample* model = nullptr;
    std::size_t place = 0;
    for (const planner::Atom& atom : rule.body.atoms) {
      const auto found = std::ranges::find(atom.terms, head[column]);
      if (found == atom.terms.end() || !has_sample(atom.relation)) continue;
      const planner::Sample& candidate = sample(atom.relation);
      if (candidate.drawn() == 0 || (model != nullptr && model->rows() >= candidate.rows())) continue;
      model = &candidate;
      place = static_cast<std::size_t>(found - atom.terms.begin());
    }
    for (u64 row = 0; row < drawn; ++row)
      values[row * head.size() + column] = head[column].is_constant() ? head[column].value
                                           : model == nullptr ? static_cast<Value>(row)
                                                              : model->value(row * model->drawn() / drawn, place);
  }
  set(rule.head.relation,
      {rows, std::vector(head.size(), Range::all()), planner::Sample(rows, head.size(), drawn, std::move(values))});
}

double GlobalStatistics::load(RelationId id, const Distribution& distribution) {
  if (!distribution.is_split()) return distribution.kind == Distribution::Kind::Scattered ? 1.0 / ranks_ : 1;
  const auto [known, is_new] = findings_[id].loads.try_emplace(distribution, 1.0 / ranks_);
  const planner::Sample& drawn = sample(id);
  if (!is_new || drawn.drawn() == 0) return known->second;
  std::vector<double> rows(ranks_);
  double heavy = 0;
  for (u64 row = 0; row < drawn.drawn(); ++row) {
    const Value key = drawn.value(row, distribution.column);
    ++(std::ranges::count(distribution.heavy_keys, key) > 0 ? heavy
                                                            : rows[distribution.partitioning(ranks_).place(key).owner]);
  }
  // Some of the unevenness is only the sample's.
  const auto total = static_cast<double>(drawn.drawn());
  const double noise = drawn.drawn() == drawn.rows() ? 0 : 2 * std::sqrt(total / ranks_);
  const double most = std::ranges::max(rows) - noise + (distribution.copies_heavy_keys ? heavy : heavy / ranks_);
  return known->second = std::max(most / total, 1.0 / ranks_);
}

std::vector<Value> GlobalStatistics::heavy_keys(RelationId id, u32 column, u64 least_rows) {
  const planner::Sample& drawn = sample(id);
  const auto [known, is_new] = findings_[id].frequent_keys.try_emplace(column);
  std::map<Value, u64>& counts = known->second;
  if (is_new) {
    for (u64 row = 0; row < drawn.drawn(); ++row) ++counts[drawn.value(row, column)];
    // A key is heavy from a quarter of a rank's share on.
    std::erase_if(counts, [&](const auto& key) { return key.second < 2 || 4 * key.second * ranks_ < drawn.drawn(); });
  }
  std::vector<Value> keys;
  for (const auto& [key, count] : counts)
    if (count * drawn.rows() / drawn.drawn() >= least_rows) keys.push_back(key);
  return keys;
}

}  // namespace warplog::cluster
