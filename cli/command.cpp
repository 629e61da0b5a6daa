#include "cli/command.hpp"

#include "cli/batch.hpp"
#include "cli/functor_guard.hpp"
#include "cli/settings.hpp"

namespace warplog::cli {

ExitStatus run_command(int argc, char** argv, std::optional<standalone::Image> image, ReplRunner repl,
                       std::optional<Database>& database) {
  const auto parsed = parse_arguments(argc, argv, std::move(image));
  if (const auto* answered = std::get_if<ExitStatus>(&parsed)) return *answered;
  Phases phases;
  return run_command(std::get<Arguments>(parsed), phases, repl, database);
}

ExitStatus run_command(const Arguments& arguments, Phases& phases, ReplRunner repl, std::optional<Database>& database) {
  guard_functors();
  Report report;
  if (arguments.program) {
    const ExitStatus status = run_batch(arguments, phases, database, report);
    if (status != ExitStatus::Success || !database || !opens_repl(arguments, *database)) return status;
  }
  if (repl == nullptr) throw UsageError("generated C++ has no REPL for -t to open; an executable from -o has");
  return repl(arguments, database, std::move(report.receipt));
}

}  // namespace warplog::cli
