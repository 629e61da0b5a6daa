// In which round a row came. A row's first derivation has only premises of earlier rounds, also after updates.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "runtime/explain/explainer.hpp"

namespace warplog::runtime {

[[nodiscard]] u64 round_at(const std::vector<RoundMark>& marks, u64 place);

/// Looks for rows of one relation in its log, backwards from a round. Premises tend to stand just before what follows
/// from them, so it reads the latest rows first, and more with each step.
class RoundSearch {
 public:
  RoundSearch(const Explainer& explainer, RelationId relation, const std::set<std::vector<Value>>& rows,
              u64 before_round);

  /// Adds the rounds of the rows that it finds. Returns false if there was nothing left to read.
  bool step(std::map<Fact, u64>& rounds);

 private:
  const Explainer& explainer_;
  RelationId relation_;
  std::vector<Value> wanted_;
  u64 count_;
  u64 before_round_;
  std::optional<u64> end_;  ///< Of the part that is still to be read.
  u64 window_;
};

}  // namespace warplog::runtime
