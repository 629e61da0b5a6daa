#include "runtime/evaluation/execution/slices.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "planner/stratum/ranges.hpp"
#include "runtime/evaluation/execution/attempts.hpp"
#include "runtime/evaluation/storage/range_reader.hpp"

namespace warplog::runtime {
namespace {

using relational::Domain;

/// Takes an input's place in the catalog, and lends it the rows of one slice at a time.
class SlicedInput {
 public:
  SlicedInput(Catalog& catalog, RelationId id, u32 column)
      : catalog_(catalog),
        id_(id),
        column_(column),
        ranges_(catalog.ranges(id)),
        cost_(catalog.cost_if_settled(id)),
        whole_(catalog.release(id)),
        reader_(catalog.storage(), *whole_, column, Domain::Signed) {}
  SlicedInput(const SlicedInput&) = delete;
  SlicedInput& operator=(const SlicedInput&) = delete;
  ~SlicedInput() {
    catalog_.drop(id_);
    catalog_.adopt(id_, std::move(whole_));
    catalog_.settle(id_, cost_);
  }

  /// Returns their bytes.
  u64 lend(Range keys) {
    std::vector<Range> ranges = ranges_;
    ranges[column_] = ranges[column_].overlap(keys);
    const auto key_of = [](Value value) { return relational::sort_key(Domain::Signed, value, nullptr); };
    catalog_.drop(id_);
    catalog_.adopt(id_, reader_.read(key_of(keys.low), key_of(keys.high), std::move(ranges)));
    return catalog_.peek(id_).rows().words.bytes();
  }

 private:
  Catalog& catalog_;
  RelationId id_;
  u32 column_;
  std::vector<Range> ranges_;
  std::optional<Seconds> cost_;
  std::unique_ptr<StoredRelation> whole_;
  RangeReader reader_;
};

/// Where slices may begin. They come from samples, so about as many rows lie between any two.
class Cuts {
 public:
  /// Returns whether one of the column's values cuts the range.
  bool add(const planner::Sample& sample, u32 column, Range keys) {
    const std::size_t before = cuts_.size();
    for (u64 row = 0; row < sample.drawn(); ++row) {
      const Value key = sample.value(row, column);
      if (key > keys.low && key <= keys.high) cuts_.insert(key);
      // A frequent key may need a slice to itself.
      if (key == keys.low && key < keys.high) cuts_.insert(key + 1);
    }
    return cuts_.size() > before;
  }

  /// The keys from `low` up to so many cuts later. `width` is lowered to those that are left.
  Range next(Value low, double& width) {
    cuts_.erase(cuts_.begin(), cuts_.upper_bound(low));
    width = std::clamp(width, 1.0, static_cast<double>(cuts_.size() + 1));
    const auto skipped = static_cast<std::ptrdiff_t>(width) - 1;
    return {low, skipped == std::ssize(cuts_) ? INT64_MAX : *std::next(cuts_.begin(), skipped) - 1};
  }

  [[nodiscard]] double count() const { return static_cast<double>(cuts_.size()); }

 private:
  std::set<Value> cuts_;
};

class SlicedRun {
 public:
  SlicedRun(Executor& executor, const planner::Stratum& stratum, const planner::Slicing& slicing, StratumReport& report)
      : executor_(executor),
        catalog_(executor.catalog),
        device_(*catalog_.device()),
        stratum_(stratum),
        slicing_(slicing),
        report_(report) {}

  void run() {
    constexpr double kFirstSlices = 8;
    add_cuts(Range::all());
    discard(executor_, stratum_, report_);
    report_.plan.clear();
    executor_.use(*catalog_.host());
    create_results();
    for (const auto& [id, column] : slicing_.inputs) inputs_.try_emplace(id, catalog_, id, column);
    width_ = cuts_.count() / kFirstSlices;
    for (std::optional<Value> low = INT64_MIN; low && executor_.ok();) {
      const std::optional<Value> last = derive_from(*low);
      if (last) low = last == INT64_MAX ? std::nullopt : std::optional(*last + 1);
    }
    inputs_.clear();
    if (executor_.ok()) publish();
  }

 private:
  const planner::Sample& sample_of(RelationId id) {
    return *with_room_to_sample(catalog_, [&] { return &catalog_.sample(id); });
  }

  bool add_cuts(Range keys) {
    expose_rows(catalog_, stratum_);
    bool has_cut = false;
    for (const auto& [id, column] : planner::columns_with_keys(stratum_, slicing_, catalog_.schema()))
      if (catalog_.rows(id) > 0) has_cut |= cuts_.add(sample_of(id), column, keys);
    return has_cut;
  }

  void create_results() {
    planner::RangesOfRelations nothing_yet;
    for (const RelationId id : stratum_.relations) nothing_yet[id].resize(catalog_.schema()[id].columns.size());
    const Derivations derivations = slicing_.own.empty() ? Derivations::MayRepeat : Derivations::Distinct;
    for (auto& [id, ranges] : planner::infer_ranges(stratum_, std::move(nothing_yet), catalog_)) {
      if (derivations == Derivations::Distinct && executor_.only_counted.contains(id)) continue;
      results_[id] = std::make_unique<DerivedRelation>(catalog_.storage(), std::move(ranges),
                                                       catalog_.storage().tuning.initial_rows, derivations, false);
    }
  }

