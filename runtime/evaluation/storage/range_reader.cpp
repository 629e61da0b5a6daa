#include "runtime/evaluation/storage/range_reader.hpp"

#include <algorithm>
#include <utility>

namespace warplog::runtime {
namespace {

constexpr u64 kBlockRows = u64{1} << 20;

}  // namespace

RangeReader::RangeReader(const StorageContext& storage, const StoredRelation& source, u32 column,
                         relational::Domain domain, const Value* symbol_ranks)
    : storage_(storage),
      source_(source),
      column_(column),
      domain_(domain),
      symbol_ranks_(symbol_ranks),
      blocks_(relational::divide_up(source.size(), kBlockRows)) {}

std::unique_ptr<StoredRelation> RangeReader::read(u64 low, u64 high, std::vector<Range> ranges) {
  using Totals = relational::SelectRows::Totals;
  Backend& backend = *storage_.backend;
  RowLog log(backend, planner::lay_out_rows(ranges), 0);
  u64 rows = 0;
  for (u64 block = 0; block < blocks_.size(); ++block) {
    if (blocks_[block].least > high || blocks_[block].greatest < low) continue;
    relational::RowsView from = source_.rows();
    from.words = from.words.slice(block * kBlockRows, std::min(kBlockRows, source_.size() - block * kBlockRows));
    if (const u64 most = rows + from.words.rows(); most > log.capacity()) log.grow(most + rows / 4, rows);
    const auto totals = Vector<Totals>::from_host(backend, std::array{Totals{rows}});
    backend.run(relational::SelectRows{from, column_, domain_, symbol_ranks_, low, high, log.first(log.capacity()),
                                       totals.data()});
    const Totals found = totals.to_host().front();
    rows = found.rows;
    blocks_[block] = {found.least, found.greatest};
  }
  return std::make_unique<StoredRelation>(storage_, std::move(ranges), std::move(log), rows);
}

}  // namespace warplog::runtime
