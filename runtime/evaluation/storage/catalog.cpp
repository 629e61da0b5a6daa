#include "runtime/evaluation/storage/catalog.hpp"

#include <algorithm>
#include <utility>

#include "runtime/evaluation/storage/bit_index.hpp"
#include "runtime/evaluation/storage/keyed_index.hpp"
#include "runtime/evaluation/storage/ordered_index.hpp"

namespace warplog::runtime {
namespace {

u64 count_workers(Backend& backend) {
  return backend.launch_shape({.lanes = backend.lanes()}, relational::KernelVariant::Chains).workers;
}

}  // namespace

Catalog::Catalog(const planner::Schema& schema, const SymbolTable& symbols, RecordTable& records, Backend& backend,
                 bool updatable, unsigned host_threads)
    : schema_(&schema),
      symbols_(symbols),
      records_(records),
      storage_{&backend, {}, count_workers(backend)},
      updatable_(updatable),
      ranks_(symbols, host_threads),
      entries_(schema.size()) {}

Catalog::~Catalog() {  // NOLINT(bugprone-exception-escape)
  backend().pool().charge(0);
  backend().pool().set_other_bytes(0);
}

void Catalog::set_schema(const planner::Schema& schema) {
  for (Indexes* indexes : {&indexes_, &other_indexes_})
    indexes->erase(indexes->lower_bound({schema.size()}), indexes->end());
  entries_.resize(schema.size());
  schema_ = &schema;
}

void Catalog::renumber(const planner::Schema& schema, const std::map<RelationId, RelationId>& numbers) {
  other_indexes_.clear();
  std::erase_if(indexes_, [&](const auto& index) {
    const auto number = numbers.find(index.first.relation);
    return number == numbers.end() || number->first != number->second;
  });
  std::vector<Entry> entries(schema.size());
  for (const auto& [before, after] : numbers) entries[after] = std::move(entries_[before]);
  entries_ = std::move(entries);
  schema_ = &schema;
}

void Catalog::use(Backend& backend) {
  if (&backend == storage_.backend) return;
  export_records();
  for (const auto& [arity, table] : schema_->record_tables)
    std::swap(entries_[table].relation, entries_[table].replica);
  std::swap(indexes_, other_indexes_);
  other_ = std::exchange(storage_.backend, &backend);
  other_->finish();
  other_->pool().charge(0);
  other_->pool().set_other_bytes(0);
  storage_.workers = count_workers(backend);
  charge_host_memory();
}

Backend& Catalog::backend_of(RelationId id) const {
  return !has_storage(id) || has_rows_on(id, backend()) ? backend() : peek(id).backend();
}

bool Catalog::has_rows_on(RelationId id, const Backend& backend) const {
  return !has_storage(id) || entries_[id].replica || &peek(id).backend() == &backend;
}

bool Catalog::has_index_on(const planner::IndexKey& key, const Backend& backend) const {
  return (&backend == storage_.backend ? indexes_ : other_indexes_).contains(key);
}

u64 Catalog::peak_bytes() const {
  if (has_spilled_) return device()->pool().buffer_peak();
  return std::max(backend().pool().peak(), other_ == nullptr ? 0 : other_->pool().peak());
}

void Catalog::charge_host_memory(u64 working_bytes) const {
  if (other_ != nullptr) backend().pool().set_other_bytes(other_->pool().used());
  backend().pool().charge(symbols_.bytes() + reserved_bytes + working_bytes);
}

StoredRelation& Catalog::relation(RelationId id) {
  Entry& entry = entries_[id];
  if (!entry.relation) {
    const planner::Signature& signature = (*schema_)[id];
    entry.relation = signature.responder ? std::make_unique<Memo>(storage_, signature.columns.size())
                                         : std::make_unique<InternTable>(storage_, signature.columns.size());
  }
  if (&entry.relation->backend() != storage_.backend) bring(id);
  return *entry.relation;
}

/// A relation that is complete stays on both back ends, with its indexes. Any other moves.
void Catalog::bring(RelationId id) {
  Entry& entry = entries_[id];
  const bool is_complete =
      !entry.growing && !(*schema_)[id].is_list && dynamic_cast<InternTable*>(entry.relation.get()) == nullptr;
  if (is_complete && !entry.replica) entry.replica = entry.relation->replicate(storage_);
  if (entry.replica) {
    std::swap(entry.relation, entry.replica);
  } else {
    drop_indexes(id);
    // Until it has left, it is counted where it was.
    backend().pool().set_other_bytes(0);
    entry.relation->move_to(storage_);
  }
  charge_host_memory();
}

FactList& Catalog::list(RelationId id) {
  Entry& entry = entries_[id];
  if (!entry.relation) entry.relation = std::make_unique<FactList>(storage_, (*schema_)[id].columns.size());
  return dynamic_cast<FactList&>(relation(id));
}

void Catalog::take_back(RelationId list, u64 rows) {
  this->list(list).take_back(rows);
  drop_indexes(list);
  entries_[list] = {std::move(entries_[list].relation)};
}

u64 Catalog::settled_rows(RelationId list) const {
  return has_storage(list) ? dynamic_cast<const FactList&>(peek(list)).settled() : 0;
}

void Catalog::settle_lists() {
  for (RelationId id = schema_->first_given; schema_->is_given(id); ++id)
    if (has_storage(id)) dynamic_cast<FactList&>(*entries_[id].relation).settle();
}

void Catalog::create(RelationId id, std::vector<Range> ranges, u64 rows, Derivations derivations, bool is_recursive) {
  adopt(id, std::make_unique<DerivedRelation>(storage_, std::move(ranges), rows, derivations, is_recursive));
  entries_[id].growing = true;
}

void Catalog::reopen(RelationId id) {
  derived(id).prepare_to_grow();
  entries_[id].growing = true;
  for (auto index = indexes_.lower_bound({id}); index != indexes_.lower_bound({id + 1}); ++index)
    index->second->expect_growth();
}

void Catalog::lay_out(RelationId id, std::vector<Range> ranges) {
  drop_indexes(id);
  derived(id).lay_out(std::move(ranges));
}

bool Catalog::insert(RelationId id, relational::RowsView rows) {
  const bool has_widened = derived(id).insert(rows);
  if (has_widened) drop_indexes(id);
  return has_widened;
}

void Catalog::rewind_round(RelationId id) {
  drop_indexes(id);
  dynamic_cast<DerivedRelation&>(*entries_[id].relation).rewind_round();
}

void Catalog::finish(RelationId id) {
  Entry& entry = entries_[id];
  auto& relation = dynamic_cast<DerivedRelation&>(*entry.relation);
  entry.growing = false;
  if (relation.has_tombstones() || !updatable_) drop_indexes(id);
  for (const planner::ColumnSet key : {planner::column_bit(0), planner::column_bit(1)})
    drop_index({id, key, planner::Holding::Bits});
  if (relation.has_tombstones()) {
    entry.sample.reset();
    relation.compact(updatable_);
  }
  if (!updatable_) relation.size() == 0 ? drop(id) : relation.shrink();
}

std::unique_ptr<StoredRelation> Catalog::release(RelationId id) {
  drop_indexes(id);
  return std::exchange(entries_[id], {}).relation;
}

void Catalog::adopt(RelationId id, std::unique_ptr<StoredRelation> relation) { entries_[id] = {std::move(relation)}; }

void Catalog::drop_indexes(RelationId id) {
  for (Indexes* indexes : {&indexes_, &other_indexes_})
    indexes->erase(indexes->lower_bound({id}), indexes->lower_bound({id + 1}));
}

void Catalog::drop_lookups(RelationId id) {
  drop_indexes(id);
  entries_[id].replica.reset();
  if (has_storage(id)) entries_[id].relation->drop_set();
}

void Catalog::settle_memo(RelationId id) {
  if (!updatable_ || !(*schema_)[id].aggregate) return;
  settle(id, Seconds{});
  if (has_storage(id)) memo(id).settle();
}

bool Catalog::is_settled_memo(RelationId id) const {
  return entries_[id].cost && (!has_storage(id) || dynamic_cast<const Memo&>(peek(id)).is_worth_keeping());
}

void Catalog::drop_answers(bool keeps_settled) {
  for (RelationId id = 0; id < entries_.size(); ++id) {
    const planner::Responder* const responder = (*schema_)[id].responder.get();
    if (responder != nullptr && !(keeps_settled && is_settled_memo(id))) drop(id);
    if (const auto* aggregation = std::get_if<planner::Aggregation>(responder)) {
      drop(aggregation->pending);
      drop(aggregation->bindings);
    }
  }
}

void Catalog::clear() {
  indexes_.clear();
  other_indexes_.clear();
  for (RelationId id = 0; id < entries_.size(); ++id)
    if (!schema_->is_given(id)) entries_[id] = {};
}

void Catalog::recover() {
  indexes_.clear();
  drop_answers();
  export_records();
  for (const auto& [arity, table] : schema_->record_tables) drop(table);
  if (!can_spill()) return;
  // The tables of renumbered identifiers must stay, but may have lost their sets. Moving builds those again.
  for (Entry& entry : entries_) {
    if (dynamic_cast<InternTable*>(entry.relation.get()) == nullptr) continue;
    Backend& present = backend();
    use(*host_);
    entry.relation->move_to(storage_);
    use(present);
  }
}

Index& Catalog::index(const planner::IndexKey& key) {
  // The relation comes first, as moving it drops its indexes.
  const StoredRelation& rows = relation(key.relation);
  if (const auto known = indexes_.find(key); known != indexes_.end()) {
    known->second->follow_log();
    return *known->second;
  }
  if (key.holding == planner::Holding::OrderedRun)
    return *indexes_.emplace(key, std::make_unique<OrderedIndex>(storage_, rows, key)).first->second;
  if (key.holding == planner::Holding::Bits)
    return *indexes_.emplace(key, std::make_unique<BitIndex>(backend(), rows, key)).first->second;
  const double keys = sample(key.relation).spread(key.columns).keys;
  const Growth growth = is_growing(key.relation) ? Growth::Now : updatable_ ? Growth::Later : Growth::Never;
  return *indexes_.emplace(key, std::make_unique<KeyedIndex>(storage_, rows, key, keys, growth)).first->second;
}

void Catalog::list_index_buffers(RelationId id, BufferList& buffers) const {
  for (const Indexes* indexes : {&indexes_, &other_indexes_})
    for (auto index = indexes->lower_bound({id}); index != indexes->lower_bound({id + 1}); ++index)
      index->second->list_buffers(buffers);
}

void Catalog::export_records() {
  for (const auto& [arity, table] : schema_->record_tables) {
    const u64 known = records_.all(arity).size() / arity;
    if (rows(table) <= known) continue;
    const std::span<Value> fields = records_.extend(arity, rows(table) - known);
    backend().download(fields.data(), peek(table).rows().words.row(known), fields.size_bytes());
  }
}

u64 Catalog::record_bytes() {
  u64 values = 0;
  for (const auto& [arity, table] : schema_->record_tables)
    values += std::max(arity * rows(table), records_.all(arity).size());
  return values * sizeof(Value);
}

void Catalog::import_records() {
  for (const auto& [arity, table] : schema_->record_tables) {
    const u64 known = records_.all(arity).size() / arity;
    if (const u64 held = rows(table); held < known)
      intern_table(table).append(records_.all(arity).subspan(held * arity), known - held);
  }
}

}  // namespace warplog::runtime
