// A program as one text that needs no other file.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "frontend/compile.hpp"

namespace warplog::frontend {

struct Bundle {
  Compilation compilation;
  /// Preprocessed, and with the files that it `.include`s in place. Line markers keep the positions.
  std::string text;
  /// By relation, the types of its columns as its declaration names them.
  std::map<std::string, std::vector<std::string>> column_types;
};

[[nodiscard]] Bundle bundle_file(const std::filesystem::path& path, const CompileOptions& options);

}  // namespace warplog::frontend
