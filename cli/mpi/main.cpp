// warplog-mpi: the command, as one rank of an MPI job. The first rank speaks for all, also by its exit status.

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <iostream>

#include "cli/batch.hpp"
#include "cli/command.hpp"
#include "cli/functor_guard.hpp"
#include "cli/mpi/rank_phases.hpp"
#include "cli/repl/repl.hpp"

namespace warplog::cli {
namespace {

/// For the other ranks, which write no file.
Arguments without_reports(Arguments arguments) {
  arguments.only_check = arguments.only_check || arguments.generation.is_wanted();
  arguments.generation = {};
  arguments.facts_to_prove.clear();
  arguments.receipt_file.reset();
  arguments.graph_file.reset();
  arguments.profile_file = "";
  return arguments;
}

ExitStatus run_rank(int argc, char** argv, cluster::Communicator& ranks, std::optional<Database>& database) {
  auto parsed = parse_arguments(argc, argv, std::nullopt, Variant::Mpi);
  if (const auto* answered = std::get_if<ExitStatus>(&parsed)) return *answered;
  auto& arguments = std::get<Arguments>(parsed);
  arguments.options = cluster::options_for_rank(ranks, arguments.options);
  if (!ranks.is_first()) arguments = without_reports(std::move(arguments));
  RankPhases phases(ranks, arguments);
  if (ranks.is_first()) return run_command(arguments, phases, run_repl, database);
  guard_functors();
  Report report;
  return arguments.program ? run_batch(arguments, phases, database, report) : ExitStatus::Success;
}

ExitStatus run_job(int argc, char** argv, std::optional<Database>& database) {
  cluster::Communicator ranks;
  static std::ofstream nowhere("/dev/null");
  if (!ranks.is_first())
    for (std::ostream* stream : {&std::cout, &std::cerr}) stream->rdbuf(nowhere.rdbuf());
  const ExitStatus status = run_rank(argc, argv, ranks, database);
  // A launcher may end all ranks as soon as one has failed, so everything is out before MPI ends.
  std::cout.flush();
  static_cast<void>(std::fflush(nullptr));
  return ranks.is_first() ? status : ExitStatus::Success;
}

}  // namespace
}  // namespace warplog::cli

int main(int argc, char** argv) {
  try {
    std::optional<warplog::Database> database;
    // The system frees memory faster than destructors do.
    std::quick_exit(static_cast<int>(warplog::cli::run_job(argc, argv, database)));
  } catch (const std::exception& error) {
    std::cerr << "warplog: " << error.what() << '\n';
    return static_cast<int>(warplog::cli::ExitStatus::Error);
  }
}
