#include "cluster/distributed_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "cluster/calls.hpp"
#include "cluster/planning/obstacles.hpp"
#include "cluster/spread_stratum.hpp"
#include "runtime/evaluation/execution/attempts.hpp"

namespace warplog::cluster {
namespace {

using planner::Stratum;
using runtime::StratumReport;

constexpr std::string_view kOnFirst = "  on rank 0, as it ";

/// Some of a wave's strata, by their places in it.
using Members = std::vector<std::size_t>;

/// The first rank derives the strata that cannot be spread, and starts on those with small inputs. All ranks together
/// take the others, and any of those that turns out to be large.
class Wave {
 public:
  Wave(RunContext& context, runtime::FreshRun& run, Calls& calls, runtime::Scheduler::Wave strata,
       std::span<StratumReport> reports)
      : context_(context),
        executor_(context.executor),
        run_(run),
        calls_(calls),
        strata_(strata.begin(), strata.end()),
        reports_(reports) {}

  /// Returns whether all converged on this rank.
  bool derive() {
    std::deque<Stratum> answered;
    std::vector<RelationId> temporaries;
    for (std::size_t at = 0; at < strata_.size(); ++at) {
      if (strata_[at]->footprint.empty() && strata_[at]->calling_rules.empty()) continue;
      std::optional<Stratum> stratum = calls_.answer(*strata_[at], reports_[at], temporaries);
      if (!stratum) return false;
      strata_[at] = &answered.emplace_back(std::move(*stratum));
    }
    std::set<RelationId> inputs;
    for (const Stratum* stratum : strata_) inputs.merge(inputs_of(*stratum, context_.catalog.schema()));
    context_.census.count(inputs);
    for (std::size_t at = 0; at < strata_.size(); ++at) assign(at);
    if (context_.ranks.is_first() && !derive_on_first()) return false;
    take_over_unfinished();
    for (const std::size_t at : spread_)
      if (!derive_spread(context_, *strata_[at], reports_[at])) return false;
    for (const RelationId id : inputs)
      if (context_.statistics.rows(id) >= context_.settings.split_rows) context_.directory.trim(id);
    for (const RelationId id : temporaries) context_.directory.drop(id);
    return true;
  }

 private:
  void note(std::size_t at, std::string_view cause) {
    if (executor_.options.describe_plans) reports_[at].plan += fmt::format("{}{}\n", kOnFirst, cause);
  }

  void assign(std::size_t at) {
    const planner::Schema& schema = context_.catalog.schema();
    const std::optional<std::string_view> obstacle = find_obstacle(*strata_[at], schema, context_.limits_rounds());
    const Stratum active = without_idle_rules(*strata_[at], context_.statistics);
    if (active.seed_rules.empty() && active.iterated_rules.empty()) return;
    const std::set<RelationId> inputs = inputs_of(obstacle ? *strata_[at] : active, schema);
    u64 rows = 0;
    for (const RelationId id : inputs) rows += context_.statistics.rows(id);
    if (!obstacle && rows >= context_.settings.split_rows) return spread_.push_back(at);
    (obstacle ? confined_ : small_).push_back(at);
    note(at, obstacle.value_or("is small"));
    for (const RelationId id : inputs) context_.directory.require(id, {});
  }

  bool derive_on_first() {
    const auto take = [&](const Members& members, const auto& derive) {
      std::vector<const Stratum*> strata;
      std::vector<StratumReport> reports;
      for (const std::size_t at : members) {
        strata.push_back(strata_[at]);
        reports.push_back(std::move(reports_[at]));
      }
      const bool has_converged = derive(strata, reports);
      for (std::size_t member = 0; member < members.size(); ++member)
        reports_[members[member]] = std::move(reports[member]);
      return has_converged;
    };
    return take(confined_, [&](auto& strata, auto& reports) { return run_.demand.derive(strata, reports); }) &&
           take(small_, [&](auto& strata, auto& reports) {
             return executor_.derive(strata, reports, context_.settings.split_rows);
           });
  }

  /// The rows that those have so far only guide their placement.
  void take_over_unfinished() {
    const runtime::ActivityScope scope = executor_.observer.spend_on(runtime::Activity::Exchanging);
    Members unfinished;
    for (const std::size_t at : small_)
      if (context_.ranks.is_first() && !reports_[at].has_finished) unfinished.push_back(at);
    context_.ranks.broadcast(unfinished);
    for (const std::size_t at : unfinished) {
      const Stratum& stratum = *strata_[at];
      runtime::expose_rows(context_.catalog, stratum);
      context_.census.measure(std::set(stratum.relations.begin(), stratum.relations.end()));
      runtime::discard(executor_, stratum, reports_[at]);
      std::string& plan = reports_[at].plan;
      plan.resize(std::min(plan.size(), plan.rfind(kOnFirst)));
      spread_.push_back(at);
    }
    if (!spread_.empty()) executor_.evaluation.rounds = context_.ranks.agree(executor_.evaluation.rounds).front();
  }

  RunContext& context_;
  runtime::Executor& executor_;
  runtime::FreshRun& run_;
  Calls& calls_;
  std::vector<const Stratum*> strata_;
  std::span<StratumReport> reports_;
  Members confined_;
  Members small_;
  Members spread_;
};

/// Leaves a relation as writing needs it, once no rule does.
void keep_for_writing(RunContext& context, const runtime::Outputs& outputs, RelationId id, SplitOutputs& split) {
  context.census.count({id});
  const u64 rows = context.statistics.rows(id);
  const bool is_written = outputs.written.contains(id);
  Distribution source = context.directory.source_of(id).first;
  if (!is_written && outputs.counted.contains(id)) {
    context.directory.drop(id);
    context.catalog.set_row_count(id, rows);
  } else if (is_written && source.is_split() && rows >= context.settings.split_rows) {
    source.numbers_locally = false;
    context.directory.keep_only(id, source);
    split[id] = rows;
  } else {
    context.directory.keep_only(id, {});
  }
}

}  // namespace

SplitOutputs run_distributed(RunContext& context, runtime::FreshRun& run, const std::set<RelationId>& scattered) {
  const planner::Schema& schema = run.schedule.schema;
  for (const RelationId id : scattered) context.directory.declare(schema.given(id), {Distribution::Kind::Scattered});
  // A rank's filter often spans as many keys as one process's would, and a run is spread to save memory.
  planner::Tuning frugal = context.settings.tuning;
  frugal.filter_bytes_per_row /= 8;
  context.catalog.set_tuning(frugal);
  Calls calls(context, run, [&](const Stratum& stratum, StratumReport& report) {
    const Stratum* const only = &stratum;
    return Wave(context, run, calls, {&only, 1}, {&report, 1}).derive();
  });
  SplitOutputs split;
  const auto derive = [&](runtime::Scheduler::Wave strata, std::span<StratumReport> reports) {
    try {
      Wave(context, run, calls, strata, reports).derive();
    } catch (const Stopped& stop) {
      context.executor.fail(Status::Cancelled, stop.what());
    }
  };
  run.run(derive, [&](RelationId id, bool lasts) {
    // There is no second run to keep the facts for.
    lasts && !schema.is_given(id) ? keep_for_writing(context, run.outputs.value(), id, split)
                                  : context.directory.drop(id);
    context.statistics.forget(id);
  });
  if (!context.executor.ok()) return split;
  context.catalog.export_records();
  context.values.publish();
  return split;
}

}  // namespace warplog::cluster
