#include "planner/stratum/join_order.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <span>

#include "planner/dependencies.hpp"
#include "planner/stratum/first_match.hpp"

namespace warplog::planner {
namespace {

/// In units of one binding passing one step.
constexpr double kCostOfIndexingRow = 4;
constexpr double kCostOfListingKey = 1;
constexpr double kCostOfRequest = 8;
constexpr double kCostOfOrderingRow = 16;
constexpr double kCostOfSearch = 8;
constexpr double kCostOfCandidate = 1.25;

/// Of the cost of an index that later updates will use too.
constexpr double kShareOfKeptIndex = 1.0 / 64;

/// Of a run that is left at its first match. It may have none, so this only decides between orders of like cost.
constexpr double kShareUntilMatch = 0.25;

/// For using up the variable by which a rule is split, before the last atom. It too only decides between like orders.
constexpr double kPenaltyOfEarlySplitKey = 3;

constexpr double kLeastShareOfScan = 1.0 / 64;

/// Changing the order wastes the round under way.
constexpr double kIncumbentsAdvantage = 2;

/// A late delta pays for each round, and more are to come.
constexpr double kRoundsToCome = 16;
/// The bindings after it are those of any other order, but its batches are thinner.
constexpr double kPenaltyOfLateDelta = 2;
/// What a late delta must save, as a factor and in all, as no estimate tells how many rounds will pay for it.
constexpr double kDeltasAdvantage = 4;
constexpr double kLeastSavingOfLateDelta = 1e5;

constexpr double kMostDeadPerLiving = 8;

constexpr std::size_t kLongBody = 40;
constexpr std::size_t kTriesInLongBody = 3;

/// Without that of its index.
double cost_of_search(const Estimate::Lookup& lookup, double share_read = 1) {
  return lookup.probes * (kCostOfSearch + kCostOfCandidate * share_read * lookup.matches);
}

struct Prefix {
  Estimate estimate;
  JoinOrder order;
  std::vector<bool> placed;
  double cost = 0;
  double scanned = 0;
  double repeats = 1;  ///< The rounds that do its steps again, until a late delta has narrowed the bindings.

  /// Every binding has at least one more step ahead of it.
  [[nodiscard]] double outlook() const { return cost + repeats * estimate.rows(); }
};

/// A beam search over prefixes, which is exhaustive for short bodies.
class OrderSearch {
 public:
  OrderSearch(const Variant& variant, const Stratum& stratum, Statistics& statistics, const Tuning& tuning,
              const std::set<IndexKey>& planned)
      : variant_(variant),
        atoms_(variant.rule->body.atoms),
        stratum_(stratum),
        statistics_(statistics),
        tuning_(tuning),
        planned_(planned) {}

  [[nodiscard]] Prefix best(bool has_late_delta) {
    std::vector<Prefix> beam{empty()};
    if (variant_.is_pinned() && !has_late_delta) extend(beam.front(), variant_.delta.value_or(0));
    while (beam.front().order.size() < atoms_.size()) advance(beam);
    return beam.front();
  }

  [[nodiscard]] double cost_of(const JoinOrder& order) const {
    Prefix prefix = empty();
    for (const u32 atom : order) extend(prefix, atom);
    return prefix.cost;
  }

  /// What no order with a late delta costs less than.
  [[nodiscard]] double least_cost_of_late_delta() const {
    double least = HUGE_VAL;
    for (u32 atom = 0; atom < atoms_.size(); ++atom)
      if (atom != variant_.delta) least = std::min(least, rows_of(atom));
    return repeats_of_late_delta() * std::max(least, 1.0) + kPenaltyOfLateDelta * rows_of(variant_.delta.value());
  }

 private:
  [[nodiscard]] Prefix empty() const {
    return {Estimate(*variant_.rule, stratum_, statistics_, tuning_, variant_.corrections),
            {},
            std::vector<bool>(atoms_.size())};
  }

  [[nodiscard]] double rows_of(u32 atom) const { return static_cast<double>(statistics_.rows(atoms_[atom].relation)); }

  [[nodiscard]] double repeats_of_late_delta() const {
    if (tuning_.late_deltas == Forced::On) return 0;
    return 2 * std::min(static_cast<double>(variant_.rounds), rows_of(variant_.delta.value())) + kRoundsToCome;
  }

  [[nodiscard]] bool is_existence_test(u32 atom, const Bindings& bindings) const {
    if (variant_.rule->folds == relational::Reply::Total || bindings.cover(atoms_[atom].terms)) return false;
    const auto [known, is_new] = inputs_of_tests_.try_emplace(atom);
    std::optional<std::vector<Term>>& inputs = known->second;
    if (is_new) inputs = inputs_of_existence_test(*variant_.rule, atoms_[atom]);
    return inputs && bindings.cover(*inputs);
  }

