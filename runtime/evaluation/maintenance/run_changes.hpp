#pragma once

#include <map>
#include <memory>

#include "runtime/evaluation/storage/stored_relation.hpp"

namespace warplog::runtime {

class QueryContext;

/// The net difference that a run has made.
struct RunChanges {
  /// Either may be null. Those of an equivalence relation are of its labels.
  struct Rows {
    std::unique_ptr<StoredRelation> added;
    std::unique_ptr<StoredRelation> removed;
  };

  bool is_everything = false;  ///< There were no results before it.
  std::map<frontend::RelationId, Rows> of_relation;
};

/// The net difference of two runs, one after the other.
std::shared_ptr<const RunChanges> combine(const std::shared_ptr<const RunChanges>& first,
                                          const std::shared_ptr<const RunChanges>& second,
                                          const StorageContext& storage);

enum class Change : std::uint8_t { Added, Removed };

/// A relation with those rows of one of the program's, which must be as the run left it.
frontend::RelationId list_changes(QueryContext& context, const RunChanges& changes, frontend::RelationId relation,
                                  Change change);

}  // namespace warplog::runtime
