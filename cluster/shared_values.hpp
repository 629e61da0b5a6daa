#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "cluster/communicator.hpp"
#include "cluster/distribution.hpp"
#include "runtime/evaluation/execution/executor.hpp"

namespace warplog::cluster {

/// Keeps one numbering of symbols and records over all ranks: only the first makes new ones, and the others follow.
/// All ranks make each call.
class SharedValues {
 public:
  /// The tables must be the same on all ranks.
  SharedValues(Communicator& ranks, runtime::SymbolTable& symbols, runtime::RecordTable& records);

  /// Gives the others what the first rank's host has got since the last time.
  void publish();
  /// Each rank but the first has a table of its own. Returns the numbers that its symbols get, rank after rank.
  std::vector<Value> intern(const runtime::SymbolTable& own);
  /// Answers all ranks' requests in these memos of planner::SharedValues, and publishes what that has made.
  void answer(runtime::Executor& executor, std::span<const RelationId> memos);

 private:
  void publish_symbols();
  void publish_records();

  Communicator& ranks_;
  runtime::SymbolTable& symbols_;
  runtime::RecordTable& records_;
  std::size_t shared_symbols_;
  std::map<std::size_t, std::size_t> shared_fields_;  ///< By the number that a record has.
};

}  // namespace warplog::cluster
