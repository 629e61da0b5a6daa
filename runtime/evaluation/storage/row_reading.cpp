#include "runtime/evaluation/storage/row_reading.hpp"

#include <algorithm>

#include "planner/domain.hpp"
#include "runtime/evaluation/storage/range_reader.hpp"
#include "runtime/evaluation/storage/sorted_rows.hpp"

namespace warplog::runtime {
namespace {

using frontend::Kind;

constexpr u64 kValuesPerChunk = u64{1} << 20;
constexpr u64 kLeastChunkRows = 64;
/// A GPU's sort holds the list twice.
constexpr u64 kSortBytesPerRow = 2 * sizeof(relational::RowRef) + 2;

/// `unpack` fills a chunk, from the given row on.
void read_in_chunks(Catalog& catalog, u64 rows, u32 arity, const RowSink& sink,
                    const std::function<void(u64 first, relational::TensorView<Value> chunk)>& unpack) {
  Backend& backend = catalog.backend();
  // A chunk is held twice: by the back end, and by the host.
  const u64 chunk_values = std::min(kValuesPerChunk, backend.pool().available() / 4 / sizeof(Value));
  const u64 chunk_rows = std::clamp<u64>(chunk_values / std::max(arity, 1U), std::min(rows, kLeastChunkRows), rows);
  const auto chunk = Tensor<Value>::uninitialised(backend, chunk_rows, arity);
  const HostReservation copy(catalog, chunk.view().bytes());
  std::vector<Value> values;
  for (u64 first = 0; first < rows; first += chunk_rows) {
    const u64 count = std::min(chunk_rows, rows - first);
    unpack(first, chunk.view().slice(0, count));
    values.resize(count * arity);
    backend.download(values.data(), chunk.data(), values.size() * sizeof(Value));
    sink(values, count);
  }
}

void sort_and_read(Catalog& catalog, const StoredRelation& relation, std::span<const Kind> kinds, const RowSink& sink) {
  const auto list =
      sort_rows(catalog.backend(), relation.rows(), relation.ranges(), kinds, catalog.ranks(), SymbolOrder::ByText);
  read_listed(catalog, relation.rows(), list.view(), sink);
}

/// What the device has free for rows and their sort. Some is left for the chunks.
u64 room_to_sort(const Catalog& catalog, const planner::Signature& signature, u64 symbols) {
  const relational::Pool& pool = catalog.device()->pool();
  const u64 ranks = std::ranges::count(signature.columns, Kind::Symbol) > 0 ? symbols * sizeof(Value) : 0;
  const u64 chunk = kLeastChunkRows * (signature.columns.size() + 1) * sizeof(Value);
  const u64 room = (pool.capacity() - std::min(pool.capacity(), pool.buffer_bytes())) / 8 * 7;
  return room - std::min(room, ranks + 2 * chunk);
}

/// The catalog is on the host, and returns there after each slice.
void read_in_slices(Catalog& catalog, RelationId id, const RowSink& sink) {
  constexpr double kShareToFill = 0.7;
  Backend& host = catalog.backend();
  const planner::Signature& signature = catalog.schema()[id];
  const StoredRelation& relation = catalog.relation(id);
  const relational::Domain domain = planner::domain_of(signature.columns.front());
  const bool has_symbols = std::ranges::count(signature.columns, Kind::Symbol) > 0;
  const auto ranks =
      has_symbols ? Vector<Value>::copy_of(host, catalog.ranks().view(SymbolOrder::ByText, host)) : Vector<Value>{};
  const u64 fitting =
      room_to_sort(catalog, signature, ranks.rows()) / (relation.layout().words * sizeof(Word) + kSortBytesPerRow);

  const planner::Sample& sample = catalog.sample(id);
  std::vector<u64> keys(sample.drawn());
  for (u64 row = 0; row < keys.size(); ++row)
    keys[row] = relational::sort_key(domain, sample.value(row, 0), ranks.data());
  std::ranges::sort(keys);
  const double share =
      catalog.storage().tuning.always_spills
          ? 1.0 / 3
          : std::min(kShareToFill * static_cast<double>(fitting) / static_cast<double>(relation.size()), 1.0);
  const auto step = static_cast<std::size_t>(share * static_cast<double>(keys.size()));
  // Slices this small would each cost a pass over the relation.
  if (step == 0) return sort_and_read(catalog, relation, signature.columns, sink);

  RangeReader reader(catalog.storage(), relation, 0, domain, ranks.data());
  for (u64 low = 0;;) {
    const auto last = static_cast<std::size_t>(std::ranges::lower_bound(keys, low) - keys.begin()) + step;
    const u64 high = last >= keys.size() ? ~u64{0} : keys[last - 1];
    std::unique_ptr<StoredRelation> slice = reader.read(low, high, relation.ranges());
    // One key may have too many rows.
    if (slice->size() <= fitting) {
      catalog.use(*catalog.device());
      slice = slice->replicate(catalog.storage());
    }
    if (slice->size() > 0) sort_and_read(catalog, *slice, signature.columns, sink);
    slice.reset();
    catalog.use(host);
    if (high == ~u64{0}) return;
    low = high + 1;
  }
}

}  // namespace

void read_log(Catalog& catalog, relational::RowsView rows, const RowSink& sink) {
  read_in_chunks(catalog, rows.words.rows(), rows.arity(), sink, [&](u64 first, auto chunk) {
    catalog.backend().run(relational::UnpackRows{{rows.words.slice(first, chunk.rows()), rows.columns}, 0, chunk});
  });
}

void read_listed(Catalog& catalog, relational::RowsView rows, relational::VectorView<relational::RowRef> list,
                 const RowSink& sink) {
  read_in_chunks(catalog, list.rows(), rows.arity(), sink, [&](u64 first, auto chunk) {
    catalog.backend().run(relational::GatherRows{rows, list.slice(first, chunk.rows()), chunk});
  });
}

bool has_room_to_sort(const Catalog& catalog, RelationId id, u64 symbols) {
  return !catalog.storage().tuning.always_spills &&
         catalog.living_rows(id) * kSortBytesPerRow <= room_to_sort(catalog, catalog.schema()[id], symbols);
}

void read_sorted(Catalog& catalog, RelationId id, const RowSink& sink) {
  const std::vector<Kind>& kinds = catalog.schema()[id].columns;
  if (!catalog.has_spilled() || &catalog.backend() != catalog.host() || kinds.empty())
    return sort_and_read(catalog, catalog.relation(id), kinds, sink);
  catalog.spill();
  read_in_slices(catalog, id, sink);
}

}  // namespace warplog::runtime
