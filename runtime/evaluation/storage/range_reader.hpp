#pragma once

#include <memory>
#include <vector>

#include "runtime/evaluation/storage/stored_relation.hpp"

namespace warplog::runtime {

/// Copies a large relation's rows by ranges of one column's sort keys. It learns which keys each block of the log has,
/// so a relation that was derived in slices by that column is read only twice in all.
class RangeReader {
 public:
  /// The relation and the ranks must outlive it, in the memory of the context's back end.
  RangeReader(const StorageContext& storage, const StoredRelation& source, u32 column, relational::Domain domain,
              const Value* symbol_ranks = nullptr);

  /// Those with keys from `low` to `high`, which must lie within the ranges.
  [[nodiscard]] std::unique_ptr<StoredRelation> read(u64 low, u64 high, std::vector<Range> ranges);

 private:
  struct Keys {
    u64 least = 0;
    u64 greatest = ~u64{0};
  };

  StorageContext storage_;
  const StoredRelation& source_;
  u32 column_;
  relational::Domain domain_;
  const Value* symbol_ranks_;
  std::vector<Keys> blocks_;
};

}  // namespace warplog::runtime
