#pragma once

#include "planner/strata.hpp"
#include "runtime/evaluation/catalog.hpp"
#include "runtime/evaluation/evaluation.hpp"
#include "runtime/evaluation/profiler.hpp"
#include "runtime/evaluation/progress_meter.hpp"
#include "runtime/evaluation/symbol_ranks.hpp"
#include "runtime/evaluation/watchdog.hpp"
#include "runtime/functions/host_functions.hpp"

namespace warplog::runtime {

/// What the strata of one run share.
struct RunContext {
  planner::Schedule& schedule;
  SymbolTable& symbols;
  HostFunctions& functions;
  Catalog& catalog;
  SymbolRanks& ranks;
  std::span<const frontend::ValueType> types;
  EvaluationOptions options;
  Evaluation evaluation;
  std::optional<Watchdog> watchdog;
  std::optional<ProgressMeter> meter;
  std::size_t strata_begun = 0;
  u64 next_number = 0;     ///< Of autoinc.
  u64 next_round = 0;      ///< See RoundMark.
  u64 reserved_bytes = 0;  ///< See HostReservation.

  [[nodiscard]] Backend& backend() const { return *catalog.workshop().backend; }
  [[nodiscard]] bool is_going_well() const { return evaluation.status == Status::Converged; }
  [[nodiscard]] ActivityScope spend_on(Activity activity) const {
    return {options.profiler == nullptr ? nullptr : &options.profiler->timesheet(), activity};
  }

  /// Symbols, and `working_bytes` beside them, count against the limit too, or a rule could fill the host with them.
  void charge_host_memory(u64 working_bytes = 0) const {
    backend().pool().charge(symbols.bytes() + reserved_bytes + working_bytes);
  }
};

/// For as long as it lives, so much of the host's memory counts against the limit.
class HostReservation {
 public:
  /// Throws OutOfMemory.
  HostReservation(RunContext& context, u64 bytes) : context_(context), bytes_(bytes) {
    context.charge_host_memory(bytes);
    context.reserved_bytes += bytes;
  }
  HostReservation(const HostReservation&) = delete;
  HostReservation& operator=(const HostReservation&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): charging less cannot fail.
  ~HostReservation() {
    context_.reserved_bytes -= bytes_;
    context_.charge_host_memory();
  }

 private:
  RunContext& context_;
  u64 bytes_;
};

/// For as long as it lives, strata can run.
class RunScope {
 public:
  RunScope(RunContext& context, const EvaluationOptions& options) : context_(context) {
    Backend& backend = context.backend();
    context.options = options;
    context.evaluation = {};
    context.strata_begun = 0;
    context.watchdog.emplace(backend, options.stop, options.timeout);
    if (options.progress) context.meter.emplace(backend.signals(), options.progress);
  }
  RunScope(const RunScope&) = delete;
  RunScope& operator=(const RunScope&) = delete;
  ~RunScope() {
    context_.meter.reset();
    context_.watchdog.reset();
    context_.options = {.tuning = context_.options.tuning};
  }

 private:
  RunContext& context_;
};

}  // namespace warplog::runtime
