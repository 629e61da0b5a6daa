#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "warplog/database.hpp"

namespace warplog::cli {

/// What the REPL accepts or rejects as a whole.
struct Entry {
  enum class Kind : std::uint8_t { Statements, Query, Command };

  Kind kind = Kind::Statements;
  /// With blanks for what stands before it on its first line, such as `?-` or the command, so that columns are true.
  std::string text;
  Origin origin;
  std::string command;  ///< Its name, with the dot.
  bool is_finished = true;
  /// Of each fact, if it has nothing but facts.
  std::vector<std::string> fact_relations;
};

}  // namespace warplog::cli
