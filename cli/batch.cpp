#include "cli/batch.hpp"

#include <chrono>
#include <iostream>
#include <new>

#include "cli/generation.hpp"
#include "cli/inspection.hpp"
#include "cli/interruption.hpp"
#include "cli/progress_line.hpp"
#include "cli/proofs.hpp"
#include "cli/settings.hpp"
#include "warplog/database.hpp"

namespace warplog::cli {
namespace {

constexpr const char* kErrorStatus = "error";
constexpr const char* kCheckedStatus = "checked";

/// Records how long it lived, so that a phase that throws is timed too.
class PhaseTimer {
 public:
  explicit PhaseTimer(double& seconds) : seconds_(seconds) {}
  PhaseTimer(const PhaseTimer&) = delete;
  PhaseTimer& operator=(const PhaseTimer&) = delete;
  ~PhaseTimer() { seconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  double& seconds_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

template <typename Phase>
auto timed(double& seconds, const Phase& phase) {
  const PhaseTimer timer(seconds);
  return phase();
}

void print_warnings(const std::vector<std::string>& warnings, const Options& options) {
  if (!gives_warnings(options)) return;
  for (const std::string& warning : warnings) std::cerr << warning << '\n';
}

void print_plans(const Receipt& receipt) {
  for (const Receipt::Stratum& stratum : receipt.strata) {
    std::cout << "stratum";
    for (const std::string& relation : stratum.relations) std::cout << ' ' << relation;
    std::cout << ": " << stratum.rounds << (stratum.rounds == 1 ? " round\n" : " rounds\n") << stratum.plan;
  }
}

void run_phases(const Arguments& arguments, Phases& phases, std::optional<Database>& kept, Report& report) {
  PhaseSeconds& seconds = report.seconds;
  Database& database = kept.emplace(timed(seconds.compile, [&] { return open_database(arguments); }));
  std::cerr << database.warnings();
  const std::string output = output_directory(arguments, database);
  if (!arguments.show_plan) phases.check_outputs(database, output);
  const Inspection inspection(arguments, database);

  timed(seconds.load, [&] { phases.load(database, fact_directory(arguments, database)); });
  Receipt& receipt = report.receipt.emplace(timed(seconds.evaluate, [&] {
    const Interruption interruption;
    ProgressLine progress;
    return phases.run(database, {.max_iterations = arguments.max_iterations,
                                 .timeout = arguments.timeout,
                                 .stop = interruption.token(),
                                 .progress = progress.listener(),
                                 .describe_plans = arguments.show_plan,
                                 .profile = inspection.wants_profile() || opens_repl(arguments, database)});
  }));
  print_warnings(receipt.warnings, arguments.options);
  timed(seconds.write, [&] {
    if (arguments.show_plan) {
      print_plans(receipt);
    } else if (receipt.status == Status::Converged) {
      print_warnings(phases.write(database, output), arguments.options);
    }
    receipt.peak_bytes = database.peak_bytes();
    inspection.write(database, receipt);
    if (receipt.status == Status::Converged) print_proofs(database, arguments);
  });
}

Outcome outcome_of(const Receipt& receipt) {
  const std::string status(to_string(receipt.status));
  if (receipt.status == Status::Converged) return {ExitStatus::Success, status};
  if (receipt.status == Status::ArithmeticError) return {ExitStatus::Error, status, receipt.message, true};
  if (receipt.status == Status::Oscillates) return {ExitStatus::Error, status, receipt.message};
  return {receipt.status == Status::Cancelled ? ExitStatus::Interrupted : ExitStatus::Limit, status, receipt.message};
}

Outcome attempt(const Arguments& arguments, Phases& phases, std::optional<Database>& database, Report& report) {
  const std::string out_of_memory(to_string(Status::MemoryLimit));
  try {
    if (arguments.show_dependencies) {
      std::cout << timed(report.seconds.compile,
                         [&] { return draw_dependencies(arguments.program.value(), arguments.options); });
      return {ExitStatus::Success, kCheckedStatus};
    }
    if (arguments.only_check) {
      std::cerr << timed(report.seconds.compile,
                         [&] { return Database::check_file(arguments.program.value(), arguments.options); });
      return {ExitStatus::Success, kCheckedStatus};
    }
    if (arguments.generation.is_wanted()) {
      std::cerr << timed(report.seconds.compile, [&] { return generate(arguments); });
      return {ExitStatus::Success, kCheckedStatus};
    }
    run_phases(arguments, phases, database, report);
    return outcome_of(report.receipt.value());
  } catch (const ProgramError& error) {
    return {ExitStatus::Error, kErrorStatus, error.what(), true};
  } catch (const InputError& error) {
    return {ExitStatus::Error, kErrorStatus, error.what(), true};
  } catch (const Interrupted& error) {
    return {ExitStatus::Interrupted, std::string(to_string(Status::Cancelled)), error.what()};
  } catch (const OutputError& error) {
    if (pipe_was_closed()) return {ExitStatus::ClosedPipe, kErrorStatus};
    return {ExitStatus::Error, kErrorStatus, error.what()};
  } catch (const MemoryError& error) {
    if (!report.receipt) return {ExitStatus::Limit, out_of_memory, error.what()};
    report.receipt->peak_bytes = database.value().peak_bytes();
    return {ExitStatus::Limit, out_of_memory, std::string("out of memory while writing (") + error.what() + ')'};
  } catch (const DeviceFailureError& error) {
    return {ExitStatus::Error, kErrorStatus, error.what(), false, true};
  } catch (const std::bad_alloc&) {
    return {ExitStatus::Limit, out_of_memory, "out of host memory"};
  } catch (const std::exception& error) {
    return {ExitStatus::Error, kErrorStatus, error.what()};
  }
}

/// Facts from standard input cannot be read twice, and what has been printed cannot be taken back.
bool starts_again_on_cpu(const Arguments& arguments, const Outcome& outcome, const std::optional<Receipt>& receipt) {
  const bool has_begun_writing = receipt && receipt->status == Status::Converged;
  return arguments.serves_tool && outcome.has_device_failed && !has_begun_writing && !std::cin.eof() &&
         standalone::falls_back_to_cpu(arguments.options, receipt ? std::optional(receipt->device) : std::nullopt);
}

}  // namespace

ExitStatus run_batch(const Arguments& arguments, Phases& phases, std::optional<Database>& database, Report& report) {
  survive_closed_pipes();
  Outcome outcome = attempt(arguments, phases, database, report);
  if (starts_again_on_cpu(arguments, outcome, report.receipt)) {
    Arguments on_cpu = arguments;
    on_cpu.options.device = Device::Cpu;
    database.reset();
    outcome = attempt(on_cpu, phases, database, report = {});
  }
  phases.conclude(outcome, report);
  report.status = outcome.status;
  report.message = outcome.message;
  if (report.message.ends_with('\n')) report.message.pop_back();

  if (!report.message.empty()) std::cerr << (outcome.names_a_file ? "" : "warplog: ") << report.message << '\n';
  // Gigahorse looks for this word, and not at the exit status.
  if (arguments.serves_tool && !report.message.empty() && report.message.find("error") == std::string::npos)
    std::cerr << "warplog: stopped by this error\n";
  if (arguments.verbose) summarise(report, std::cerr);
  if (arguments.receipt_file) write_report(report, *arguments.receipt_file);
  return outcome.exit_status;
}

}  // namespace warplog::cli
