#pragma once

#include <map>
#include <string>
#include <vector>

#include "frontend/compile.hpp"
#include "runtime/functions/host_functions.hpp"
#include "runtime/io/transfer.hpp"
#include "warplog/options.hpp"

namespace warplog::runtime {

[[nodiscard]] frontend::CompileOptions compile_options(const Options& options);

/// Throws ProgramError if one of them is an error.
void refuse_errors(const std::vector<frontend::Diagnostic>& diagnostics);

/// A program that has no error, with its directives understood.
struct CompiledProgram {
  /// Throws ProgramError. The first `known_directives` have had their warnings.
  CompiledProgram(frontend::Compilation compilation, const Options& options, std::size_t known_directives = 0);

  /// Throws ProgramError if the program is sound but needs what warplog lacks.
  void require_runnable() const;

  frontend::Program program;
  std::vector<frontend::WrittenRule> written_rules;  ///< Unless it comes from a draft.
  std::vector<Transfer> transfers;
  std::size_t first_latest_transfer = 0;  ///< Of those of the text that was added last.
  std::multimap<std::string, std::string> pragmas;
  FunctorLibraries libraries;
  std::string warnings;  ///< Ready to be shown.
};

}  // namespace warplog::runtime
