#include "cli/settings.hpp"

#include <algorithm>

namespace warplog::cli {
namespace {

Options options_for_repl(Options options) {
  options.outputs_only = false;
  options.silenced_warnings.emplace_back("no-subsumptive-rule");  // A later entry may add such a rule.
  return options;
}

}  // namespace

std::string fact_directory(const Arguments& arguments, const Database& database) {
  return arguments.fact_directory.value_or(database.pragma("fact-dir").value_or("."));
}

std::string output_directory(const Arguments& arguments, const Database& database) {
  const std::string named = arguments.output_directory.value_or(database.pragma("output-dir").value_or(""));
  return named.empty() ? "." : named;
}

bool gives_warnings(const Options& options) { return std::ranges::count(options.silenced_warnings, "all") == 0; }

bool opens_repl(const Arguments& arguments, const Database& database) {
  const std::optional<std::string> provenance = database.pragma("provenance");
  return arguments.interactive || provenance == "explain" || provenance == "explore";
}

Database open_database(const Arguments& arguments) {
  if (!arguments.program) return Database("", options_for_repl(arguments.options));
  const auto open = [&](const Options& options) {
    return arguments.image ? standalone::open_database(*arguments.image, options)
                           : Database::from_file(*arguments.program, options);
  };
  if (!arguments.interactive) {
    // Only the compiled program tells whether a pragma asks for the REPL.
    Database database = open(arguments.options);
    if (!opens_repl(arguments, database)) return database;
  }
  return open(options_for_repl(arguments.options));
}

Database open_stored(const std::filesystem::path& path, const Arguments& arguments) {
  return Database::open(path, options_for_repl(arguments.options));
}

}  // namespace warplog::cli
