// What the command shows of how a program runs: its profile, its CUDA graph and its dependencies.
#pragma once

#include <optional>
#include <string>

#include "cli/arguments.hpp"
#include "warplog/database.hpp"

namespace warplog::cli {

/// The files that are to be written about a run.
class Inspection {
 public:
  /// Throws OutputError if one cannot be made, as a mistyped name should not cost a whole evaluation.
  Inspection(const Arguments& arguments, const Database& database);

  [[nodiscard]] bool wants_profile() const { return !profile_file_.empty(); }
  /// Throws OutputError, or UsageError if there is no graph.
  void write(Database& database, const Receipt& receipt) const;

 private:
  const Arguments& arguments_;
  std::string profile_file_;
};

/// What a profile's file gets: a page or JSON, as its name says.
[[nodiscard]] std::string describe_profile(const Receipt& receipt, const std::string& file, const std::string& program);

/// Opens no device and no library.
[[nodiscard]] std::string draw_dependencies(const std::filesystem::path& program, Options options);

}  // namespace warplog::cli
