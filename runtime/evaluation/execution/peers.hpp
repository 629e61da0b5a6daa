#pragma once

namespace warplog::runtime {

/// Other processes that run the same stratum on other rows. Each call waits for them.
class Peers {
 public:
  Peers() = default;
  Peers(const Peers&) = delete;
  Peers& operator=(const Peers&) = delete;
  virtual ~Peers() = default;

  /// Answers the requests in all memos of planner::SharedValues.
  virtual void answer_requests() = 0;

  struct Round {
    bool has_changed = false;  ///< In any process.
    bool has_widened = false;  ///< A relation of this one has a new layout.
    bool gives_up = false;     ///< All leave the stratum unfinished.
  };
  /// After a round's rules: sends the rows that others own, and adds theirs.
  virtual Round exchange_rows() = 0;
};

}  // namespace warplog::runtime
