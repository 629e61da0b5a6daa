#include "runtime/evaluation/catalog.hpp"

#include <utility>

namespace warplog::runtime {

Catalog::Catalog(const planner::Schedule& schedule, Backend& backend)
    : schedule_(schedule),
      workshop_{&backend, {}, backend.staff({.lanes = backend.lanes()}, relational::Repertoire::Chains).workers},
      entries_(schedule.relations.size()) {}

void Catalog::give(RelationId relation, std::span<const Value> values, u64 count) {
  if (count > 0) list(schedule_.given(relation)).append(values, count);
}

void Catalog::start_run(const planner::Tuning& tuning, const RecordTable& records) {
  workshop_.tuning = tuning;
  indexes_.clear();
  entries_.resize(schedule_.relations.size());
  for (RelationId id = 0; id < entries_.size(); ++id)
    if (!schedule_.is_given(id)) entries_[id] = {};
  for (const auto& [arity, table] : schedule_.record_tables) {
    list(table).append(records.all(arity), records.all(arity).size() / arity);
    relation(table).start_interning();
  }
}

void Catalog::export_records(RecordTable& records) {
  for (const auto& [arity, table] : schedule_.record_tables) {
    const u64 known = records.all(arity).size() / arity;
    if (rows(table) <= known) continue;
    std::vector<Value> fields((rows(table) - known) * arity);
    workshop_.backend->download(fields.data(), relation(table).rows().words.row(known), fields.size() * sizeof(Value));
    records.append(arity, fields);
  }
}

Relation& Catalog::list(RelationId id) {
  Entry& entry = entries_[id];
  if (!entry.relation) entry.relation = std::make_unique<Relation>(workshop_, schedule_.relations[id].columns.size());
  entry.measured_ranges.reset();
  return *entry.relation;
}

Relation& Catalog::relation(RelationId id) {
  if (!entries_[id].relation) list(id).start_interning();
  return *entries_[id].relation;
}

void Catalog::create(RelationId relation, std::vector<Range> ranges, u64 rows, Arrivals arrivals) {
  entries_[relation] = {std::make_unique<Relation>(workshop_, std::move(ranges), rows, arrivals), true};
}

void Catalog::lay_out(RelationId id, std::vector<Range> ranges) {
  drop_indexes(id);
  relation(id).lay_out(std::move(ranges));
}

void Catalog::finish(RelationId id) {
  entries_[id].growing = false;
  if (!relation(id).can_die()) return;
  drop_indexes(id);
  entries_[id].sample.reset();
  relation(id).bury_dead();
}

void Catalog::drop(RelationId relation) {
  drop_indexes(relation);
  entries_[relation] = {};
}

void Catalog::drop_indexes(RelationId relation) {
  indexes_.erase(indexes_.lower_bound({relation}), indexes_.lower_bound({relation + 1}));
}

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
