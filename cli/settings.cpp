#include "cli/settings.hpp"

#include <algorithm>

namespace warplog::cli {
namespace {

Options options_for_repl(Options options) {
  options.outputs_only = false;
  options.silenced_warnings.emplace_back("no-subsumptive-rule");  // A later entry may bring one.
  return options;
}

}  // namespace

std::string fact_directory(const Arguments& arguments, const Database& database) {
  return arguments.fact_directory.value_or(database.pragma("fact-dir").value_or("."));
}

std::string output_directory(const Arguments& arguments, const Database& database) {
  return arguments.output_directory.value_or(database.pragma("output-dir").value_or("."));
}

bool gives_warnings(const Options& options) { return std::ranges::count(options.silenced_warnings, "all") == 0; }

bool opens_repl(const Arguments& arguments, const Database& database) {
  const std::optional<std::string> provenance = database.pragma("provenance");
  return arguments.interactive || provenance == "explain" || provenance == "explore";
}

Database open_database(const Arguments& arguments) {
  if (!arguments.program) return Database("", options_for_repl(arguments.options));
  if (!arguments.interactive) {
    // Only the compiled program tells whether a pragma asks for the REPL.
    Database database = Database::from_file(*arguments.program, arguments.options);
    if (!opens_repl(arguments, database)) return database;
  }
  return Database::from_file(*arguments.program, options_for_repl(arguments.options));
}

}  // namespace warplog::cli
