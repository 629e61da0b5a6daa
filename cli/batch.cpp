#include "cli/batch.hpp"

#include <chrono>
#include <iostream>
#include <new>
#include <string_view>

#include "cli/generation.hpp"
#include "cli/inspection.hpp"
#include "cli/interruption.hpp"
#include "cli/progress_line.hpp"
#include "cli/proofs.hpp"
#include "cli/settings.hpp"
#include "warplog/database.hpp"

namespace warplog::cli {
namespace {

constexpr std::string_view kErrorStatus = "error";
constexpr std::string_view kCheckedStatus = "checked";

struct Interrupted : std::runtime_error {
  using std::runtime_error::runtime_error;
};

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

/// A mistyped directory should not cost a whole evaluation.
void check_output_directory(const Database& database, const std::string& output) {
  if (output == kStandardOutput) return;
  std::error_code ignored;
  if (!std::filesystem::is_directory(output, ignored)) {
    throw OutputError("the output directory " + output + " does not exist");
  }
  const Interruption interruption(Interruption::CtrlC::Ends);
  database.check_outputs(output);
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

void write_results(Database& database, const Receipt& receipt, const std::string& output, const Options& options) {
  if (receipt.status != Status::Converged) return;
  if (output == kStandardOutput) {
    database.print_outputs(std::cout);
  } else {
    // Ending at once would leave half-written temporary files.
    const Interruption interruption;
    try {
      print_warnings(database.write_outputs(output, std::cout, interruption.token()), options);
    } catch (const OutputError& error) {
      if (interruption.token().stop_requested()) throw Interrupted(error.what());
      throw;
    }
  }
}

void run_phases(const Arguments& arguments, std::optional<Database>& kept, Report& report) {
  PhaseSeconds& seconds = report.seconds;
  Database& database = kept.emplace(timed(seconds.compile, [&] { return open_database(arguments); }));
  std::cerr << database.warnings();
  const std::string output = output_directory(arguments, database);
  if (!arguments.show_plan) check_output_directory(database, output);
  const Inspection inspection(arguments, database);

  timed(seconds.load, [&] { database.load_inputs(fact_directory(arguments, database), std::cin); });
  Receipt& receipt = report.receipt.emplace(timed(seconds.evaluate, [&] {
    const Interruption interruption;
    ProgressLine progress;
    return database.run({.max_iterations = arguments.max_iterations,
                         .timeout = arguments.timeout,
                         .stop = interruption.token(),
                         .progress = progress.listener(),
                         .describe_plans = arguments.show_plan,
                         .profile = inspection.wants_profile() || opens_repl(arguments, database)});
  }));
  print_warnings(receipt.warnings, arguments.options);
  timed(seconds.write, [&] {
    arguments.show_plan ? print_plans(receipt) : write_results(database, receipt, output, arguments.options);
    receipt.peak_bytes = database.peak_bytes();
    inspection.write(database, receipt);
    if (receipt.status == Status::Converged) print_proofs(database, arguments);
  });
}

/// How the command ended.
struct Outcome {
  ExitStatus exit_status = ExitStatus::Success;
  std::string_view status;
  std::string message;
  bool names_a_file = false;  ///< Editors jump to a message that starts with its place, so it gets no prefix.
  bool has_device_failed = false;
};

Outcome outcome_of(const Receipt& receipt) {
  const std::string_view status = to_string(receipt.status);
  if (receipt.status == Status::Converged) return {ExitStatus::Success, status};
  if (receipt.status == Status::ArithmeticError) return {ExitStatus::Error, status, receipt.message, true};
  if (receipt.status == Status::Oscillates) return {ExitStatus::Error, status, receipt.message};
  return {receipt.status == Status::Cancelled ? ExitStatus::Interrupted : ExitStatus::Limit, status, receipt.message};
}

Outcome attempt(const Arguments& arguments, std::optional<Database>& database, Report& report) {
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
    run_phases(arguments, database, report);
    return outcome_of(report.receipt.value());
  } catch (const ProgramError& error) {
    return {ExitStatus::Error, kErrorStatus, error.what(), true};
  } catch (const InputError& error) {
    return {ExitStatus::Error, kErrorStatus, error.what(), true};
  } catch (const Interrupted& error) {
    return {ExitStatus::Interrupted, to_string(Status::Cancelled), error.what()};
  } catch (const OutputError& error) {
    if (pipe_was_closed()) return {ExitStatus::ClosedPipe, kErrorStatus};
    return {ExitStatus::Error, kErrorStatus, error.what()};
  } catch (const MemoryError& error) {
    if (!report.receipt) return {ExitStatus::Limit, to_string(Status::MemoryLimit), error.what()};
    report.receipt->peak_bytes = database.value().peak_bytes();
    return {ExitStatus::Limit, to_string(Status::MemoryLimit),
            std::string("out of memory while writing (") + error.what() + ')'};
  } catch (const DeviceFailureError& error) {
    return {ExitStatus::Error, kErrorStatus, error.what(), false, true};
  } catch (const std::bad_alloc&) {
    return {ExitStatus::Limit, to_string(Status::MemoryLimit), "out of host memory"};
  } catch (const std::exception& error) {
    return {ExitStatus::Error, kErrorStatus, error.what()};
  }
}

/// Facts from standard input cannot be read twice, and what has been printed cannot be taken back.
bool starts_again_on_cpu(const Arguments& arguments, const Outcome& outcome, const std::optional<Receipt>& receipt) {
  const bool has_run_out = outcome.status == to_string(Status::MemoryLimit) || outcome.has_device_failed;
  const bool has_begun_writing = receipt && receipt->status == Status::Converged;
  return arguments.serves_tool && has_run_out && !has_begun_writing && !std::cin.eof() &&
         standalone::falls_back_to_cpu(arguments.options, receipt ? std::optional(receipt->device) : std::nullopt);
}

}  // namespace

ExitStatus run_batch(const Arguments& arguments, std::optional<Database>& database, Report& report) {
  survive_closed_pipes();
  Outcome outcome = attempt(arguments, database, report);
  if (starts_again_on_cpu(arguments, outcome, report.receipt)) {
    Arguments on_cpu = arguments;
    on_cpu.options.device = Device::Cpu;
    database.reset();
    outcome = attempt(on_cpu, database, report = {});
  }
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
