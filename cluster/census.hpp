// Fills the statistics from the ranks' parts of relations. All ranks make each call, with the same relations.
#pragma once

#include <set>

#include "cluster/directory.hpp"
#include "cluster/statistics.hpp"

namespace warplog::cluster {

class Census {
 public:
  Census(Communicator& ranks, runtime::Catalog& catalog, const Directory& directory, GlobalStatistics& statistics)
      : ranks_(ranks), catalog_(catalog), directory_(directory), statistics_(statistics) {}

  // These pass over what the statistics have.

  void count(const std::set<RelationId>& relations);
  /// Also their ranges and samples.
  void measure(const std::set<RelationId>& relations);

 private:
  /// This rank's rows, the size of its sample, its ranges, and the sample.
  void describe(RelationId id, std::vector<Value>& list);

  Communicator& ranks_;
  runtime::Catalog& catalog_;
  const Directory& directory_;
  GlobalStatistics& statistics_;
};

}  // namespace warplog::cluster
