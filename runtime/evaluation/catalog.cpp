#include "runtime/evaluation/catalog.hpp"

#include <utility>

namespace warplog::runtime {

Catalog::Catalog(const planner::Schedule& schedule, Backend& backend)
    : schedule_(schedule),
      workshop_{&backend, {}, backend.staff({.lanes = backend.lanes()}).workers},
      entries_(schedule.relations.size()) {}

void Catalog::give(RelationId relation, std::span<const Value> values, u64 count) {
  if (count == 0) return;
  Entry& entry = entries_[schedule_.given(relation)];
  if (!entry.relation)
    entry.relation = std::make_unique<Relation>(*workshop_.backend, schedule_.relations[relation].columns.size());
  entry.relation->append(values, count);
  entry.measured_ranges.reset();
}

void Catalog::start_run(const planner::Tuning& tuning) {
  workshop_.tuning = tuning;
  indexes_.clear();
  for (const planner::Stratum& stratum : schedule_.strata)
    for (const RelationId relation : stratum.relations) entries_[relation] = {};
}

void Catalog::create(RelationId relation, std::vector<Range> ranges, u64 rows) {
  entries_[relation] = {std::make_unique<Relation>(workshop_, std::move(ranges), rows), true};
}

void Catalog::lay_out(RelationId id, std::vector<Range> ranges) {
  indexes_.erase(indexes_.lower_bound({id, 0, false}), indexes_.lower_bound({id + 1, 0, false}));
  relation(id).lay_out(std::move(ranges));
}

void Catalog::finish(RelationId relation) { entries_[relation].growing = false; }

Index& Catalog::index(const planner::IndexKey& key) {
  if (const auto known = indexes_.find(key); known != indexes_.end()) return known->second;
  const double keys = sample(key.relation).spread(key.columns).keys;
  const Entry& entry = entries_[key.relation];
  return indexes_.try_emplace(key, workshop_, *entry.relation, key, keys, entry.growing).first->second;
}

u64 Catalog::rows(RelationId relation) { return entries_[relation].relation ? entries_[relation].relation->size() : 0; }

const std::vector<Range>& Catalog::ranges(RelationId relation) {
  Entry& entry = entries_[relation];
  if (entry.growing) return entry.relation->ranges();
  if (entry.measured_ranges) return *entry.measured_ranges;
  std::vector<Range> ranges(schedule_.relations[relation].columns.size());
  if (rows(relation) > 0) {
    const auto measured = Vector<Range>::from_host(*workshop_.backend, ranges);
    workshop_.backend->run(relational::MeasureRanges{entry.relation->rows(), measured.data()});
    ranges = measured.to_host();
  }
  return entry.measured_ranges.emplace(std::move(ranges));
}

const planner::Sample& Catalog::sample(RelationId relation) {
  Entry& entry = entries_[relation];
  const u64 size = rows(relation);
  if (entry.sample && entry.sample->rows() == size) return *entry.sample;

  const auto arity = static_cast<u32>(schedule_.relations[relation].columns.size());
  std::vector<relational::RowRef> chosen;
  for (const u64 row : planner::Sample::choose_rows(size)) chosen.push_back({0, row});
  Backend& backend = *workshop_.backend;
  const auto values = Tensor<Value>::uninitialised(backend, chosen.size(), arity);
  if (size > 0) {
    const auto list = Vector<relational::RowRef>::from_host(backend, chosen);
    backend.run(relational::GatherRows{entry.relation->rows(), list.view(), values.view()});
  }
  return entry.sample.emplace(size, arity, chosen.size(), values.to_host());
}

}  // namespace warplog::runtime
