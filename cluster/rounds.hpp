#pragma once

#include <functional>

#include "cluster/context.hpp"
#include "cluster/planning/local_stratum.hpp"
#include "runtime/evaluation/execution/peers.hpp"

namespace warplog::cluster {

/// Keeps the ranks' rounds of one stratum in step. A rank that has ended its round serves the requests of the others
/// until all have.
class Rounds final : public runtime::Peers {
 public:
  /// `gives_up` hears, on all ranks, how many rows the stratum's relations have after each round.
  Rounds(RunContext& context, const planner::Stratum& whole, const LocalStratum& local,
         std::function<bool(u64 rows)> gives_up)
      : context_(context), whole_(whole), local_(local), gives_up_(std::move(gives_up)) {}

  void answer_requests() override;
  Round exchange_rows() override;

 private:
  /// What a rank reports. It travels as one word.
  struct State {
    bool asks = false;
    bool sends = false;
    bool has_changed = false;
    u64 rows = 0;
  };

  [[nodiscard]] State own_state() const;
  /// Of all ranks together.
  State reduce(const State& own);
  bool empty_outboxes();

  RunContext& context_;
  const planner::Stratum& whole_;
  const LocalStratum& local_;
  std::function<bool(u64)> gives_up_;
};

}  // namespace warplog::cluster
