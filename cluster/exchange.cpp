#include "cluster/exchange.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace warplog::cluster {
namespace {

using relational::RowsView;
using relational::Vector;
using relational::Word;
using Kind = Distribution::Kind;

/// A CPU's chunk should stay in its caches, while a GPU's must be worth its launches.
u64 wished_buffer_bytes(relational::Backend& backend) {
  const u64 wished = u64{backend.stream() == nullptr ? 16U : 64U} << 20;
  return std::clamp<u64>(backend.pool().available() / 8, u64{64} << 10, wished);
}

/// A hash gives one rank a little more than its share.
u64 expected_rows(u64 rows, const Distribution& to, unsigned ranks) {
  return to.is_split() ? rows / ranks / 16 * 17 + 64 : rows;
}

RowsView rows_in(void* buffer, u64 first, u64 count, const planner::RowLayout& layout,
                 const Vector<relational::Column>& columns) {
  return {{static_cast<Word*>(buffer) + first * layout.words, count, layout.words}, columns.view()};
}

}  // namespace

u64 Exchange::rows_to_send(const Shipment& shipment) const {
  const bool has_rows =
      catalog_.has_storage(shipment.source) && (shipment.from.kind != Kind::OnFirst || ranks_.is_first());
  return has_rows ? catalog_.peek(shipment.source).rows_so_far() : 0;
}

std::vector<Exchange::Manifest> Exchange::announce(std::span<const Shipment> shipments) {
  // One list holds all, as each collective operation costs a wait: the buffer that this rank wishes for, then each
  // shipment's rows and the bounds of its columns.
  std::vector<Value> own{static_cast<Value>(wished_buffer_bytes(catalog_.backend()))};
  for (const Shipment& shipment : shipments) {
    const u64 rows = rows_to_send(shipment);
    own.push_back(static_cast<Value>(rows));
    const std::vector<Range> ranges = rows == 0
                                          ? std::vector<Range>(catalog_.schema()[shipment.source].columns.size())
                                          : shipment.from.value_ranges(catalog_.ranges(shipment.source), ranks_.size());
    for (const Range& range : ranges) own.insert(own.end(), {range.low, range.high});
  }
  std::vector<Manifest> manifests(shipments.size());
  most_buffer_bytes_ = ~u64{0};
  for (const std::vector<Value>& list : ranks_.all_gather(own)) {
    auto next = list.begin();
    most_buffer_bytes_ = std::min(most_buffer_bytes_, static_cast<u64>(*next++));
    for (std::size_t at = 0; at < shipments.size(); ++at) {
      Manifest& manifest = manifests[at];
      const auto rows = static_cast<u64>(*next++);
      manifest.most_rows = std::max(manifest.most_rows, rows);
      manifest.rows = shipments[at].from.kind == Kind::OnAll ? rows : manifest.rows + rows;
      manifest.ranges.resize(catalog_.schema()[shipments[at].source].columns.size());
      for (Range& range : manifest.ranges) range = range.hull({*next++, *next++});
    }
  }
  return manifests;
}

bool Exchange::deliver(std::span<const Shipment> shipments) {
  const std::vector<Manifest> manifests = announce(shipments);
  bool has_widened = false;
  for (std::size_t at = 0; at < shipments.size(); ++at)
    for (const auto& [to, target] : shipments[at].targets) {
      if (manifests[at].rows > 0 && catalog_.peek(target).rows_so_far() == 0)
        catalog_.relation(target).expect_rows(expected_rows(manifests[at].rows, to, ranks_.size()));
      has_widened |= send(shipments[at], manifests[at], to, target);
    }
  return has_widened;
}

void Exchange::copy(const Shipment& shipment) {
  const Manifest manifest = announce({&shipment, 1}).front();
  for (const auto& [to, target] : shipment.targets) {
    const bool has_it = ranks_.is_first() ? target == shipment.source : to.kind == Kind::OnFirst;
    const bool makes_it = !has_it && !catalog_.schema()[target].is_list && manifest.rows > 0;
    if (makes_it)
      catalog_.create(target, to.stored_ranges(manifest.ranges, ranks_.size()),
                      expected_rows(manifest.rows, to, ranks_.size()), runtime::Derivations::Distinct, false);
    send(shipment, manifest, to, target);
    if (!makes_it) continue;
    runtime::StoredRelation& made = catalog_.relation(target);
    made.truncate(made.rows_so_far());
    catalog_.finish(target);
  }
}

