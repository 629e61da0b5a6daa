#pragma once

#include <optional>
#include <span>

#include "planner/stratum.hpp"
#include "runtime/evaluation/evaluation.hpp"
#include "runtime/evaluation/observation/profiler.hpp"
#include "runtime/evaluation/observation/progress_meter.hpp"

namespace warplog::runtime {

/// Tells those who watch a run what happens: the profiler, the progress line and the debug listener.
class Observer {
 public:
  /// The options must outlive it.
  Observer(Catalog& catalog, const EvaluationOptions& options);

  [[nodiscard]] Profiler* profiler() const { return options_.profiler; }
  [[nodiscard]] ActivityScope spend_on(Activity activity) const {
    return {profiler() == nullptr ? nullptr : &profiler()->timer(), activity};
  }

  [[nodiscard]] bool reports_progress() const { return meter_.has_value(); }
  void note_strata(std::size_t begun, std::size_t in_all);
  /// Before each launch, which then keeps the figures up to date.
  void show_progress(std::span<const RelationId> relations, u64 round);

  [[nodiscard]] bool is_watched(RelationId relation) const { return options_.watched.contains(relation); }
  /// Tells the listener that `relation` has gained the rows of `holder` from `first` on. False ends the run.
  [[nodiscard]] bool tell_rows(RelationId relation, u64 round, RelationId holder, u64 first);

 private:
  Catalog& catalog_;
  const EvaluationOptions& options_;
  std::optional<ProgressMeter> meter_;
  std::size_t strata_begun_ = 0;
  std::size_t strata_ = 0;
};

}  // namespace warplog::runtime
