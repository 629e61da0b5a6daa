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

/// A program that has no error, with its directives understood.
struct CompiledProgram {
  /// Throws ProgramError.
  CompiledProgram(frontend::Compilation compilation, const Options& options);

  /// Throws ProgramError if the program is sound but needs what warplog lacks.
  void require_runnable() const;

  frontend::Program program;
  std::vector<Transfer> transfers;
  std::multimap<std::string, std::string> pragmas;
  FunctorLibraries libraries;
  std::string warnings;  ///< Ready to be shown.
};

}  // namespace warplog::runtime
