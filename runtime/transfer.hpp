#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "frontend/diagnostic.hpp"
#include "frontend/program.hpp"

namespace warplog::runtime {

/// A directive with its parameters understood: the rows of one relation, on their way in or out.
struct Transfer {
  enum class Kind : std::uint8_t { ReadFile, WriteFile, PrintRows, PrintSize };

  Kind kind = Kind::ReadFile;
  frontend::RelationId relation = 0;
  std::filesystem::path file;  ///< Absolute, or relative to the directory of facts or of outputs.
  std::string delimiter = "\t";

  bool operator==(const Transfer&) const = default;
};

/// The program's distinct transfers, in source order. A parameter that cannot be honoured adds an error.
[[nodiscard]] std::vector<Transfer> resolve_transfers(const frontend::Program& program,
                                                      std::vector<frontend::Diagnostic>& diagnostics);

}  // namespace warplog::runtime
