#include "runtime/evaluation/execution/stratum_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "planner/stratum/print.hpp"
#include "relational/errors.hpp"
#include "runtime/evaluation/execution/responders.hpp"
#include "runtime/evaluation/execution/sizing.hpp"
#include "runtime/evaluation/observation/trace_range.hpp"

namespace warplog::runtime {
namespace {

using relational::Repetition;
using Ending = relational::Status;
using Clock = std::chrono::steady_clock;

/// A stratum that is not recursive counts as one round, unless it only copies facts.
bool seeds_count_as_round(const planner::Stratum& stratum) {
  return stratum.loop_rules.empty() && stratum.has_own_rules;
}

}  // namespace

void StratumRun::run() {
  const TraceRange range(("stratum " + catalog_.schema()[strata_.front().stratum->relations.front()].name).c_str());
  for (const SeededStratum& member : strata_) member.report->has_begun = true;
  try {
    if (!run_seeds()) return;
    for (SeededStratum& member : strata_)
      if (member.stratum->loop_rules.empty()) finish(member);
    for (SeededStratum& member : strata_)
      if (!member.stratum->loop_rules.empty() && !run_loop(member) && !executor_.ok()) return;
  } catch (const relational::OutOfMemory& shortage) {
    executor_.fail_by_memory(shortage, name_largest());
  }
}

bool StratumRun::run_seeds() {
  const auto start = Clock::now();
  planner::Plan plan;
  {
    const ActivityScope planning = executor_.observer.spend_on(Activity::Planning);
    plan = combine_seeds();
    executor_.use(executor_.chooser.choose(plan));
    const ActivityScope growing = executor_.observer.spend_on(Activity::Growing);
    expect_interned_rows(plan, catalog_);
    for (const auto& [stratum, report, seeds] : strata_) {
      prepare_relations(*stratum, seeds, catalog_);
      if (stratum->declared.empty()) continue;
      for (const RelationId id : stratum->relations) {
        if (executor_.observer.is_watched(id)) rows_told_[id] = catalog_.end_of(id);
        if (Profiler* const profiler = executor_.observer.profiler()) profiler->note_stratum(id, stratum->number);
      }
    }
  }
  const bool counts_itself = strata_.size() == 1 && seeds_count_as_round(*strata_.front().stratum);
  if (!run_plan(std::move(plan), counts_itself ? Repetition::Once : Repetition::Seed)) return false;
  for (const SeededStratum& member : strata_) {
    member.report->time += (Clock::now() - start) / strata_.size();
    if (counts_itself || !seeds_count_as_round(*member.stratum)) continue;
    ++member.report->rounds;
    ++executor_.evaluation.rounds;
  }
  return true;
}

bool StratumRun::run_loop(SeededStratum& member) {
  const auto start = Clock::now();
  running_ = {&member, 1};
  feedback_ = {};
  const bool is_empty = terms_.peers == nullptr && std::ranges::all_of(member.stratum->relations, [&](RelationId id) {
                          return catalog_.rows(id) == 0;
                        });
  if (is_empty && executor_.evaluation.rounds < executor_.max_rounds && !executor_.options.describe_plans) {
    // It needs no launch, but still counts the one round that would find nothing.
    ++member.report->rounds;
    ++executor_.evaluation.rounds;
  } else {
    planner::Plan plan = plan_loop();
    executor_.use(executor_.chooser.choose(plan));
    if (!run_plan(std::move(plan), Repetition::Fixpoint)) return false;
  }
  finish(member);
  member.report->time += Clock::now() - start;
  return true;
}

void StratumRun::finish(const SeededStratum& member) {
  const ActivityScope scope = executor_.observer.spend_on(Activity::Growing);
  for (const RelationId id : member.stratum->relations) {
    const relational::TableKind kind = catalog_.peek(id).set().kind();
    const std::size_t row_bytes = catalog_.peek(id).layout().words * sizeof(Word);
    Profiler* const profiler = member.stratum->number == 0 ? nullptr : executor_.observer.profiler();
    if (profiler != nullptr) profiler->note_relation(id, catalog_);
    catalog_.finish(id);
    if (profiler != nullptr) profiler->note_relation(id, catalog_);
    if (!executor_.options.describe_plans) continue;
    member.report->plan += fmt::format("  relation {}: {} rows of {} bytes, {}\n", catalog_.schema()[id].name,
                                       catalog_.rows(id), row_bytes, planner::to_string(kind));
  }
  member.report->has_finished = true;
}

planner::Plan StratumRun::combine_seeds() {
  std::vector<const planner::Plan*> parts;
  for (const SeededStratum& member : strata_) parts.push_back(&member.seeds);
  return planner::combine(parts, catalog_);
}

void StratumRun::plan_again(Launcher& launcher, WorkBudget& budget, bool is_loop) {
  const ActivityScope scope = executor_.observer.spend_on(Activity::Planning);
  const bool has_counts = launcher.is_counting();
  if (has_counts) launcher.report_counts(feedback_);
  // All the seeds' work is one round.
  feedback_.work_at_stake = is_loop ? 0 : static_cast<double>(launcher.batches() * catalog_.backend().lanes());
  const bool has_changed = launcher.change_plan(is_loop ? plan_loop(&launcher.plan()) : plan_seeds_again(has_counts));
  if (budget.renew(launcher.plan(), launcher.effort(), has_counts && !has_changed)) launcher.start_counting();
}

planner::Plan StratumRun::plan_seeds_again(bool has_counts) {
  for (SeededStratum& member : strata_)
    if (member.seeds.has_choices() || (has_counts && member.seeds.has_long_joins()))
      member.seeds = planner::plan_seeds(*member.stratum, catalog_, executor_.options.tuning, &member.seeds, feedback_);
  return combine_seeds();
}

planner::Plan StratumRun::plan_loop(const planner::Plan* incumbent) {
  const ActivityScope scope = executor_.observer.spend_on(Activity::Planning);
  feedback_.rounds = running_.front().report->rounds;
  return planner::plan_loop(*running_.front().stratum, catalog_, executor_.options.tuning, incumbent, feedback_);
}

bool StratumRun::run_plan(planner::Plan plan, Repetition repetition) {
  const bool is_loop = repetition == Repetition::Fixpoint;
  WorkBudget budget(plan, catalog_);
  const bool needs_rounds = catalog_.is_updatable() || !rows_told_.empty() || executor_.observer.profiler() != nullptr;
  const bool is_declared =
      std::ranges::any_of(running_, [](const auto& member) { return !member.stratum->declared.empty(); });
  Launcher launcher(catalog_, executor_.host.symbols, executor_.observer, std::move(plan), repetition,
                    {executor_.evaluation.rounds, executor_.max_rounds}, needs_rounds && is_declared);
  if (terms_.peers != nullptr) launcher.wait_for_rows();
  for (DeviceChooser::Account account;;) {
    DeviceChooser::Work work{.turns = launcher.turns(), .batches = launcher.batches()};
    const bool builds_indexes = executor_.patience && launcher.has_indexes_to_build();
    const auto start = Clock::now();
    const relational::Receipt receipt = launch(launcher, budget.batches(), account);
    work = {Clock::now() - start, static_cast<u32>(launcher.turns() - work.turns), launcher.batches() - work.batches,
            is_loop && !receipt.is_final()};
    Backend& next = executor_.chooser.review(launcher.plan(), work, account);
    if (was_interrupted()) return false;
    if (launcher.has_final_delta() && !tell_listener(is_loop ? receipt.rounds : 0)) return false;
    if (receipt.is_final()) return conclude(receipt, launcher.plan());
    if (has_too_many_rows()) return false;
    if (receipt.status == Ending::NeedsRows) {
      if (!exchange_rows(launcher, is_loop)) return false;
      continue;
    }

    // The receipt names the first cause. Others may have arisen before the workers stopped, so all are seen to.
    const ActivityScope scope = executor_.observer.spend_on(Activity::Growing);
    const auto growing_since = Clock::now();
    launcher.bound_memos();
    for (const RelationId id : launcher.plan().tables.relations) catalog_.relation(id).make_room();
    for (const planner::IndexKey& key : launcher.plan().tables.indexes)
      catalog_.index(key).make_room(receipt.status == Ending::IndexFull);
    const auto growing = Clock::now() - growing_since;
    if (has_enough()) return true;
    if (receipt.status == Ending::Contended) launcher.settle_contests();
    if (receipt.status == Ending::NeedsAnswers && !answer(launcher.plan())) return false;
    if (!builds_indexes && !spend_patience(Clock::now() - start - growing)) return false;
    bool widened = false;
    for (const SeededStratum& member : running_) widened |= widen_ranges(*member.stratum, catalog_);
    if (launcher.effort() > budget.batches()) {
      plan_again(launcher, budget, is_loop);
    } else if (is_loop && widened) {
      launcher.change_plan(plan_loop(&launcher.plan()));
    }
    const bool moves = &next != &catalog_.backend();
    executor_.use(next);
    if (moves) launcher.follow_catalog();
  }
}

relational::Receipt StratumRun::launch(Launcher& launcher, u64 budget, const DeviceChooser::Account& account) {
  const planner::Tables& tables = launcher.plan().tables;
  Evaluation& evaluation = executor_.evaluation;
  StratumReport& first = *running_.front().report;
  executor_.observer.show_progress(std::span(tables.relations).first(tables.own_relations), first.rounds);
  // Only a launch with a budget counts its batches.
  LaunchLimits limits{executor_.chooser.is_active() ? std::min(budget, relational::kNoBudget - 1) : budget,
                      executor_.options.tuning.launch_time_limit};
  if (limits.nanoseconds == 0) limits.nanoseconds = executor_.chooser.nanoseconds_until_review(account);
  if (const Seconds patience = executor_.patience.value_or(Seconds::max()); patience < std::chrono::hours(1)) {
    const auto left = static_cast<u64>(std::chrono::duration_cast<std::chrono::nanoseconds>(patience).count()) + 1;
    limits.nanoseconds = limits.nanoseconds == 0 ? left : std::min(limits.nanoseconds, left);
  }
  MailServer mail(catalog_, {catalog_, executor_.host, executor_.watchdog}, executor_.watchdog, executor_.observer,
                  launcher.plan());
  const relational::Receipt receipt = launcher.launch(limits, executor_.buffers(), mail);

  for (const SeededStratum& member : running_) ++member.report->launches;
  ++evaluation.launches;
  first.rounds += receipt.total_rounds - std::exchange(evaluation.rounds, receipt.total_rounds);
  if (const planner::Rule* rule = launcher.feeding_rule()) feeder_ = rule;
  return receipt;
}

bool StratumRun::tell_listener(u64 round) {
  return std::ranges::all_of(rows_told_, [&](auto& told) {
    const RelationId id = told.first;
    return executor_.tell_rows(id, round, id, catalog_.place_of(id, std::exchange(told.second, catalog_.end_of(id))));
  });
}

bool StratumRun::has_enough() {
  const planner::Stratum& stratum = *running_.front().stratum;
  StoredRelation& relation = catalog_.relation(stratum.relations.front());
  if (!stratum.enough || relation.rows_so_far() < *stratum.enough) return false;
  relation.truncate(relation.rows_so_far());
  return true;
}

bool StratumRun::has_too_many_rows() const {
  if (running_.size() > 1) return false;
  u64 rows = 0;
  for (const RelationId id : running_.front().stratum->relations) rows += catalog_.peek(id).rows_so_far();
  return rows >= terms_.most_rows;
}

bool StratumRun::exchange_rows(Launcher& launcher, bool is_loop) {
  const ActivityScope scope = executor_.observer.spend_on(Activity::Exchanging);
  const Peers::Round round = terms_.peers->exchange_rows();
  if (round.gives_up) return false;
  launcher.complete_round(round.has_changed);
  if (is_loop && round.has_widened) launcher.change_plan(plan_loop(&launcher.plan()));
  return true;
}

bool StratumRun::answer(const planner::Plan& plan) {
  const ActivityScope scope = executor_.observer.spend_on(Activity::Answering);
  // In the order of the program, not of the plan, so that counters count alike under every plan.
  std::vector<RelationId> relations = plan.tables.relations;
  std::ranges::sort(relations);
  return std::ranges::all_of(relations, [&](RelationId id) {
    return !catalog_.schema()[id].responder ||
           (answer_requests(executor_, id, *running_.front().report, terms_.most_rows) && !was_interrupted());
  });
}

bool StratumRun::spend_patience(Seconds time) {
  std::optional<Seconds>& patience = executor_.patience;
  if (!patience || (*patience -= time) >= Seconds{}) return true;
  executor_.fail(Status::Cancelled, "out of patience");
  return false;
}

bool StratumRun::was_interrupted() {
  if (!executor_.watchdog.has_fired()) return false;
  const bool timed_out = executor_.watchdog.timed_out();
  executor_.fail(timed_out ? Status::TimeLimit : Status::Cancelled,
                 (timed_out ? "out of time" : "cancelled") + name_largest());
  return true;
}

bool StratumRun::conclude(const relational::Receipt& receipt, const planner::Plan& plan) {
  if (executor_.options.describe_plans) describe(plan);
  if (receipt.status == Ending::IterationLimit) {
    executor_.fail_by_rounds(plan.tables.relations.front());
  } else if (receipt.status == Ending::Raised) {
    const planner::Rule& rule = *plan.pipelines[receipt.subject].variant.rule;
    const std::string cause = rule.head.terms.empty()
                                  ? "division by zero"
                                  : fmt::format("{:?} is not a number of that type",
                                                executor_.host.symbols.text(static_cast<Value>(receipt.amount)));
    executor_.fail(Status::ArithmeticError, fmt::format("{}:{}:{}: error: {}", rule.position.file, rule.position.line,
                                                        rule.position.column, cause));
  }
  return receipt.status == Ending::Converged;
}

void StratumRun::describe(const planner::Plan& plan) {
  StratumReport& report = *running_.front().report;
  report.plan +=
      planner::to_string(plan, catalog_.schema(), [&](Value symbol) { return executor_.host.symbols.text(symbol); });
  for (const auto& [memo, text] : std::exchange(report.aggregate_plans, {})) report.plan += text;
  for (const planner::IndexKey& key : plan.tables.indexes)
    report.plan +=
        fmt::format("  index {}: {}\n", planner::to_string(key, catalog_.schema()), catalog_.index(key).layout_name());
}

std::string StratumRun::name_largest() const {
  const auto rows_of = [&](RelationId id) { return catalog_.is_growing(id) ? catalog_.peek(id).rows_so_far() : 0; };
  const auto largest_of = [&](const SeededStratum& member) {
    return std::ranges::max(member.stratum->relations, {}, rows_of);
  };
  const SeededStratum& member =
      *std::ranges::max_element(running_, {}, [&](const SeededStratum& one) { return rows_of(largest_of(one)); });
  const RelationId largest = largest_of(member);
  std::string message = fmt::format(": {} has {} rows", catalog_.schema()[largest].name, rows_of(largest));
  const planner::Rule* rule = feeder_ != nullptr && feeder_->head.relation == largest ? feeder_ : nullptr;
  for (const auto* rules : {&member.stratum->loop_rules, &member.stratum->seed_rules})
    for (const planner::Rule& candidate : *rules | std::views::reverse)
      if (rule == nullptr && candidate.head.relation == largest) rule = &candidate;
  if (rule != nullptr && rule->position.line > 0)
    message += fmt::format(", fed by the rule at {}:{}", rule->position.file, rule->position.line);
  return message;
}

}  // namespace warplog::runtime