  void extend(Prefix& prefix, u32 number) const {
    const Atom& atom = atoms_[number];
    const double rows = rows_of(number);
    const Bindings& bindings = prefix.estimate.bindings();
    const auto sweep = choose_sweep(atom, *variant_.rule, prefix.estimate, stratum_, statistics_, tuning_);
    const auto index = index_for(atom, bindings.known_columns(atom), !bindings.cover(atom.terms), stratum_);
    const auto is_new = [&](const IndexKey& key) { return !planned_.contains(key) && !statistics_.has_index(key); };
    const bool stops_early = !prefix.order.empty() && is_existence_test(number, bindings);
    const std::optional<VariableId> split_by = variant_.rule->split_by;
    const bool uses_split_key = split_by && bindings.has(*split_by) && prefix.order.size() + 1 < atoms_.size() &&
                                std::ranges::count(atom.terms, Term::of_variable(*split_by)) > 0;
    const Estimate::Lookup lookup = prefix.estimate.join(atom);
    const bool is_cut = stops_early && lookup.run >= tuning_.long_run;
    const double share = is_cut ? kShareUntilMatch : 1;
    // An estimate that hardly any binding gets this far must not make a long run look free.
    const double doubted = std::max(kLeastShareOfScan * prefix.scanned - lookup.probes, 0.0);
    if (prefix.order.empty()) {
      if (variant_.delta && number != variant_.delta) prefix.repeats = repeats_of_late_delta();
      prefix.cost += prefix.repeats * (rows + lookup.run);
      prefix.scanned = lookup.run;
    } else if (sweep) {
      prefix.cost += prefix.repeats * lookup.probes * (static_cast<double>(sweep->values.span() + 1) + lookup.run);
    } else if (prefers_search(atom, lookup, variant_, statistics_, tuning_)) {
      prefix.cost += prefix.repeats * cost_of_search(lookup, share) +
                     (is_new(lookup.search.value().index) ? rows * kCostOfOrderingRow : 0);
    } else {
      prefix.cost += prefix.repeats * lookup.probes;
      // Only a run tells the delta's rows from the others.
      if (number == variant_.delta && index && index->holding == Holding::Run)
        prefix.repeats = std::min(prefix.repeats, kPenaltyOfLateDelta);
      prefix.cost += prefix.repeats * (lookup.probes + doubted) * share * lookup.run *
                     (uses_split_key ? kPenaltyOfEarlySplitKey : 1);
      if (index && is_new(*index))
        prefix.cost += (variant_.rule->keeps_indexes ? kShareOfKeptIndex : 1) * rows *
                       (index->holding == Holding::Run ? kCostOfIndexingRow : kCostOfListingKey);
    }
    const auto charge = [&](double each) { prefix.cost += prefix.repeats * each * share * prefix.estimate.rows(); };
    prefix.estimate.settle(Overloaded{[&](const Request&) { charge(kCostOfRequest); },
                                      [&](const Sequence&) { charge(1); }, [](const auto& /*condition*/) {}});
    if (is_cut) prefix.estimate.limit_rows(lookup.probes);
    prefix.order.push_back(number);
    prefix.placed[number] = true;
  }

  /// The atoms yet to be placed or, in a very long body, the first few that share a variable with the prefix.
  [[nodiscard]] std::vector<u32> worth_trying(const Prefix& prefix) const {
    const auto is_bound = [&](const Term& term) { return term.is_variable() && prefix.estimate.bindings().has(term); };
    std::vector<u32> open;
    std::vector<u32> connected;
    for (u32 atom = 0; atom < atoms_.size() && connected.size() < kTriesInLongBody; ++atom) {
      // An order that starts at the delta is searched for apart.
      if (prefix.placed[atom] || (prefix.order.empty() && atom == variant_.delta)) continue;
      open.push_back(atom);
      if (atoms_.size() > kLongBody && std::ranges::any_of(atoms_[atom].terms, is_bound)) connected.push_back(atom);
    }
    return connected.empty() ? open : connected;
  }

  void advance(std::vector<Prefix>& beam) {
    std::vector<std::pair<double, std::size_t>> ranking;
    for (const Prefix& prefix : beam)
      for (const u32 atom : worth_trying(prefix)) {
        Prefix& candidate = ranking.size() < candidates_.size() ? candidates_[ranking.size()] = prefix
                                                                : candidates_.emplace_back(prefix);
        extend(candidate, atom);
        ranking.emplace_back(candidate.outlook(), ranking.size());
      }
    std::ranges::sort(ranking);

    // The search takes width × atoms² steps, which must stay small for a long body.
    const std::size_t width = std::clamp<std::size_t>(600 / (atoms_.size() * atoms_.size()), 1, 12);
    std::size_t kept = 0;
    for (const auto& [outlook, place] : ranking) {
      if (kept == width) break;
      Prefix& candidate = candidates_[place];
      if (std::ranges::count(std::span(beam).first(kept), candidate.placed, &Prefix::placed) > 0) continue;
      kept < beam.size() ? std::swap(beam[kept], candidate) : beam.push_back(candidate);
      ++kept;
    }
    beam.erase(beam.begin() + static_cast<std::ptrdiff_t>(kept), beam.end());
  }