bool Exchange::send(const Shipment& shipment, const Manifest& manifest, const Distribution& to, RelationId target) {
  if (manifest.rows == 0) return false;
  const unsigned rank = ranks_.rank();
  const planner::RowLayout layout = planner::lay_out_rows(to.stored_ranges(manifest.ranges, ranks_.size()));
  const auto columns = Vector<relational::Column>::from_host(catalog_.backend(), layout.columns);
  const u64 row_bytes = layout.words * sizeof(Word);
  // One rank may own a whole chunk, and may get one from every rank.
  const u64 bytes_per_row = std::max<u64>(row_bytes, 1) * ranks_.size();
  const u64 worthwhile_bytes =
      shipment.recurs ? most_buffer_bytes_ : std::max(manifest.most_rows * row_bytes / 2, most_buffer_bytes_ / 8);
  const u64 chunk_rows =
      std::clamp<u64>(std::min(most_buffer_bytes_, worthwhile_bytes) / bytes_per_row, 1, manifest.most_rows);
  if (!buffers_ || !buffers_->hold(chunk_rows * bytes_per_row))
    buffers_.emplace(catalog_, std::bit_ceil(chunk_rows * bytes_per_row));

  const u64 own_rows = rows_to_send(shipment);
  bool has_widened = false;
  for (u64 first = 0; first < manifest.most_rows; first += chunk_rows) {
    std::vector<Communicator::Region> regions(ranks_.size());
    if (first < own_rows)
      regions = partition(shipment, to, first, std::min(chunk_rows, own_rows - first),
                          rows_in(buffers_->outgoing(), 0, chunk_rows * ranks_.size(), layout, columns));
    const Communicator::Region own = std::exchange(regions[rank], {});
    if (own.rows > 0 && target != shipment.source)
      has_widened |= receive(target, rows_in(buffers_->outgoing(), own.first, own.rows, layout, columns));
    if (shipment.from.kind == Kind::OnAll) continue;
    u64 received = 0;
    for (const u64 rows : buffers_->all_to_all(ranks_, regions, row_bytes))
      if (rows > 0)
        has_widened |= receive(
            target, rows_in(buffers_->incoming(), std::exchange(received, received + rows), rows, layout, columns));
  }
  return has_widened;
}

std::vector<Communicator::Region> Exchange::partition(const Shipment& shipment, const Distribution& to, u64 first,
                                                      u64 count, RowsView outgoing) {
  relational::Backend& backend = catalog_.backend();
  const unsigned ranks = ranks_.size();
  const Distribution& from = shipment.from;
  RowsView rows = catalog_.relation(shipment.source).view().log;
  rows.words = rows.words.slice(first, count);
  std::vector<u64> starts(ranks);
  for (unsigned rank = 0; rank < ranks; ++rank) starts[rank] = rank * (outgoing.words.rows() / ranks);
  const auto ends = Vector<u64>::from_host(backend, starts);
  const auto heavy_keys = Vector<Value>::from_host(backend, to.heavy_keys);
  backend.run(relational::PartitionRows{.from = rows,
                                        .local_column = from.numbers_locally ? from.column : relational::kNoColumn,
                                        .rank = ranks_.rank(),
                                        .local_partitioning = from.partitioning(ranks),
                                        .key = to.is_split() ? to.column : relational::kNoColumn,
                                        .partitioning = to.partitioning(ranks),
                                        .numbers_locally = to.numbers_locally,
                                        .heavy_keys = heavy_keys.view(),
                                        .copies_heavy_keys = to.copies_heavy_keys,
                                        .to = outgoing,
                                        .ends = ends.data()});
  const std::vector<u64> reached = ends.to_host();
  std::vector<Communicator::Region> regions;
  for (unsigned rank = 0; rank < ranks; ++rank) {
    const unsigned region = to.kind == Kind::OnAll ? 0 : rank;
    regions.push_back({starts[region], reached[region] - starts[region]});
  }
  return regions;
}

bool Exchange::receive(RelationId target, RowsView rows) {
  if (!catalog_.schema()[target].is_list) return catalog_.insert(target, rows);
  const auto values = catalog_.list(target).append_blank(rows.words.rows());
  catalog_.backend().run(relational::UnpackRows{rows, 0, values});
  catalog_.backend().finish();
  return false;
}

}  // namespace warplog::cluster
