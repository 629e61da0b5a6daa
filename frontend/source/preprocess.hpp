// The C preprocessor's turn, which comes before the parser's.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frontend/compile.hpp"
#include "frontend/diagnostic.hpp"

namespace warplog::frontend {

struct Preprocessed {
  std::string text;  ///< With line markers, whose files can be opened from the working directory.
  std::vector<Diagnostic> errors;
};

/// False where the preprocessor is turned off, or could change nothing but comments and spaces.
[[nodiscard]] bool needs_preprocessor(std::string_view text, const CompileOptions& options);

/// `is_on_disk` says that `name` is a file which holds `text`.
[[nodiscard]] Preprocessed preprocess(std::string_view text, const std::string& name, bool is_on_disk,
                                      const CompileOptions& options);

}  // namespace warplog::frontend
