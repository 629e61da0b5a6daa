#pragma once

#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "cluster/context.hpp"

namespace warplog::cluster {

/// Rids strata of their calls to deferred relations. The first rank answers a call on demand, from inputs that are
/// gathered there. A relation that turns out to be needed whole is derived as any other is. All ranks make each call.
class Calls {
 public:
  /// Derives a stratum on whichever ranks suit it, and returns whether it converged.
  using Deriver = std::function<bool(const planner::Stratum&, runtime::StratumReport&)>;

  Calls(RunContext& context, runtime::FreshRun& run, Deriver derive)
      : context_(context), run_(run), derive_(std::move(derive)) {}

  /// Returns the stratum as it reads the answers, unless something did not converge. The relations that only it needs
  /// are added to `temporaries`.
  std::optional<planner::Stratum> answer(const planner::Stratum& stratum, runtime::StratumReport& report,
                                         std::vector<RelationId>& temporaries);

 private:
  [[nodiscard]] bool is_pending(RelationId id) const;
  bool derive_whole(RelationId id, runtime::StratumReport& report);
  bool derive_part(const planner::Stratum& stratum, runtime::StratumReport& report);
  std::optional<RelationId> answer_on_first(const planner::Stratum& stratum, std::vector<planner::Rule>& rules,
                                            std::vector<RelationId>& temporaries);

  RunContext& context_;
  runtime::FreshRun& run_;
  Deriver derive_;
  std::set<const planner::Deferred*> whole_;  ///< Those that have been derived, or are under way.
};

}  // namespace warplog::cluster
