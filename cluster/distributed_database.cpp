#include "cluster/distributed_database.hpp"

#include <sched.h>

#include <algorithm>
#include <functional>
#include <ostream>
#include <utility>

#include "cluster/distributed_run.hpp"
#include "cluster/loading.hpp"
#include "cluster/merging.hpp"
#include "runtime/directives.hpp"
#include "runtime/evaluation/backends.hpp"
#include "runtime/writing.hpp"

namespace warplog::cluster {
namespace {

/// The ranks that may run on one of this one's cores, itself among them.
unsigned count_rivals(Communicator& ranks) {
  std::vector<cpu_set_t> own(1);
  sched_getaffinity(0, sizeof(cpu_set_t), own.data());
  const std::vector<std::vector<cpu_set_t>> all = ranks.all_gather(own);
  return static_cast<unsigned>(std::ranges::count_if(ranks.neighbours(), [&](unsigned rank) {
    cpu_set_t both;
    CPU_AND(&both, own.data(), all[rank].data());
    return rank == ranks.rank() || CPU_COUNT(&both) > 0;
  }));
}

}  // namespace

Options options_for_rank(Communicator& ranks, Options options) {
  const unsigned rivals = count_rivals(ranks);
  if (options.threads == 0) options.threads = std::max(runtime::count_threads(0) / rivals, 1U);
  // Ranks that each chose by stratum would wait for the slowest choice.
  options.waits_for_gpu = options.waits_for_gpu || ranks.size() > 1;
  if (const int gpus = options.device == Device::Cpu || ranks.size() == 1 ? 0 : runtime::count_gpus();
      options.gpu < gpus) {
    const auto place = std::ranges::find(ranks.neighbours(), ranks.rank()) - ranks.neighbours().begin();
    options.gpu = (options.gpu + static_cast<int>(place)) % gpus;
    if (Communicator::takes_device_memory()) runtime::select_gpu(options.gpu);
  }
  return options;
}

struct DistributedDatabase::State {
  void write(const runtime::Transfer& transfer, runtime::Destination& destination) {
    if (!split_outputs.contains(transfer.relation)) {
      if (ranks.is_first()) write_rows(session, transfer, runtime::Part::AllRows, destination, destination.stop);
      return;
    }
    with_sorted_rows(session, transfer, runtime::Part::AllRows, destination, destination.stop, [&](const auto& own) {
      if (!ranks.is_first()) return supply_part(ranks, own);
      const frontend::Relation& relation = session.program().relations[transfer.relation];
      const runtime::Dictionary dictionary = session.dictionary();
      const auto merged = [&](const runtime::RowSink& sink) {
        merge_parts(ranks, own, relation.columns, dictionary, sink);
      };
      runtime::format_of(transfer.medium).write(transfer, relation, merged, dictionary, destination);
    });
  }

  [[nodiscard]] u64 size(RelationId relation) {
    const auto split = split_outputs.find(relation);
    return split == split_outputs.end() ? session.current_evaluator().size(relation) : split->second;
  }

  Communicator& ranks;
  runtime::Session& session;
  u64 split_rows;
  SharedValues values{ranks, session.symbols(), session.records()};
  SharedReader reader{ranks, values, split_rows};
  SplitOutputs split_outputs;
};

DistributedDatabase::DistributedDatabase(Communicator& ranks, Database& database,
                                         std::optional<std::uint64_t> split_rows)
    : state_(new State{ranks, runtime::Session::of(database), split_rows.value_or(kDefaultSplitRows)}) {
  // Each rank would number the identifiers of its own facts.
  state_->session.shortcuts().renumbers_identifiers = false;
}

DistributedDatabase::~DistributedDatabase() = default;

void DistributedDatabase::load_inputs(const std::filesystem::path& directory, std::istream& console) {
  runtime::Session& session = state_->session;
  session.call([&] {
    runtime::load_inputs(session, session.compiled().transfers, directory, console,
                         std::bind_front(&SharedReader::read, &state_->reader));
    state_->values.publish();
  });
}

Receipt DistributedDatabase::run(RunOptions options) {
  State& state = *state_;
  const std::stop_callback relay(std::exchange(options.stop, state.ranks.stop_token()),
                                 [&] { state.ranks.request_stop(); });
  Receipt receipt = state.session.call([&] {
    return state.session.run(options, [&](runtime::FreshRun& run) {
      RunContext context(state.ranks, state.values, run, state.split_rows);
      try {
        state.split_outputs = run_distributed(context, run, state.reader.scattered());
      } catch (const Stopped& stop) {
        run.executor.fail(Status::Cancelled, stop.what());
      }
    });
  });
  if (receipt.status == Status::Converged) receipt.warnings = gather_warnings(state.ranks, receipt.warnings);
  return receipt;
}

std::vector<std::string> DistributedDatabase::write_outputs(const std::optional<std::filesystem::path>& directory,
                                                            std::ostream& console, const std::stop_token& stop) {
  using Action = frontend::Directive::Action;
  State& state = *state_;
  const std::stop_callback relay(stop, [&] { state.ranks.request_stop(); });
  return state.session.call([&] {
    runtime::Destination destination{directory.value_or(""), console,
                                     runtime::count_threads(state.session.options().threads), state.ranks.stop_token()};
    try {
      for (const runtime::Transfer& transfer : state.session.compiled().transfers) {
        if (transfer.action == Action::Output)
          state.write(directory ? transfer : sent_to_console(transfer), destination);
        if (transfer.action == Action::PrintSize && state.ranks.is_first())
          console << transfer.name << '\t' << state.size(transfer.relation) << '\n';
      }
    } catch (const OutputError&) {
      if (destination.stop.stop_requested()) throw Stopped();
      throw;
    }
    runtime::check_console(console.flush());
    // Nothing appears unless all ranks have come this far.
    state.ranks.agree();
    destination.publish();
    return std::move(destination.warnings);
  });
}

}  // namespace warplog::cluster
