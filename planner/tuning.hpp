#pragma once

#include <cstdint>

namespace warplog::planner {

enum class Forced : std::uint8_t { No, On, Off };

/// The rewrites of rules that only make them faster.
struct Rewrites {
  /// An aggregate may be folded by a rule of the launch that asks for it.
  bool folds = true;
  /// An expression that rules look a relation up by becomes a column of a copy.
  bool derived_columns = true;
  /// Subsumption by a total order keeps a champion for each key.
  bool champions = true;
  /// Nested calls in a recursion make one request.
  bool fused_calls = true;
  /// An aggregate over an equivalence class is worked out once for all its members.
  bool class_aggregates = true;
  /// A non-linear closure becomes a linear one, or an equivalence relation if it is symmetric.
  bool closures = true;
  /// A recursion that keeps the best of the values that it only passes on starts with the best seeds.
  bool best_first = true;
  /// Whether a batch run derives only the rows of a relation that its readers ask for.
  Forced demand = Forced::No;

  bool operator==(const Rewrites&) const = default;
};

/// The engine's own thresholds. No setting changes an answer; tests move them to force the rare paths.
struct Tuning {
  /// The least room that a new relation or index gets. Below the default, estimates are ignored as well.
  std::uint64_t initial_rows = kDefaultInitialRows;
  /// Whether a table may be addressed directly by its key.
  bool bitmaps = true;
  /// Whether a hash table may hold its keys itself, rather than row numbers.
  bool packed_hashes = true;
  /// Duplicates are removed where a variable dies if at least this much work is expected to follow.
  double distinct_work = 20'000;
  /// What a plan's duplicate filters may take for each row of its relations.
  std::uint64_t filter_bytes_per_row = 64;
  /// Whether rules that are chains run as such, and not in the interpreter.
  bool chains = true;
  /// A recursive rule that composes two binary relations may run on bit rows, where they are dense.
  Forced products = Forced::No;
  /// The densest part of a product may go to the tensor cores.
  Forced dense_blocks = Forced::No;
  /// Whether an expand may look its matches up before they become bindings.
  bool sieves = true;
  /// Whether rows that cannot repeat do without a set.
  bool skips_sets = true;
  Rewrites rewrites;
  /// Demand is given up for the whole relation once it covers this share of the possible keys.
  double demand_share = 0.125;
  /// Whether a recursion that passes its answers up unchanged may follow the demand instead of answering each step.
  bool factors = true;
  /// A shorter run is read whole. A longer one may be searched by its bounds, or left at its first match.
  double long_run = 16;
  /// The unsorted rows that an ordered index of a growing relation may have.
  std::uint64_t longest_tail = 512;
  /// The passes that a round's choice domains may take before the host settles them.
  std::uint32_t contest_passes = 32;
  /// A memo with more requests, and more than its rules' relations have rows, is filled and emptied in parts.
  std::uint64_t requests_to_keep = 1 << 20;
  /// Whether a sum or a difference with a known result may bind its one unknown argument.
  bool solves = true;
  /// A recursive rule may look its delta up, where starting from it would cost far more.
  Forced late_deltas = Forced::No;
  /// Whether the host may answer requests while the launch waits.
  bool mailbox = true;
  /// A larger batch of requests is sorted by the back end, and built-in functions work on it with all threads.
  std::uint64_t calls_for_one_thread = 2048;
  /// Whether an index of a relation that can never change gets runs in place of buckets.
  bool fixed_indexes = true;
  /// Whether indexes may fall behind in turns that do not read them.
  bool late_indexes = true;
  /// A run of so many words that has to move is copied by all workers together.
  std::uint32_t long_move_words = 8192;
  /// Ready strata share a launch for their seeds if each is expected to pass fewer bindings.
  double work_of_small_stratum = 2e6;
  /// Where a run may use two back ends: whether it changes between them whenever it can.
  bool always_moves = false;
  /// A cyclic join takes the shortest of its runs if the planned one is expected to give this many matches, and long.
  double skewed_work = 1e9;
  /// Identifiers are numbered anew if their range is more than this many times their count in all given columns.
  double sparseness = 3;
  /// After a removal, a stratum with fewer rows is computed afresh.
  std::uint64_t rows_worth_updating = 20'000;
  /// It is also once finding what to delete and to rederive has taken this share of what computing it took.
  double patience = 0.4;
  /// An update tries so many values for each worker sooner than it builds an index.
  double cheap_probes = 512;
  /// Removed rows wait in the log until they are this share of it. With 0, each removal rewrites it.
  double removed_share = 0.125;
  /// The most rounds that an iteration takes before it first looks for a state that has returned.
  std::uint32_t first_epoch = 32;
  /// Symbols are collected once this many bytes, and half as many as stayed, have piled up. With 0, before every call.
  std::uint64_t bytes_worth_collecting = std::uint64_t{4} << 20;
  /// Batches of bindings, for each rule, after which join orders are first reconsidered.
  std::uint64_t work_budget = 2'000;
  /// Batches, for each worker, after which a plan's bindings are counted now and then to correct its estimates.
  double work_worth_counting = 8192;
  /// Batches after which a worker looks up, to stop or to share what it has left.
  std::uint32_t slice = 32;
  /// Nanoseconds after which a launch yields. With 0, only a back end that needs it does.
  std::uint64_t launch_time_limit = 0;
  /// Where rows may be spilled: whether every stratum and every sort is treated as if it had outgrown the device.
  bool always_spills = false;
  /// Among ranks: whether the rows of a key that is too frequent for one are spread over all.
  bool splits_heavy_keys = true;
  /// Whether a recursion may keep the keys that a rank owns under local numbers.
  bool numbers_locally = true;
  /// Whether a rule is cut into joins with one key each, where it would otherwise need a large relation on every rank.
  Forced shuffles = Forced::No;

  static constexpr std::uint64_t kDefaultInitialRows = 1024;

  [[nodiscard]] bool trusts_estimates() const { return initial_rows >= kDefaultInitialRows; }
};

}  // namespace warplog::planner
