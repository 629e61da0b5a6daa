#include "runtime/evaluation/storage/first_rows.hpp"

#include <algorithm>
#include <cmath>

#include "planner/domain.hpp"
#include "runtime/evaluation/storage/sorted_rows.hpp"

namespace warplog::runtime {
namespace {

using frontend::Kind;
using relational::RowOrder;
using relational::RowRef;

u64 square_root(u64 number) { return static_cast<u64>(std::sqrt(static_cast<double>(number))); }

std::vector<OrderKey> with_other_columns(Order order, u32 arity) {
  std::vector<OrderKey> keys(order.begin(), order.end());
  for (u32 column = 0; column < arity; ++column)
    if (std::ranges::count(order, column, &OrderKey::column) == 0) keys.push_back({column});
  return keys;
}

/// `room` is a guess at how many there are.
Vector<RowRef> list_up_to(Backend& backend, const RowOrder& order, const RowRef* pivot, u64 room) {
  for (;;) {
    const auto list = Vector<RowRef>::uninitialised(backend, room);
    const auto counter = Vector<u64>::zeros(backend, 1);
    backend.run(relational::ListRowsUpTo{order, pivot, list.view(), counter.data()});
    const u64 count = counter.to_host().front();
    if (count <= room) return list.copy_to(backend, count, count);
    room = count;
  }
}

/// As in Floyd and Rivest's selection, a sorted sample gives a pivot that most likely lies a little past the last row
/// that is wanted. One pass then lists the rows up to it, unsorted.
Vector<RowRef> select(Backend& backend, const RowOrder& order, u64 wanted) {
  const u64 rows = order.rows.words.rows();
  if (wanted < rows / 4) {
    const u64 stride = square_root(rows) / 2 + 1;
    const auto sample = Vector<RowRef>::uninitialised(backend, rows / stride);
    backend.run(relational::SampleRows{order, stride, sample.view()});
    backend.sort(sample.view(), order);
    const u64 expected = wanted / stride;
    for (u64 rank = expected + 2 * square_root(expected) + 2; rank < sample.rows() / 2; rank *= 2) {
      const u64 room = (rank + 4 * square_root(rank) + 4) * stride;
      Vector<RowRef> list = list_up_to(backend, order, sample.data() + rank, room);
      if (list.rows() >= wanted) return list;
    }
  }
  auto all = Vector<RowRef>::uninitialised(backend, rows);
  backend.run(relational::ListRows{order, all.view()});
  return all;
}

}  // namespace

Vector<RowRef> list_first_rows(Backend& backend, const StoredRelation& relation, std::span<const Kind> kinds,
                               SymbolRanks& ranks, Order order, u64 wanted) {
  std::vector<OrderKey> keys = with_other_columns(order, static_cast<u32>(kinds.size()));
  const auto kind_of = [&](OrderKey key) { return kinds[key.column]; };
  keys.erase(std::ranges::find(keys, Kind::Record, kind_of), keys.end());
  const auto symbol_ranks = std::ranges::count(keys, Kind::Symbol, kind_of) > 0
                                ? ranks.view(SymbolOrder::ByText, backend)
                                : relational::VectorView<const Value>{};

  // A view of the same rows whose columns are the keys.
  std::vector<relational::Column> places;
  std::vector<relational::SortColumn> sorts;
  for (const OrderKey key : keys) {
    places.push_back(relation.layout().columns[key.column]);
    relational::SortColumn& sort = sorts.emplace_back(
        sort_column(planner::domain_of(kind_of(key)), relation.ranges()[key.column], symbol_ranks.rows()));
    sort.descends = key.descends;
  }
  const auto columns = Vector<relational::Column>::from_host(backend, places);
  const auto sort_columns = Vector<relational::SortColumn>::from_host(backend, sorts);
  const RowOrder by_keys{{relation.rows().words, columns.view()}, sort_columns.data(), symbol_ranks.data()};

  Vector<RowRef> list = select(backend, by_keys, keys.empty() ? relation.size() : wanted);
  if (keys.size() == kinds.size()) backend.sort(list.view(), by_keys);
  return list;
}

}  // namespace warplog::runtime
