#include "cli/phases.hpp"

#include <iostream>

#include "cli/interruption.hpp"
#include "cli/settings.hpp"

namespace warplog::cli {

void Phases::check_outputs(const Database& database, const std::string& output) {
  if (output == kStandardOutput) return;
  std::error_code ignored;
  if (!std::filesystem::is_directory(output, ignored)) {
    throw OutputError("the output directory " + output + " does not exist");
  }
  const Interruption interruption(Interruption::CtrlC::Ends);
  database.check_outputs(output);
}

void Phases::load(Database& database, const std::string& facts) { database.load_inputs(facts, std::cin); }

Receipt Phases::run(Database& database, const RunOptions& options) { return database.run(options); }

std::vector<std::string> Phases::write(Database& database, const std::string& output) {
  if (output == kStandardOutput) {
    database.print_outputs(std::cout);
    return {};
  }
  // Ending at once would leave half-written temporary files.
  const Interruption interruption;
  try {
    return database.write_outputs(output, std::cout, interruption.token());
  } catch (const OutputError& error) {
    if (interruption.token().stop_requested()) throw Interrupted(error.what());
    throw;
  }
}

}  // namespace warplog::cli
