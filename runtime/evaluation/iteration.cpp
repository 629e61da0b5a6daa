#include "runtime/evaluation/iteration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "planner/rewrite/iteration.hpp"
#include "planner/rewrite/simplify.hpp"
#include "runtime/evaluation/storage/sorted_rows.hpp"

namespace warplog::runtime {
namespace {

using planner::Epoch;
using relational::Fingerprint;

constexpr u64 kLongestEpoch = 1 << 16;
/// An epoch starts by copying the state, and may pile up this many times its rows in changes, beside some more.
constexpr u64 kChangesPerRow = 2;
constexpr u64 kSpareChanges = 1 << 19;

/// Remembers the states that an iteration has been in, by their fingerprints.
class History {
 public:
  /// After a round with these changes. Returns an earlier round that left the same state, if it knows of one.
  std::optional<u64> note(const Fingerprint& changes) {
    constexpr std::size_t kMostStates = 1 << 20;
    state_ = {state_.first ^ changes.low, state_.second ^ changes.high};
    ++rounds_;
    if (const auto [known, is_new] = rounds_of_.try_emplace(state_, rounds_); !is_new) return known->second;
    // The state at the last power of two is enough to find a longer cycle, if later.
    if (rounds_of_.size() > kMostStates)
      std::erase_if(rounds_of_, [&](const auto& entry) { return entry.second != std::bit_floor(rounds_); });
    return std::nullopt;
  }

  [[nodiscard]] u64 rounds() const { return rounds_; }

 private:
  using State = std::pair<u64, u64>;

  State state_{};
  u64 rounds_ = 0;
  std::map<State, u64> rounds_of_{{State{}, 0}};
};

class Iteration {
 public:
  Iteration(Executor& executor, Scratch& scratch, const planner::Stratum& component, StratumReport& report)
      : executor_(executor), catalog_(executor.catalog), scratch_(scratch), component_(component), report_(report) {}

  bool run() {
    report_.has_begun = true;
    for (u64 length = executor_.options.tuning.first_epoch;; length = std::min(4 * length, kLongestEpoch)) {
      const u64 allowed = executor_.max_rounds - executor_.evaluation.rounds;
      if (allowed == 0) {
        executor_.fail_by_rounds(component_.relations.front());
        return false;
      }
      const u64 first = start_ ? 2 : 1;
      const u64 last = first + std::min(length, allowed) - 1;
      const u64 most_changes = changes_allowed();
      std::vector<Epoch::Member> members = run_epoch(last, most_changes);
      if (!executor_.ok()) return false;
      const u64 reached = follow_rounds(members, first, last);
      if (!executor_.ok()) return false;
      const auto is_full = [&](const Epoch::Member& member) { return catalog_.rows(member.changes) >= most_changes; };
      if (reached < last && std::ranges::none_of(members, is_full)) return publish(members);
      start_ = {std::move(members), static_cast<Value>(reached)};
    }
  }

 private:
  [[nodiscard]] u64 changes_allowed() const {
    u64 rows = executor_.options.tuning.trusts_estimates() ? kSpareChanges : 1;
    // The changes that it starts with are rows of the state.
    if (start_)
      for (const Epoch::Member& member : start_->members) rows += kChangesPerRow * catalog_.rows(member.state);
    return rows;
  }

