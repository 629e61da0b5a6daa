#include "runtime/evaluation/catalog.hpp"

#include <utility>

namespace warplog::runtime {

Catalog::Catalog(const planner::Schedule& schedule, RecordTable& records, Backend& backend, bool updatable)
    : schedule_(schedule),
      records_(records),
      workshop_{&backend, {}, backend.staff({.lanes = backend.lanes()}, relational::Repertoire::Chains).workers},
      updatable_(updatable),
      entries_(schedule.relations.size()) {}

void Catalog::clear() {
  indexes_.clear();
  for (RelationId id = 0; id < entries_.size(); ++id)
    if (!schedule_.is_given(id)) entries_[id] = {};
  fit_schedule();
}

void Catalog::recover() {
  indexes_.clear();
  drop_answers();
  export_records();
  for (const auto& [arity, table] : schedule_.record_tables) drop(table);
}

void Catalog::drop_answers() {
  for (const auto& [memo, responder] : schedule_.responders) {
    drop(memo);
    if (const auto* aggregation = std::get_if<planner::Aggregation>(&responder)) {
      drop(aggregation->pending);
      drop(aggregation->bindings);
    }
  }
}

void Catalog::fit_schedule() {
  indexes_.erase(indexes_.lower_bound({static_cast<RelationId>(schedule_.relations.size())}), indexes_.end());
  entries_.resize(schedule_.relations.size());
}

void Catalog::renumber(const std::map<RelationId, RelationId>& numbers) {
  std::erase_if(indexes_, [&](const auto& index) {
    const auto number = numbers.find(index.first.relation);
    return number == numbers.end() || number->first != number->second;
  });
  std::vector<Entry> entries(schedule_.relations.size());
  for (const auto& [before, after] : numbers) entries[after] = std::move(entries_[before]);
  entries_ = std::move(entries);
}

void Catalog::export_records() {
  for (const auto& [arity, table] : schedule_.record_tables) {
    const u64 known = records_.all(arity).size() / arity;
    if (rows(table) <= known) continue;
    const std::span<Value> fields = records_.extend(arity, rows(table) - known);
    workshop_.backend->download(fields.data(), relation(table).rows().words.row(known), fields.size_bytes());
  }
}

u64 Catalog::record_bytes() {
  u64 values = 0;
  for (const auto& [arity, table] : schedule_.record_tables) values += arity * rows(table);
  return values * sizeof(Value);
}

void Catalog::import_records() {
  for (const auto& [arity, table] : schedule_.record_tables) {
    const u64 known = records_.all(arity).size() / arity;
    if (const u64 held = rows(table); held < known)
      relation(table).intern(records_.all(arity).subspan(held * arity), known - held);
  }
}

Relation& Catalog::list(RelationId id) {
  Entry& entry = entries_[id];
  if (!entry.relation) entry.relation = std::make_unique<Relation>(workshop_, schedule_.relations[id].columns.size());
  entry.measured_ranges.clear();
  entry.measured_rows = 0;
  entry.sample.reset();
  return *entry.relation;
}

Relation& Catalog::relation(RelationId id) {
  if (!entries_[id].relation) {
    auto table = std::make_unique<Relation>(workshop_, schedule_.relations[id].columns.size());
    table->start_interning();
    adopt(id, std::move(table));
  }
  return *entries_[id].relation;
}

void Catalog::create(RelationId relation, std::vector<Range> ranges, u64 rows, Arrivals arrivals) {
  entries_[relation] = {std::make_unique<Relation>(workshop_, std::move(ranges), rows, arrivals), true};
}

void Catalog::reopen(RelationId id) {
  relation(id).prepare_to_grow();
  entries_[id].growing = true;
  for (auto index = indexes_.lower_bound({id}); index != indexes_.lower_bound({id + 1}); ++index)
    index->second.expect_growth();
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
  relation(id).bury_dead(updatable_);
}

void Catalog::remove_rows(RelationId id, RelationId doomed) {
  if (rows(id) == 0 || rows(doomed) == 0) return;
  drop_indexes(id);
  Entry& entry = entries_[id];
  const bool is_measured = entry.measured_rows == rows(id);
  entry.relation->remove(relation(doomed));
  entry.measured_rows = is_measured ? rows(id) : 0;
  entry.sample.reset();
}

std::unique_ptr<Relation> Catalog::release(RelationId id) {
  drop_indexes(id);
  return std::exchange(entries_[id], {}).relation;
}

void Catalog::adopt(RelationId id, std::unique_ptr<Relation> relation) { entries_[id] = {std::move(relation)}; }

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
  // A bitmap's ranges are tight enough, and measuring a large one would cost an update more than all the rest.
  constexpr u64 kManyRows = 1 << 20;
  const u64 size = rows(relation);
  if (updatable_ && size > kManyRows && has_set(relation) && entry.relation->set_kind() == relational::TableKind::Dense)
    return entry.relation->ranges();

  entry.measured_ranges.resize(schedule_.relations[relation].columns.size());
  if (entry.measured_rows < size) {
    relational::RowsView unmeasured = entry.relation->rows();
    unmeasured.words = unmeasured.words.slice(entry.measured_rows, size - entry.measured_rows);
    const auto measured = Vector<Range>::from_host(*workshop_.backend, entry.measured_ranges);
    workshop_.backend->run(relational::MeasureRanges{unmeasured, measured.data()});
    entry.measured_ranges = measured.to_host();
    entry.measured_rows = size;
  }
  return entry.measured_ranges;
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
