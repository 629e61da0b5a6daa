#pragma once

#include "cluster/census.hpp"
#include "cluster/settings.hpp"
#include "cluster/shared_values.hpp"
#include "runtime/evaluation/fresh_run.hpp"

namespace warplog::cluster {

/// What one rank has of a run.
struct RunContext {
  RunContext(Communicator& ranks, SharedValues& values, runtime::FreshRun& run, u64 split_rows)
      : ranks(ranks),
        values(values),
        executor(run.executor),
        catalog(run.executor.catalog),
        scratch(run.scratch),
        settings{split_rows, executor.options.tuning} {}

  [[nodiscard]] bool limits_rounds() const { return executor.max_rounds != runtime::EvaluationOptions{}.max_rounds; }

  Communicator& ranks;
  SharedValues& values;
  runtime::Executor& executor;
  runtime::Catalog& catalog;
  runtime::Scratch& scratch;
  Settings settings;
  Directory directory{ranks, executor, scratch};
  GlobalStatistics statistics{ranks.size()};
  Census census{ranks, catalog, directory, statistics};
};

}  // namespace warplog::cluster
