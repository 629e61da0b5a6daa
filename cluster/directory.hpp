#pragma once

#include <map>
#include <utility>

#include "cluster/exchange.hpp"
#include "runtime/evaluation/scratch.hpp"

namespace warplog::cluster {

/// Knows the copies of each relation, and makes those that are missing. A split copy is a scratch relation. Any other
/// is the relation itself, and one that it has not heard of is on the first rank.
class Directory {
 public:
  Directory(Communicator& ranks, runtime::Executor& executor, runtime::Scratch& scratch)
      : ranks_(ranks), executor_(executor), catalog_(executor.catalog), scratch_(scratch), exchange_(ranks, catalog_) {}

  [[nodiscard]] Exchange& exchange() { return exchange_; }

  [[nodiscard]] Copies copies_of(RelationId id) const;
  /// One that has each row once, or else all on every rank.
  [[nodiscard]] std::pair<Distribution, RelationId> source_of(RelationId id) const;
  /// The same, if this rank's part of it counts towards the whole.
  [[nodiscard]] std::optional<RelationId> own_part_of(RelationId id) const;

  /// A place for a copy that is yet to be derived or filled.
  RelationId declare(RelationId id, const Distribution& distribution);
  /// All ranks call it. The relation must be complete.
  RelationId require(RelationId id, const Distribution& distribution);

  /// Of a large relation, drops the copies that cost much memory, or that few rules could use.
  void trim(RelationId id);
  /// Leaves only that copy, as the relation itself, and forgets about it.
  void keep_only(RelationId id, const Distribution& distribution);
  void drop(RelationId id);

 private:
  Communicator& ranks_;
  runtime::Executor& executor_;
  runtime::Catalog& catalog_;
  runtime::Scratch& scratch_;
  Exchange exchange_;
  std::map<RelationId, Copies> copies_;
};

}  // namespace warplog::cluster
