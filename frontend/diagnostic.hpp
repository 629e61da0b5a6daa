// What the front end says about a program. A diagnostic needs nothing else to be shown.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "frontend/program.hpp"

namespace warplog::frontend {

enum class Severity : std::uint8_t { Warning, Error };

struct Diagnostic {
  Severity severity = Severity::Error;
  Position position;  ///< Line 0 stands for the file as a whole. Columns count bytes.
  std::string message;
  std::string source_line;   ///< Without its line end.
  std::uint32_t length = 1;  ///< How many bytes of the line to underline.
  std::vector<std::string> notes;
};

/// `file.dl:LINE:COL: error: message`, the source line with a caret, then the notes. Ends in a newline.
[[nodiscard]] std::string render(const Diagnostic& diagnostic);

}  // namespace warplog::frontend
