#pragma once

#include <string>
#include <variant>
#include <vector>

namespace warplog {

/// How a table of Arrow becomes facts.
struct TableOptions {
  /// For each of the relation's columns, one of the table's: its name, or its place counted from 0. By default they are
  /// chosen by name if the table has all the relation's, and otherwise by position.
  std::vector<std::variant<int, std::string>> columns;
  /// Whether a row with a null is left out, rather than an error. A null record is `nil` either way.
  bool skips_nulls = false;
};

}  // namespace warplog
