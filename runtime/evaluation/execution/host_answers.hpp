#pragma once

#include <span>
#include <vector>

#include "runtime/evaluation/execution/host.hpp"
#include "runtime/evaluation/execution/watchdog.hpp"
#include "runtime/evaluation/storage/catalog.hpp"

namespace warplog::runtime {

/// Requests in the host's memory, one after the other.
struct RequestBatch {
  std::span<const Value> values;
  u64 count = 0;
  /// The requests in ascending order, if a back end has sorted them.
  std::span<const relational::RowRef> order;

  std::span<const Value> operator[](u64 request) const {
    return values.subspan(request * (values.size() / count), values.size() / count);
  }
};

/// Answers the requests that need the host: calls, users' aggregates and the joins of lattices. Answers start as zeros,
/// and are incomplete if the run has been interrupted.
class HostAnswers {
 public:
  HostAnswers(Catalog& catalog, Host& host, const Watchdog& watchdog)
      : catalog_(catalog), host_(host), watchdog_(watchdog) {}

  /// Whether `answer` serves the memo. It needs no work of a back end.
  [[nodiscard]] bool serves(RelationId memo) const;
  /// If so, the host must have all records first, and may make new ones.
  [[nodiscard]] bool uses_records(RelationId memo) const;
  void answer(RelationId memo, const RequestBatch& requests, std::span<relational::Answer> answers);

  /// The aggregation's bindings must have been derived.
  void fold(const planner::Aggregation& aggregation, const RequestBatch& requests,
            std::span<relational::Answer> answers);

 private:
  void call_in_turn(const planner::Calls& calls, const RequestBatch& requests, std::span<relational::Answer> answers);
  void call(const frontend::Call& call, const RequestBatch& requests, std::span<relational::Answer> answers);
  void call_once(const frontend::Call& call, std::span<const Value> arguments, relational::Answer& answer,
                 Allowance& allowance);
  void call_in_parallel(const frontend::Call& call, const RequestBatch& requests, std::span<const u64> order,
                        std::span<relational::Answer> answers, Allowance& allowance);
  void join(LatticeTable& table, const RequestBatch& requests, std::span<relational::Answer> answers);

  Catalog& catalog_;
  Host& host_;
  const Watchdog& watchdog_;
};

}  // namespace warplog::runtime
