#include "cluster/census.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace warplog::cluster {
namespace {

/// One rank's description of a relation.
struct Part {
  u64 rows = 0;
  u64 drawn = 0;
  std::span<const Value> ranges;
  std::span<const Value> sample;
};

Part take_part(std::span<const Value>& list, std::size_t arity) {
  const auto take = [&](std::size_t count) { return std::exchange(list, list.subspan(count)).first(count); };
  const std::span<const Value> sizes = take(2);
  Part part{static_cast<u64>(sizes[0]), static_cast<u64>(sizes[1])};
  part.ranges = take(2 * arity);
  part.sample = take(part.drawn * arity);
  return part;
}

/// The parts' samples are thinned to one rate, so that every row is as likely to be in the whole.
GlobalStatistics::Entry combine(std::span<const Part> parts, std::size_t arity) {
  constexpr double kMostDrawn = 8192;
  GlobalStatistics::Entry whole{.ranges = std::vector<Range>(arity)};
  double rate = 1;
  for (const Part& part : parts) {
    whole.rows += part.rows;
    if (part.rows > 0) rate = std::min(rate, static_cast<double>(part.drawn) / static_cast<double>(part.rows));
    for (std::size_t column = 0; column < arity; ++column)
      whole.ranges[column] = whole.ranges[column].hull({part.ranges[2 * column], part.ranges[2 * column + 1]});
  }
  rate = std::min(rate, kMostDrawn / static_cast<double>(std::max<u64>(whole.rows, 1)));
  std::vector<Value> values;
  u64 drawn = 0;
  for (const Part& part : parts) {
    const u64 kept = std::min<u64>(std::llround(rate * static_cast<double>(part.rows)), part.drawn);
    for (u64 row = 0; row < kept; ++row)
      std::ranges::copy(part.sample.subspan(row * part.drawn / kept * arity, arity), std::back_inserter(values));
    drawn += kept;
  }
  whole.sample.emplace(whole.rows, arity, drawn, std::move(values));
  return whole;
}

}  // namespace

void Census::count(const std::set<RelationId>& relations) {
  std::vector<RelationId> unknown;
  std::vector<u64> own;
  for (const RelationId id : relations) {
    if (statistics_.has_rows(id)) continue;
    unknown.push_back(id);
    const std::optional<RelationId> part = directory_.own_part_of(id);
    own.push_back(part ? catalog_.living_rows(*part) : 0);
  }
  if (unknown.empty()) return;
  const std::vector<std::vector<u64>> all = ranks_.all_gather(own);
  for (std::size_t at = 0; at < unknown.size(); ++at) {
    u64 rows = 0;
    for (const std::vector<u64>& counts : all) rows += counts[at];
    statistics_.set(unknown[at], {rows});
  }
}

void Census::describe(RelationId id, std::vector<Value>& list) {
  const std::size_t arity = catalog_.schema()[id].columns.size();
  const std::optional<RelationId> part = directory_.own_part_of(id);
  const Distribution from = directory_.source_of(id).first;
  const planner::Sample nothing(0, arity, 0, {});
  const bool has_rows = part && catalog_.rows(*part) > 0;
  const planner::Sample& sample = has_rows ? catalog_.sample(*part) : nothing;
  list.insert(list.end(), {static_cast<Value>(sample.rows()), static_cast<Value>(sample.drawn())});
  for (const Range range :
       has_rows ? from.value_ranges(catalog_.ranges(*part), ranks_.size()) : std::vector<Range>(arity))
    list.insert(list.end(), {range.low, range.high});
  for (u64 row = 0; row < sample.drawn(); ++row)
    for (u32 column = 0; column < arity; ++column) {
      const Value stored = sample.value(row, column);
      const bool is_local = from.numbers_locally && column == from.column;
      list.push_back(is_local ? from.partitioning(ranks_.size()).value_of(stored, ranks_.rank()) : stored);
    }
}

void Census::measure(const std::set<RelationId>& relations) {
  std::vector<RelationId> unknown;
  std::vector<RelationId> parts;
  for (const RelationId id : relations) {
    if (statistics_.has_sample(id)) continue;
    unknown.push_back(id);
    if (const std::optional<RelationId> part = directory_.own_part_of(id)) parts.push_back(*part);
  }
  if (unknown.empty()) return;
  catalog_.measure(parts);
  std::vector<Value> own;
  for (const RelationId id : unknown) describe(id, own);
  const std::vector<std::vector<Value>> all = ranks_.all_gather(own);
  std::vector<std::span<const Value>> rests(all.begin(), all.end());
  for (const RelationId id : unknown) {
    const std::size_t arity = catalog_.schema()[id].columns.size();
    std::vector<Part> of_ranks;
    for (std::span<const Value>& rest : rests) of_ranks.push_back(take_part(rest, arity));
    statistics_.set(id, combine(of_ranks, arity));
  }
}

}  // namespace warplog::cluster
