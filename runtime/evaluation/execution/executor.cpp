#include "runtime/evaluation/execution/executor.hpp"

#include <fmt/format.h>

#include <utility>

#include "runtime/evaluation/execution/spilling.hpp"
#include "runtime/evaluation/execution/stratum_run.hpp"
#include "support/scoped_value.hpp"

namespace warplog::runtime {
namespace {

/// Bounds what one launch has to describe, and how much starts again when one rule loses a binding.
constexpr std::size_t kMostStrataInBatch = 64;
/// A recursion starts with room for many times its seeds, and those of a batch all start together.
constexpr double kMostRecursiveWorkInBatch = 32'768;

}  // namespace

Executor::Executor(Catalog& catalog, Host& host, EvaluationOptions options)
    : catalog(catalog),
      host(host),
      options(std::move(options)),
      watchdog(catalog.backend(), this->options.stop, this->options.timeout),
      observer(catalog, this->options),
      chooser(catalog, this->options.gpu) {}

bool Executor::derive(std::span<const planner::Stratum* const> strata, std::span<StratumReport> reports,
                      u64 most_rows) {
  return is_deriving_ || catalog.host() == nullptr ? derive_in_memory(strata, reports, most_rows)
                                                   : derive_with_spilling(*this, strata, reports, most_rows);
}

bool Executor::derive_in_memory(std::span<const planner::Stratum* const> strata, std::span<StratumReport> reports,
                                u64 most_rows) {
  const ScopedValue deriving(is_deriving_, true);
  for (StratumReport& report : reports) report.has_finished = false;
  if (strata.size() > 1) measure_inputs(strata);
  std::vector<SeededStratum> batch;
  double recursive_work = 0;
  const auto run = [&](std::vector<SeededStratum> members) {
    if (!members.empty()) StratumRun(*this, std::move(members), {.most_rows = most_rows}).run();
    return ok();
  };
  for (std::size_t at = 0; at < strata.size(); ++at) {
    SeededStratum next{strata[at], &reports[at]};
    {
      const ActivityScope scope = observer.spend_on(Activity::Planning);
      const auto start = std::chrono::steady_clock::now();
      next.seeds = planner::plan_seeds(*next.stratum, catalog, options.tuning);
      next.report->time += std::chrono::steady_clock::now() - start;
    }
    next.report->has_finished = !next.seeds.has_derivations();
    if (next.report->has_finished) continue;
    // Each stratum's plan is shown by itself, and a limit on rounds is checked before each stratum's.
    const bool is_batched = next.seeds.work() < options.tuning.work_of_small_stratum && !options.describe_plans &&
                            max_rounds == EvaluationOptions{}.max_rounds;
    if (!is_batched) {
      if (!run({std::move(next)})) return false;
      continue;
    }
    recursive_work += next.stratum->loop_rules.empty() ? 0 : next.seeds.work();
    batch.push_back(std::move(next));
    if (batch.size() < kMostStrataInBatch && recursive_work < kMostRecursiveWorkInBatch) continue;
    recursive_work = 0;
    if (!run(std::exchange(batch, {}))) return false;
  }
  return run(std::move(batch));
}

bool Executor::derive(const planner::Stratum& stratum, StratumReport& report, u64 most_rows) {
  const planner::Stratum* const only = &stratum;
  return derive({&only, 1}, {&report, 1}, most_rows);
}

bool Executor::derive_with(Peers& peers, const planner::Stratum& stratum, StratumReport& report) {
  const ScopedValue deriving(is_deriving_, true);
  const ScopedValue joined(peers_, &peers);
  report.has_finished = false;
  StratumRun(*this, {{&stratum, &report, planner::plan_seeds(stratum, catalog, options.tuning)}}, {.peers = &peers})
      .run();
  return ok();
}

void Executor::extend_indexes(RelationId relation, std::vector<planner::IndexKey> keys) {
  if (keys.empty()) return;
  Launcher launcher(catalog, host.symbols, observer, {.tables = {.relations = {relation}, .indexes = std::move(keys)}},
                    relational::Repetition::Seed, {}, false);
  const std::vector<planner::IndexKey>& indexes = launcher.plan().tables.indexes;
  for (bool is_done = false; !is_done && !watchdog.has_fired(); ++evaluation.launches) {
    MailServer mail(catalog, {catalog, host, watchdog}, watchdog, observer, launcher.plan());
    is_done = launcher.launch({}, buffers(), mail).is_final();
    for (const planner::IndexKey& key : indexes) catalog.index(key).make_room(false);
  }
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

void Executor::fail_by_memory(const relational::OutOfMemory& shortage, const std::string& details) {
  fail(Status::MemoryLimit, fmt::format("out of memory ({}){}", shortage.what(), details));
  evaluation.is_device_full = !shortage.is_by_limit && catalog.can_spill() && &catalog.backend() != catalog.host();
}

void Executor::fail_by_rounds(RelationId relation) {
  fail(Status::IterationLimit, fmt::format("no fixpoint after {} rounds, while deriving {}", evaluation.rounds,
                                           catalog.schema()[relation].name));
}

bool Executor::tell_rows(RelationId relation, u64 round, RelationId holder, u64 first) {
  if (observer.tell_rows(relation, round, holder, first)) return true;
  fail(Status::ListenerFailed,
       fmt::format("the debug listener failed on round {} of {}", round, catalog.schema()[relation].name));
  return false;
}

void Executor::use(Backend& backend) {
  evaluation.has_used_gpu = evaluation.has_used_gpu || backend.stream() != nullptr;
  catalog.use(backend);
  watchdog.watch(backend);
}

}  // namespace warplog::runtime