  planner::Stratum prepare(Range keys) {
    executor_.use(*catalog_.host());
    lent_bytes_ = 0;
    for (auto& [id, input] : inputs_) lent_bytes_ += input.lend(keys);
    planner::Stratum slice = planner::slice_of(stratum_, slicing_, catalog_.schema(), keys);
    for (const auto& [id, density] : rows_per_cut_) slice.expected_rows[id] = static_cast<u64>(density * width_);
    return slice;
  }

  /// Returns the last key of the slice, or none if it has to be narrower.
  std::optional<Value> derive_from(Value low) {
    Range keys = cuts_.next(low, width_);
    planner::Stratum slice = prepare(keys);
    const planner::Stratum* const only = &slice;
    StratumReport report;
    executor_.use(device_);
    device_.finish();
    device_.pool().take_recent_peak();
    const u64 fixed_bytes = device_.pool().buffer_bytes();
    if (fits_device(executor_, {&only, 1}, {&report, 1})) {
      fit_width(fixed_bytes);
    } else if (narrow(keys, report)) {
      return std::nullopt;
    } else {
      slice = prepare(keys);
      derive_on_host(executor_, slice, report);
    }
    if (executor_.ok()) keep(report);
    return keys.high;
  }

  /// For a slice that was too large. If a narrower one would not help, `keys` become those that the host must take.
  bool narrow(Range& keys, StratumReport& report) {
    constexpr double kShrinking = 4;
    constexpr u64 kShareOfFewRows = 64;
    const bool had_guess = !std::exchange(rows_per_cut_, {}).empty();
    const bool is_small =
        lent_bytes_ + rows_so_far(catalog_, stratum_) * sizeof(Value) < device_.pool().capacity() / kShareOfFewRows;
    const bool may_help = width_ >= 2 || had_guess || (!is_small && add_cuts(keys));
    // Something else fills the device, and would for every key.
    if (!may_help && is_small) keys.high = INT64_MAX;
    width_ /= kShrinking;
    report_.launches += std::exchange(report.launches, 0);
    discard(executor_, stratum_, report);
    return may_help;
  }

  void fit_width(u64 fixed_bytes) {
    constexpr double kShareToFill = 0.75;
    const auto room = static_cast<double>(device_.pool().capacity() - std::min(device_.pool().capacity(), fixed_bytes));
    const auto taken = static_cast<double>(std::max(device_.pool().take_recent_peak(), fixed_bytes + 1) - fixed_bytes);
    for (const RelationId id : stratum_.relations) rows_per_cut_[id] = static_cast<double>(catalog_.rows(id)) / width_;
    width_ *= std::clamp(kShareToFill * room / taken, kShareToFill, 4.0);
  }

  /// Slices run side by side in the rounds of the whole stratum, so the longest counts.
  void keep(StratumReport& report) {
    for (const RelationId id : stratum_.relations) {
      counts_[id] += catalog_.rows(id);
      if (!results_.contains(id) || catalog_.rows(id) == 0) continue;
      executor_.use(*catalog_.host());
      results_[id]->insert(catalog_.relation(id).rows());
    }
    ++slices_;
    rounds_ = std::max(rounds_, report.rounds);
    report_.launches += report.launches;
    report_.time += report.time;
    if (!report.plan.empty()) plan_ = std::move(report.plan);
    discard(executor_, stratum_, report);
    // The answers of aggregates hold only for the rows that were lent.
    catalog_.drop_answers();
  }

  void publish() {
    executor_.use(*catalog_.host());
    std::vector<std::string> columns;
    for (const auto& [id, column] : slicing_.own.empty() ? slicing_.inputs : slicing_.own)
      columns.push_back(fmt::format("column {} of {}", column + 1, catalog_.schema()[id].name));
    if (executor_.options.describe_plans)
      report_.plan += fmt::format("  in {} {}, by {}; the last:\n{}", slices_, slices_ == 1 ? "slice" : "slices",
                                  fmt::join(columns, " and "), plan_);
    for (const RelationId id : stratum_.relations) {
      if (!results_.contains(id)) {
        catalog_.set_row_count(id, counts_[id]);
      } else if (DerivedRelation& result = *results_[id]; result.rows_so_far() > 0) {
        result.truncate(result.rows_so_far());
        result.shrink();
        catalog_.adopt(id, std::move(results_[id]));
      }
    }
    executor_.evaluation.rounds += report_.rounds = rounds_;
    report_.has_begun = report_.has_finished = true;
  }

  Executor& executor_;
  Catalog& catalog_;
  Backend& device_;
  const planner::Stratum& stratum_;
  const planner::Slicing& slicing_;
  StratumReport& report_;

  std::map<RelationId, SlicedInput> inputs_;
  u64 lent_bytes_ = 0;
  Cuts cuts_;
  double width_ = 1;  ///< In cuts.
  std::map<RelationId, double> rows_per_cut_;

  std::map<RelationId, std::unique_ptr<DerivedRelation>> results_;  ///< Of those whose rows are needed.
  std::map<RelationId, u64> counts_;
  u64 slices_ = 0;
  u64 rounds_ = 0;
  std::string plan_;
};

}  // namespace

void derive_in_slices(Executor& executor, const planner::Stratum& stratum, const planner::Slicing& slicing,
                      StratumReport& report) {
  SlicedRun(executor, stratum, slicing, report).run();
}

}  // namespace warplog::runtime
