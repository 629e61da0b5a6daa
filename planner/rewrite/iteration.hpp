// The rules of a component that iterates. Its rounds are numbered, and each takes three rounds of an ordinary stratum:
//
//   1. the last round's changes lead to the groups that they touch, and the rows that it dropped die;
//   2. the rules derive those groups again, and their present rows are listed;
//   3. what is in only one of the two is the round's change.
//
// A group is the rows that agree in the columns which every rule binds without reading an aggregate of the component.
// In step 1 the state has both the rows that came and those that went, so it shows every binding that has changed.
#pragma once

#include <optional>
#include <vector>

#include "planner/schema.hpp"
#include "planner/tuning.hpp"

namespace warplog::planner {

/// Some rounds of the component, as one stratum. Its logs keep all that happened in them, so a long iteration takes
/// several epochs.
struct Epoch {
  /// Each row of these two ends in the round in which it came, or changed.
  struct Member {
    RelationId relation = 0;
    RelationId state = 0;
    RelationId changes = 0;
  };

  std::vector<Member> members;
  std::vector<Stratum> strata;  ///< Its own is the last.
};

/// Where the epoch before has stopped. That round is number 1 of the next.
struct EpochStart {
  std::vector<Epoch::Member> members;
  Value round = 0;
};

/// It ends after `last_round`, or after a round that brings a member's changes to `most_changes`.
Epoch make_epoch(const Stratum& component, const std::optional<EpochStart>& start, Value last_round, u64 most_changes,
                 Schema& schema, Tuning tuning);

/// `to(x…) :- stamped(x…, round)`.
Rule unstamping_rule(RelationId stamped, const Term& round, RelationId to, const Schema& schema,
                     const frontend::Position& position);

}  // namespace warplog::planner
