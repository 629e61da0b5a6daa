#include "runtime/evaluation/execution/device_chooser.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace warplog::runtime {
namespace {

using namespace std::chrono_literals;

// Rough costs, measured on an H100 and its host. Only their ratios matter, and those only within a factor of a few.
constexpr Seconds kGpuPlan = 250us;  ///< The launches, allocations and waits of a plan with no work.
constexpr Seconds kGpuTurn = 15us;
constexpr Seconds kCpuTurn = 0.3us;
constexpr Seconds kCpuBinding = 8ns;     ///< On one thread.
constexpr Seconds kCpuLookupRow = 40ns;  ///< To put a row in a set or an index.
constexpr Seconds kTransfer = 30us;
constexpr Seconds kTransferByte = 0.2ns;
/// The GPU does wide work as fast as so many threads would.
constexpr double kThreadsOfGpu = 300;
/// Fewer bindings than this do not keep a thread busy for long enough to be worth waking it.
constexpr double kBindingsPerThread = 20'000;
/// A process cannot end while the driver starts, so the GPU stays closed until the CPU has lost this much.
constexpr Seconds kRegretWorthOpening = 60ms;
constexpr double kSpeedupWorthWaiting = 4;
constexpr u64 kBytesWorthWaiting = u64{64} << 20;

}  // namespace

double DeviceChooser::cpu_threads() const {
  return cpu_.launch_shape({.lanes = cpu_.lanes()}, relational::KernelVariant::Full).workers;
}

Seconds DeviceChooser::cost_of_bringing(const planner::Plan& plan, const Backend& backend) const {
  const auto lookup_cost = [&](RelationId id) {
    const auto rows = static_cast<double>(catalog_.rows(id));
    const double threads =
        &backend == &cpu_ ? std::clamp(rows / kBindingsPerThread, 1.0, cpu_threads()) : kThreadsOfGpu;
    return rows * kCpuLookupRow / threads;
  };
  Seconds cost{};
  for (const RelationId id : plan.tables.relations) {
    if (catalog_.has_rows_on(id, backend)) continue;
    cost += kTransfer + static_cast<double>(catalog_.peek(id).rows().words.bytes()) * kTransferByte;
    if (catalog_.peek(id).set().is_built()) cost += lookup_cost(id);
  }
  for (const planner::IndexKey& key : plan.tables.indexes)
    if (!catalog_.has_index_on(key, backend)) cost += lookup_cost(key.relation);
  return cost;
}

Backend& DeviceChooser::choose(const planner::Plan& plan) {
  Backend* const other = gpu();
  if (other == nullptr) return catalog_.backend();
  if (catalog_.storage().tuning.always_moves) return &catalog_.backend() == other ? cpu_ : *other;
  const Seconds on_one_thread = plan.work() * kCpuBinding;
  const Seconds on_cpu = on_one_thread / std::clamp(plan.work() / kBindingsPerThread, 1.0, cpu_threads());
  const Seconds on_gpu = kGpuPlan + on_one_thread / kThreadsOfGpu;
  return on_gpu + cost_of_bringing(plan, *other) < on_cpu + cost_of_bringing(plan, cpu_) ? *other : cpu_;
}

u64 DeviceChooser::nanoseconds_until_review(const Account& account) const {
  constexpr u64 kFirst = 2'000'000;
  constexpr unsigned kMostDoublings = 3;
  return is_active() ? kFirst << std::min(account.launches, kMostDoublings) : 0;
}

void DeviceChooser::open_if_missed(const planner::Plan& plan, const Work& work, Seconds on_gpu) {
  regret_without_gpu_ += std::max(work.time - on_gpu - kGpuPlan, Seconds{});
  const bool is_forced = catalog_.storage().tuning.always_moves;
  if (regret_without_gpu_ <= kRegretWorthOpening && !is_forced) return;
  source_.value().open();

  // A large, wide recursion waits, as its further rows would cost more to copy than the GPU takes to derive them. Other
  // work goes on, and may finish first.
  u64 bytes = 0;
  for (const RelationId id : std::span(plan.tables.relations).first(plan.tables.own_relations))
    bytes += catalog_.peek(id).rows_so_far() * catalog_.peek(id).layout().words * sizeof(Word);
  const bool is_wide = work.time > kSpeedupWorthWaiting * on_gpu;
  if (is_forced || (work.has_rounds_left && is_wide && bytes > kBytesWorthWaiting)) source_.value().wait();
}

Backend& DeviceChooser::review(const planner::Plan& plan, const Work& work, Account& account) {
  Backend& present = catalog_.backend();
  if (!is_active()) return present;
  ++account.launches;
  const auto turns = static_cast<double>(work.turns);
  const auto batches = static_cast<double>(work.batches);
  Seconds elsewhere{};
  if (&present == &cpu_) {
    const double busy_threads = std::clamp(batches / std::max(turns, 1.0) / present.lanes(), 1.0, cpu_threads());
    elsewhere = turns * kGpuTurn + work.time * busy_threads / kThreadsOfGpu;
  } else {
    // The batches of a thin round are nearly empty.
    const double lanes = std::clamp(batches / std::max(turns, 1.0), 1.0, static_cast<double>(present.lanes()));
    elsewhere = turns * kCpuTurn + batches * (lanes + 8) * kCpuBinding;
  }
  account.regret = std::max(account.regret + work.time - elsewhere, Seconds{});

  if (&present == &cpu_ && gpu() == nullptr) open_if_missed(plan, work, elsewhere);
  Backend* const other = &present == &cpu_ ? gpu() : &cpu_;
  if (other == nullptr) return present;
  const Seconds cost = std::ldexp(1.0, static_cast<int>(account.moves)) * (kGpuPlan + cost_of_bringing(plan, *other));
  // A round that starts again at every move would never end.
  constexpr unsigned kMostForcedMoves = 8;
  const bool is_forced = catalog_.storage().tuning.always_moves && account.moves < kMostForcedMoves;
  if (account.regret <= cost && !is_forced) return present;
  account = {.moves = account.moves + 1};
  return *other;
}

}  // namespace warplog::runtime
