#include "cli/mpi/rank_phases.hpp"

#include <algorithm>
#include <iostream>

#include "cli/interruption.hpp"
#include "cli/settings.hpp"

namespace warplog::cli {
namespace {

template <class Phase>
auto until_stopped(const Phase& phase) {
  try {
    return phase();
  } catch (const cluster::Stopped& stop) {
    throw Interrupted(stop.what());
  }
}

Outcome first_failure(cluster::Communicator& ranks, const Outcome& own) {
  struct Verdict {
    ExitStatus exit_status;
    bool names_a_file;
  };
  const auto verdicts = ranks.all_gather(std::vector<Verdict>{{own.exit_status, own.names_a_file}});
  const auto statuses = ranks.all_gather(own.status);
  const auto messages = ranks.all_gather(own.message);
  // A failure on one rank cancels the others.
  const auto weight = [](const std::vector<Verdict>& verdict) {
    const ExitStatus status = verdict.front().exit_status;
    return status == ExitStatus::Success ? 0 : status == ExitStatus::Interrupted ? 1 : 2;
  };
  const auto rank = static_cast<std::size_t>(std::ranges::max_element(verdicts, {}, weight) - verdicts.begin());
  return {verdicts[rank].front().exit_status, statuses[rank], messages[rank], verdicts[rank].front().names_a_file};
}

}  // namespace

void RankPhases::check_outputs(const Database& database, const std::string& output) {
  if (ranks_.is_first()) Phases::check_outputs(database, output);
}

void RankPhases::load(Database& database, const std::string& facts) {
  const bool is_worth_it = ranks_.size() > 1 || arguments_.split_rows;
  if (!is_worth_it || !arguments_.options.outputs_only || opens_repl(arguments_, database)) {
    if (ranks_.is_first()) Phases::load(database, facts);
    return;
  }
  // Ctrl-C ends the rank, as it does one process: a read of standard input could not be stopped.
  until_stopped([&] { distributed_.emplace(ranks_, database, arguments_.split_rows).load_inputs(facts, std::cin); });
}

Receipt RankPhases::run(Database& database, const RunOptions& options) {
  if (!distributed_) return ranks_.is_first() ? Phases::run(database, options) : Receipt{};
  RunOptions own = options;
  if (!ranks_.is_first()) own.progress = nullptr;
  return until_stopped([&] { return distributed_->run(own); });
}

std::vector<std::string> RankPhases::write(Database& database, const std::string& output) {
  if (!distributed_) return ranks_.is_first() ? Phases::write(database, output) : std::vector<std::string>{};
  const Interruption interruption;
  const auto directory = output == kStandardOutput ? std::nullopt : std::optional<std::filesystem::path>(output);
  return until_stopped([&] { return distributed_->write_outputs(directory, std::cout, interruption.token()); });
}

void RankPhases::conclude(Outcome& outcome, Report& report) {
  RankReport own{.sent_bytes = ranks_.sent_bytes()};
  if (const auto& receipt = report.receipt)
    own = {receipt->device, receipt->peak_bytes, receipt->spilled_bytes, own.sent_bytes};
  if (ranks_.conclude(outcome.exit_status != ExitStatus::Success)) outcome = first_failure(ranks_, outcome);
  const auto all = ranks_.all_gather(std::vector{own});
  if (!report.receipt) return;
  for (const std::vector<RankReport>& list : all) {
    const RankReport& rank = report.ranks.emplace_back(list.front());
    report.receipt->peak_bytes = std::max(report.receipt->peak_bytes, rank.peak_bytes);
    report.receipt->spilled_bytes = std::max(report.receipt->spilled_bytes, rank.spilled_bytes);
  }
}

}  // namespace warplog::cli
