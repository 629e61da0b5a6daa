#pragma once

#include "relational/portable.hpp"

namespace warplog::relational {

enum class Status : u32 {
  Running,
  Converged,
  IterationLimit,
  Interrupted,
  Raised,        ///< Rule `subject` found an error, about the value `amount`.
  NeedsAnswers,  ///< The rules that ask must run again once their requests are answered.
  RoundEnded,    ///< A watched relation has new rows, or the journal is nearly full.
  NearlyFull,    ///< Relation `subject` has `amount` rows and needs more room soon.
  Full,          ///< Relation `subject` lost rows.
  OutOfRange,    ///< Relation `subject` could not store a value.
  IndexFull,     ///< Index `subject` needs room before rules can run.
  OverBudget,    ///< The plan has taken `amount` batches, and a better one may exist.
  Yielded,       ///< The launch has taken as long as one may, or a part of the rows is done.
  Contended,     ///< Choice domains take many passes to settle.
  NeedsRows,     ///< The round's rules have run, and other ranks may have rows for it.
};

/// How a launch ended: the one record that the host reads to learn it.
struct Receipt {
  Status status = Status::Running;
  bool changed = false;  ///< Whether the last finished round added a row.
  u64 total_rounds = 0;
  u64 rounds = 0;  ///< Of this loop.
  u32 subject = 0;
  u64 amount = 0;

  /// Otherwise the host sees to the cause and launches again.
  [[nodiscard]] bool is_final() const { return status <= Status::Raised; }
};

/// Owns a loop's receipt. Any worker may ask for the launch to end, and the first to ask writes the receipt.
class ConvergenceControl {
 public:
  ConvergenceControl() = default;
  ConvergenceControl(u64 rounds_so_far, u64 max_rounds) : max_rounds_(max_rounds) {
    receipt_.total_rounds = rounds_so_far;
  }

  /// Ends the launch with no work lost, so that the next one can go on in the middle of the round.
  WARPLOG_SHARED void stop(Status status, u32 subject = 0, u64 amount = 0) {
    if (stopping() || atomic::swap_if(claimed_, 0U, 1U) != 0) return;
    receipt_.status = status;
    receipt_.subject = subject;
    receipt_.amount = amount;
  }

  /// Ends the launch because a binding was lost: the round has to be run again.
  WARPLOG_SHARED void spoil(Status status, u32 subject, u64 amount = 0) {
    stop(status, subject, amount);
    atomic::store(spoiled_, 1U);
  }

  [[nodiscard]] WARPLOG_SHARED bool stopping() { return atomic::load(claimed_) != 0; }
  [[nodiscard]] WARPLOG_SHARED bool spoiled() { return atomic::load(spoiled_) != 0; }

  // The rest is for one thread, between kernels or between launches.

  WARPLOG_SHARED void end_round(bool changed, bool counts) {
    receipt_.changed = changed;
    if (!counts) return;
    ++receipt_.rounds;
    ++receipt_.total_rounds;
  }

  [[nodiscard]] WARPLOG_SHARED bool out_of_rounds() const { return receipt_.total_rounds >= max_rounds_; }
  [[nodiscard]] WARPLOG_SHARED const Receipt& receipt() const { return receipt_; }

  void rearm() {
    claimed_ = spoiled_ = 0;
    receipt_.status = Status::Running;
  }

 private:
  u32 claimed_ = 0;
  u32 spoiled_ = 0;
  Receipt receipt_;
  u64 max_rounds_ = 0;
};

}  // namespace warplog::relational
