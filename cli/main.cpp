#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <variant>

#include "cli/arguments.hpp"
#include "cli/batch.hpp"
#include "cli/functor_guard.hpp"
#include "cli/repl/repl.hpp"
#include "cli/settings.hpp"

namespace warplog::cli {
namespace {

ExitStatus run(const Arguments& arguments, std::optional<Database>& database) {
  guard_functors();
  Report report;
  if (arguments.program) {
    const ExitStatus status = run_batch(arguments, database, report);
    if (status != ExitStatus::Success || !database || !opens_repl(arguments, *database)) return status;
  }
  return run_repl(arguments, database, std::move(report.receipt));
}

}  // namespace
}  // namespace warplog::cli

int main(int argc, char** argv) {
  using warplog::cli::ExitStatus;
  try {
    const auto parsed = warplog::cli::parse_arguments(argc, argv);
    if (const auto* answered = std::get_if<ExitStatus>(&parsed)) return static_cast<int>(*answered);
    std::optional<warplog::Database> database;
    const ExitStatus status = warplog::cli::run(std::get<warplog::cli::Arguments>(parsed), database);
    // The system frees memory faster than destructors do, and they would wait for a GPU that is still opening.
    std::cout.flush();
    static_cast<void>(std::fflush(nullptr));
    std::quick_exit(static_cast<int>(status));
  } catch (const std::exception& error) {
    std::cerr << "warplog: " << error.what() << '\n';
    return static_cast<int>(ExitStatus::Error);
  }
}
