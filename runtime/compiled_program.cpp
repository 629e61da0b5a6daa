#include "runtime/compiled_program.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "runtime/io/dictionary.hpp"
#include "warplog/errors.hpp"

namespace warplog::runtime {
namespace {

using frontend::Diagnostic;
using frontend::Severity;

std::vector<std::string> values_of(const std::multimap<std::string, std::string>& pragmas, const std::string& key) {
  std::vector<std::string> values;
  for (auto [pragma, end] = pragmas.equal_range(key); pragma != end; ++pragma) values.push_back(pragma->second);
  return values;
}

/// As in Soufflé, what the options give replaces what the pragmas give.
FunctorLibraries find_libraries(const Options& options, const std::multimap<std::string, std::string>& pragmas) {
  FunctorLibraries libraries{options.libraries,
                             {options.library_directories.begin(), options.library_directories.end()}};
  if (libraries.names.empty()) libraries.names = values_of(pragmas, "libraries");
  if (libraries.directories.empty()) libraries.directories = values_of(pragmas, "library-dir");
  return libraries;
}

}  // namespace

frontend::CompileOptions compile_options(const Options& options) {
  return {
      .include_directories = options.include_directories,
      .macros = options.macros,
      .preprocess = options.preprocess,
      .preprocessor = options.preprocessor,
      .legacy = options.legacy,
      .pragmas = options.pragmas,
      .silenced_warnings = options.silenced_warnings,
  };
}

void refuse_errors(const std::vector<Diagnostic>& diagnostics) {
  if (std::ranges::count(diagnostics, Severity::Error, &Diagnostic::severity) == 0) return;
  std::string rendered;
  std::vector<warplog::Diagnostic> listed;
  for (const Diagnostic& diagnostic : diagnostics) {
    rendered += frontend::render(diagnostic);
    const auto& [file, line, column] = diagnostic.position;
    listed.push_back({diagnostic.severity == Severity::Error, file, line, column, diagnostic.message});
  }
  throw ProgramError(rendered, std::move(listed));
}

CompiledProgram::CompiledProgram(frontend::Compilation compilation, const Options& options,
                                 std::size_t known_directives)
    : written_rules(std::move(compilation.rules)),
      first_latest_transfer(known_directives),
      pragmas(std::move(compilation.pragmas)),
      libraries(find_libraries(options, pragmas)) {
  std::vector<Diagnostic>& diagnostics = compilation.diagnostics;
  if (compilation.program) {
    program = std::move(*compilation.program);
    transfers = resolve_transfers(program, diagnostics);
  }
  const bool quiet = std::ranges::count(options.silenced_warnings, "all") > 0 || pragmas.contains("no-warn");
  const std::span known = std::span(transfers).first(std::min(known_directives, transfers.size()));
  std::erase_if(diagnostics, [&](const Diagnostic& diagnostic) {
    return diagnostic.severity != Severity::Error &&
           (quiet || std::ranges::count(known, diagnostic.position, &Transfer::position) > 0);
  });
  refuse_errors(diagnostics);
  for (const Diagnostic& diagnostic : diagnostics) warnings += frontend::render(diagnostic);
}

void CompiledProgram::require_runnable() const {
  std::vector<Diagnostic> errors;
  for (const Transfer& transfer : transfers) {
    const std::string cause = why_unfit(transfer, program.relations[transfer.relation]);
    if (!cause.empty()) errors.push_back({.position = transfer.position, .message = cause});
  }
  refuse_errors(errors);
}

}  // namespace warplog::runtime
