#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tests/oracle/dice.hpp"
#include "tests/oracle/model.hpp"
#include "tests/oracle/vocabulary.hpp"

namespace warplog::oracle {

/// Which of two values in a column a subsumption prefers.
enum class Preference : std::uint8_t { Lower, Higher, MoreBits };

/// What a rule may use. Relations are numbered by stratum.
struct Scope {
  const std::vector<Relation>& relations;
  const Vocabulary& vocabulary;
  std::size_t complete_count = 0;  ///< Those before it belong to earlier strata.
  /// For the last columns of a stratum's only relation, if it is recursive and subsumptive. Rules use these costs only
  /// to compute costs, and monotonically, so that whatever a dominated row derives is dominated too.
  std::vector<Preference> costs;
  bool iterates = false;  ///< Whether rules may negate and aggregate the relations of their own stratum.
};

[[nodiscard]] Rule generate_rule(const Scope& scope, std::size_t head, bool recursive, Dice& dice);

}  // namespace warplog::oracle
