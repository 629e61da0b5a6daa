#include "runtime/evaluation/observation/observer.hpp"

#include <utility>

namespace warplog::runtime {

Observer::Observer(Catalog& catalog, const EvaluationOptions& options) : catalog_(catalog), options_(options) {
  if (options.progress) meter_.emplace(options.progress);
}

void Observer::note_strata(std::size_t begun, std::size_t in_all) {
  strata_begun_ += begun;
  strata_ = in_all;
}

void Observer::show_progress(std::span<const RelationId> relations, u64 round) {
  if (!meter_) return;
  Progress progress{.stratum = strata_begun_,
                    .strata = strata_,
                    .relation = catalog_.schema()[relations.front()].name,
                    .round = round,
                    .bytes = catalog_.backend().pool().used()};
  for (const RelationId id : relations) progress.rows += catalog_.peek(id).rows_so_far();
  meter_->set(std::move(progress), catalog_.backend().signals());
}

bool Observer::tell_rows(RelationId relation, u64 round, RelationId holder, u64 first) {
  if (catalog_.rows(holder) == first) return true;
  const ActivityScope scope = spend_on(Activity::Listening);
  const Tensor<Value> rows = catalog_.derived(holder).living_rows(first);
  if (rows.rows() == 0) return true;
  catalog_.export_records();
  catalog_.backend().finish();
  const bool goes_on = options_.watcher(relation, round, rows.view(), catalog_.backend());
  // The listener may have put work of its own on the stream.
  catalog_.backend().finish();
  return goes_on;
}

}  // namespace warplog::runtime
