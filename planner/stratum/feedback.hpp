// Corrects the estimates of a plan by the bindings that its launches have counted.
#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "planner/stratum/pipeline.hpp"

namespace warplog::planner {

/// The bindings that left each stage of a pipeline during some time, where that is known.
using CountedRows = std::vector<std::optional<u64>>;

/// What running a stratum's plans has shown about its rules.
class Feedback {
 public:
  /// Corrects each join whose estimate the counts rule out. As counting began and ended, up to `in_flight` bindings of
  /// each stage were between arriving and being joined.
  void learn(const Pipeline& pipeline, const CountedRows& rows, u64 in_flight, Statistics& statistics,
             const Tuning& tuning);

  [[nodiscard]] std::vector<Correction> corrections_of(const Variant& variant) const;

  u64 rounds = 0;            ///< That its loop has run.
  double work_at_stake = 0;  ///< The bindings that would be done again if an order changed.

 private:
  std::map<std::pair<const Rule*, std::optional<u32>>, std::vector<Correction>> corrections_;
};

}  // namespace warplog::planner