  const Variant& variant_;
  const std::vector<Atom>& atoms_;
  const Stratum& stratum_;
  Statistics& statistics_;
  const Tuning& tuning_;
  const std::set<IndexKey>& planned_;
  mutable std::map<u32, std::optional<std::vector<Term>>> inputs_of_tests_;
  std::vector<Prefix> candidates_;  ///< Kept for their memory, as allocating was a third of planning.
};

}  // namespace

bool Variant::allows_late_delta() const {
  // A lookup may read old rows too, and so repeat a binding in a later round, which must then do nothing.
  const bool counts_rounds = asks_for_round(rule->body);
  return delta && rule->body.atoms.size() > 1 && phase == relational::Phase::Derive && !rule->starts_at_first_atom &&
         !counts_rounds && !stratum->deletes_from(rule->head.relation);
}

std::optional<IndexKey> index_for(const Atom& atom, ColumnSet known, bool binds, const Stratum& stratum) {
  // The set of a growing relation already has the rows of the round under way, which no rule may see.
  if (known == all_columns(atom.terms.size()) && !stratum.sees_grow(atom.relation)) return std::nullopt;
  // Where rows can die, a key says nothing without its rows.
  return IndexKey{atom.relation, known, binds || stratum.deletes_from(atom.relation) ? Holding::Run : Holding::Nothing};
}

std::optional<Sweep> choose_sweep(const Atom& atom, const Rule& rule, const Estimate& estimate, const Stratum& stratum,
                                  Statistics& statistics, const Tuning& tuning) {
  if (!rule.is_one_shot || stratum.derives(atom.relation) || !statistics.has_set(atom.relation)) return std::nullopt;
  const ColumnSet known = estimate.bindings().known_columns(atom);
  const ColumnSet lacking = all_columns(atom.terms.size()) & ~known;
  const auto index = index_for(atom, known, !estimate.bindings().cover(atom.terms), stratum);
  if (!index || std::popcount(lacking) != 1 || statistics.has_index(*index)) return std::nullopt;

  const auto column = static_cast<u32>(std::countr_zero(lacking));
  const Range values = statistics.ranges(atom.relation)[column];
  const double probes = std::max(estimate.rows(), 1.0) * (static_cast<double>(values.span()) + 1);
  const u64 rows = statistics.rows(atom.relation);
  if (values.high == INT64_MAX || probes > static_cast<double>(rows)) return std::nullopt;
  if (rule.keeps_indexes && probes > tuning.cheap_probes * static_cast<double>(statistics.workers()) &&
      rows * sizeof(Value) < statistics.spare_bytes())
    return std::nullopt;
  return Sweep{column, values};
}

bool prefers_search(const Atom& atom, const Estimate::Lookup& lookup, const Variant& variant, Statistics& statistics,
                    const Tuning& tuning) {
  if (!lookup.search || variant.stratum->is_unfinished(atom.relation)) return false;
  const IndexKey& index = lookup.search->index;
  // Runs shed their deleted rows, and an ordered index does not.
  const double run = lookup.run * statistics.living_share(index.relation);
  const bool visits_deleted_rows = tuning.long_run > 0 && lookup.matches > kMostDeadPerLiving * run &&
                                   !inputs_of_existence_test(*variant.rule, atom);
  if (run < tuning.long_run || visits_deleted_rows) return false;
  // Nothing tells how often a recursion or a query will ask.
  constexpr double kVeryLong = 4;
  if (tuning.long_run == 0 || (run >= kVeryLong * tuning.long_run && variant.is_pinned())) return true;
  const auto cost_of_building = [&](const IndexKey& key, double per_row) {
    return statistics.has_index(key) ? 0 : per_row * static_cast<double>(statistics.rows(key.relation));
  };
  return cost_of_search(lookup) + cost_of_building(index, kCostOfOrderingRow) <
         lookup.probes * lookup.run +
             cost_of_building({index.relation, index.columns, Holding::Run}, kCostOfIndexingRow);
}

JoinOrder choose_order(const Variant& variant, const Stratum& stratum, Statistics& statistics, const Tuning& tuning,
                       const std::set<IndexKey>& planned, const JoinOrder* incumbent, double work_at_stake) {
  OrderSearch search(variant, stratum, statistics, tuning, planned);
  Prefix best = search.best(false);
  const auto is_worth_it = [&](double cost) {
    return tuning.late_deltas == Forced::On || kDeltasAdvantage * cost + kLeastSavingOfLateDelta < best.cost;
  };
  if (tuning.late_deltas != Forced::Off && variant.allows_late_delta() &&
      is_worth_it(search.least_cost_of_late_delta())) {
    Prefix late = search.best(true);
    if (is_worth_it(late.cost)) best = std::move(late);
  }
  if (incumbent != nullptr && search.cost_of(*incumbent) <= kIncumbentsAdvantage * best.cost + work_at_stake)
    return *incumbent;
  return std::move(best.order);
}

}  // namespace warplog::planner