  /// Leaves only the states and the changes.
  std::vector<Epoch::Member> run_epoch(u64 last_round, u64 most_changes) {
    const RelationId first_own = scratch_.schema().size();
    Epoch epoch = planner::make_epoch(component_, start_, static_cast<Value>(last_round), most_changes,
                                      scratch_.schema(), executor_.options.tuning);
    catalog_.set_schema(scratch_.schema());
    // The stratum's own rounds are only steps of the iteration's.
    const u64 max_rounds = std::exchange(executor_.max_rounds, EvaluationOptions{}.max_rounds);
    const u64 rounds = executor_.evaluation.rounds;
    StratumReport own;
    if (scratch_.derive(std::span(epoch.strata).first(epoch.strata.size() - 1)))
      executor_.derive(epoch.strata.back(), own);
    executor_.max_rounds = max_rounds;
    executor_.evaluation.rounds = rounds;
    report_.launches += own.launches;
    report_.time += own.time;
    report_.plan = std::move(own.plan);

    const auto is_kept = [&](RelationId id) {
      return std::ranges::any_of(epoch.members,
                                 [&](const auto& member) { return id == member.state || id == member.changes; });
    };
    for (RelationId id = std::exchange(first_of_epoch_, first_own).value_or(first_own); id < catalog_.schema().size();
         ++id)
      is_kept(id) ? catalog_.drop_lookups(id) : catalog_.drop(id);
    return std::move(epoch.members);
  }

  /// Returns the last round that changed something.
  u64 follow_rounds(const std::vector<Epoch::Member>& members, u64 first, u64 last) {
    const auto of_round = Vector<Fingerprint>::zeros(catalog_.backend(), last + 1);
    for (const Epoch::Member& member : members)
      if (catalog_.rows(member.changes) > 0)
        catalog_.backend().run(
            relational::FingerprintRounds{catalog_.relation(member.changes).rows(), member.relation, of_round.data()});
    const std::vector<Fingerprint> changes = of_round.to_host();
    u64 round = first;
    for (; round <= last && changes[round].rows > 0 && executor_.ok(); ++round) {
      ++report_.rounds;
      ++executor_.evaluation.rounds;
      if (const std::optional<u64> earlier = history_.note(changes[round])) oscillate(members, round, *earlier);
    }
    return round - 1;
  }

  [[nodiscard]] planner::Rule unstamp(RelationId from, const frontend::Term& round, RelationId to) const {
    return planner::simplify(
        planner::unstamping_rule(from, round, to, catalog_.schema(), component_.iterated_rules.front().position));
  }

  /// Whatever changed in a round of the cycle changes back.
  void oscillate(const std::vector<Epoch::Member>& members, u64 round, u64 earlier) {
    for (const Epoch::Member& member : members) {
      const RelationId flipping = scratch_.add_like(member.relation, "flipping");
      const auto stamp = frontend::Term::of_constant(frontend::Kind::Number, static_cast<Value>(round));
      if (!scratch_.derive(flipping, {unstamp(member.changes, stamp, flipping)}, {})) return;
      if (catalog_.rows(flipping) == 0) continue;
      const StoredRelation& rows = catalog_.relation(flipping);
      const auto sorted = sort_rows(catalog_.backend(), rows.rows(), rows.ranges(), catalog_.schema()[flipping].columns,
                                    catalog_.ranks(), SymbolOrder::ByText);
      const auto least = Vector<relational::RowRef>::copy_of(catalog_.backend(), sorted.view().slice(0, 1));
      catalog_.export_records();
      executor_.evaluation.flipping = {member.relation, rows.gather(least).to_host()};
      return executor_.fail(
          Status::Oscillates,
          fmt::format("no fixpoint: round {} of {} returns to the state after round {}", history_.rounds(),
                      catalog_.schema()[component_.relations.front()].name, earlier));
    }
  }

  /// This counts as the round that changes nothing.
  bool publish(const std::vector<Epoch::Member>& members) {
    planner::Stratum copying = component_;
    copying.iterated_rules.clear();
    for (const Epoch::Member& member : members)
      copying.seed_rules.push_back(unstamp(member.state, frontend::Term::wildcard(), member.relation));
    return executor_.derive(copying, report_);
  }

  Executor& executor_;
  Catalog& catalog_;
  Scratch& scratch_;
  const planner::Stratum& component_;
  StratumReport& report_;
  History history_;
  std::optional<planner::EpochStart> start_;
  std::optional<RelationId> first_of_epoch_;
};

}  // namespace

bool iterate(Executor& executor, Scratch& scratch, const planner::Stratum& component, StratumReport& report) {
  return Iteration(executor, scratch, component, report).run();
}

}  // namespace warplog::runtime
