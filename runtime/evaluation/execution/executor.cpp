#include "runtime/evaluation/execution/executor.hpp"

#include <fmt/format.h>

#include <utility>

#include "runtime/evaluation/execution/stratum_run.hpp"

namespace warplog::runtime {
namespace {

/// Bounds what one launch has to describe, and how much starts again when one rule loses a binding.
constexpr std::size_t kMostStrataInBatch = 64;

}  // namespace

Executor::Executor(Catalog& catalog, Host& host, EvaluationOptions options)
    : catalog(catalog),
      host(host),
      options(std::move(options)),
      watchdog(catalog.backend(), this->options.stop, this->options.timeout),
      observer(catalog, this->options),
      chooser(catalog, this->options.gpu) {}

bool Executor::derive(std::span<const planner::Stratum* const> strata, std::span<StratumReport> reports) {
  if (strata.size() > 1) measure_inputs(strata);
  std::vector<SeededStratum> batch;
  const auto run = [&](std::vector<SeededStratum> members) {
    if (!members.empty()) StratumRun(*this, std::move(members)).run();
    return is_going_well();
  };
  for (std::size_t at = 0; at < strata.size(); ++at) {
    SeededStratum next{strata[at], &reports[at]};
    {
      const ActivityScope scope = observer.spend_on(Activity::Planning);
      const auto start = std::chrono::steady_clock::now();
      next.seeds = planner::plan_seeds(*next.stratum, catalog, options.tuning);
      next.report->time += std::chrono::steady_clock::now() - start;
    }
    if (!next.seeds.has_derivations()) continue;
    const bool is_small = next.seeds.work() < options.tuning.work_of_small_stratum && !options.describe_plans;
    // Under a limit of rounds, each must be counted by a launch of its own.
    const bool has_rounds = options.max_rounds == ~u64{0};
    const bool joins = is_small && has_rounds;
    if (batch.size() == kMostStrataInBatch && !run(std::exchange(batch, {}))) return false;
    std::vector<SeededStratum> alone;
    (joins ? batch : alone).push_back(std::move(next));
    if (!run(std::move(alone))) return false;
  }
  return run(std::move(batch));
}

bool Executor::derive(const planner::Stratum& stratum, StratumReport& report) {
  const planner::Stratum* const only = &stratum;
  return derive({&only, 1}, {&report, 1});
}

/// Asked one by one, as the planner would, each relation would cost a wait for the back end.
void Executor::measure_inputs(std::span<const planner::Stratum* const> strata) {
  const ActivityScope scope = observer.spend_on(Activity::Planning);
  std::set<RelationId> inputs;
  for (const planner::Stratum* stratum : strata)
    stratum->for_each_rule([&](const planner::Rule& rule) {
      if (!stratum->can_fire(rule, catalog)) return;
      for (const frontend::Atom& atom : rule.body.atoms)
        if (!stratum->derives(atom.relation)) inputs.insert(atom.relation);
    });
  catalog.measure(std::vector(inputs.begin(), inputs.end()));
}

void Executor::fail(Status status, std::string message) {
  evaluation.status = status;
  evaluation.message = std::move(message);
}

bool Executor::tell_rows(RelationId relation, u64 round, RelationId holder, u64 first) {
  if (observer.tell_rows(relation, round, holder, first)) return true;
  fail(Status::ListenerFailed,
       fmt::format("the debug listener failed on round {} of {}", round, catalog.schema()[relation].name));
  return false;
}

void Executor::use(Backend& backend) {
  catalog.use(backend);
  watchdog.watch(backend);
}

}  // namespace warplog::runtime
