#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "warplog/database.hpp"

namespace warplog::cli {

struct Source {
  std::string text;
  Origin origin;
};

/// Carries macros from entry to entry, as the library preprocesses each text on its own.
class Macros {
 public:
  explicit Macros(std::vector<std::filesystem::path> include_directories)
      : include_directories_(std::move(include_directories)) {}

  /// Keeps the definitions of a text that was accepted, and of the files that it includes.
  void learn(const Source& source);

  /// The text behind those definitions, if it may need them. Its places stay as they were.
  [[nodiscard]] Source apply(const Source& source) const;

 private:
  void learn_file(std::string_view name, const std::filesystem::path& includer);

  std::vector<std::filesystem::path> include_directories_;
  std::string definitions_;  ///< With the conditions that they stand under.
  std::set<std::string, std::less<>> names_;
  std::set<std::filesystem::path> open_files_;
};

}  // namespace warplog::cli
