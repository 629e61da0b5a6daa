#include "runtime/evaluation/storage/ordered_index.hpp"

#include <algorithm>

#include "runtime/evaluation/storage/sorted_rows.hpp"

namespace warplog::runtime {
namespace {

using relational::Arc;
using relational::Domain;
using relational::SortColumn;
using relational::SummaryTree;

SortColumn sort_column_of(const StoredRelation& relation, planner::OrderedColumn column) {
  return sort_column(column.domain, relation.ranges()[column.number], ~u64{0});
}

Arc keys_of(const StoredRelation& relation, planner::OrderedColumn column) {
  const SortColumn sorted = sort_column_of(relation, column);
  const Range range = relation.ranges()[column.number];
  const bool is_narrow = column.domain == Domain::Signed || (column.domain != Domain::Symbol && range.low >= 0);
  return is_narrow ? Arc{sorted.least, sorted.least + range.span()} : Arc{0, ~u64{0}};
}

}  // namespace

OrderedIndex::OrderedIndex(const StorageContext& storage, const StoredRelation& relation, const planner::IndexKey& key)
    : storage_(storage), relation_(relation), summarised_(relation.layout().columns[key.summarised.number]) {
  std::vector<planner::OrderedColumn> listed;
  for (u32 number = 0; number < relation.ranges().size(); ++number)
    if ((key.columns & planner::column_bit(number)) != 0) listed.push_back({number});
  listed.push_back(key.order);

  std::vector<relational::Column> columns;
  std::vector<SortColumn> sort_columns;
  u32 bits = 0;
  for (const planner::OrderedColumn column : listed) {
    columns.push_back(relation.layout().columns[column.number]);
    bits += sort_columns.emplace_back(sort_column_of(relation, column)).bits;
  }
  Backend& backend = *storage.backend;
  columns_ = Vector<relational::Column>::from_host(backend, columns);
  sort_columns_ = Vector<SortColumn>::from_host(backend, sort_columns);
  list_ = Vector<relational::RowRef>::uninitialised(backend, 0);

  const bool orders_symbols = key.order.domain == Domain::Symbol;
  ordering_.order = {.rows = {.columns = columns_.view()},
                     .columns = sort_columns_.data(),
                     .prefixed = static_cast<u32>(listed.size() - (orders_symbols ? 1 : 0))};
  ordering_.has_whole_prefixes = bits <= 64 && !orders_symbols;
  ordering_.keys = keys_of(relation, key.order);
  ordering_.summary_keys = keys_of(relation, key.summarised);
  ordering_.tree.summary = key.summary;
  ordering_.tree.domain = key.summarised.domain;
}

void OrderedIndex::prepare(bool is_growing, const Value* symbol_keys) {
  // Each row is then sorted about log n times, and there are about log n segments.
  constexpr u64 kSegmentRatio = 4;
  const u64 rows = relation_.size();
  const bool is_due = is_growing ? cursor_.keys_full != 0 : cursor_.rows < rows || ordering_.segments > 1;
  if (!is_due && sent_.rows() > 0) return;

  u64* const starts = ordering_.segment_starts;
  u32 last = is_growing ? ordering_.segments : 0;
  while (last > 0 && starts[last] - starts[last - 1] <= kSegmentRatio * (rows - starts[last])) --last;
  const u64 first = starts[last];
  const bool has_new_tree = rows > list_.rows() && reserve(is_growing ? 2 * rows : rows);

  Backend& backend = *storage_.backend;
  ordering_.order.rows.words = relation_.rows().words;
  ordering_.order.symbol_ranks = symbol_keys;
  if (first < rows) {
    const relational::VectorView<relational::RowRef> segment = list_.view().slice(first, rows - first);
    backend.run(relational::ListRows{ordering_.order, segment, first});
    backend.sort(segment, ordering_.order);
    starts[ordering_.segments = last + 1] = rows;
    summarise(has_new_tree ? 0 : first);
  }
  sent_ = Vector<relational::Ordering>::from_host(backend, {&ordering_, 1});
  cursor_ = {.rows = rows};
}

bool OrderedIndex::reserve(u64 rows) {
  list_.grow(rows, cursor_.rows);
  ordering_.list = list_.data();
  SummaryTree& tree = ordering_.tree;
  if (tree.summary == relational::Summary::None) return false;
  u64 nodes = 0;
  tree.levels = 0;
  for (u64 below = 2; below > 1; rows = relational::divide_up(below = rows, SummaryTree::kFanout)) {
    tree.level_starts[tree.levels++] = nodes;
    nodes += relational::divide_up(rows, SummaryTree::kFanout) * SummaryTree::kFanout;
  }
  nodes_ = {};
  nodes_ = Vector<u64>::zeros(*storage_.backend, nodes);
  tree.nodes = nodes_.data();
  return true;
}

void OrderedIndex::summarise(u64 first) {
  u64 end = ordering_.sorted_rows();
  for (u32 level = 0; level < ordering_.tree.levels; ++level) {
    storage_.backend->run(relational::Summarise{ordering_.tree, level, first, end - first, list_.data(),
                                                relation_.rows().words, summarised_, relation_.view().tombstones});
    first /= SummaryTree::kFanout;
    end = relational::divide_up(end, SummaryTree::kFanout);
  }
}

relational::IndexView OrderedIndex::view(u32 relation) const {
  return {
      .ordering = sent_.data(), .key_capacity = storage_.tuning.longest_tail, .relation = relation, .cursor = cursor_};
}

void OrderedIndex::list_buffers(BufferList& buffers) const {
  buffers.insert(buffers.end(), {columns_.data(), sort_columns_.data(), list_.data(), nodes_.data(), sent_.data()});
}

}  // namespace warplog::runtime
