// The titles and the header above a fact file's rows.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frontend/program.hpp"
#include "runtime/io/transfer.hpp"

namespace warplog::runtime {

struct Heading {
  struct Remark {
    std::string_view place;  ///< The text from its line on.
    std::string_view severity;
    std::string text;
  };

  std::string_view body;  ///< The text below the heading.
  std::vector<Remark> remarks;
  std::string_view header;    ///< The last line that was skipped, with its end.
  std::string_view namesake;  ///< The text on from a row with the columns' names that needs no further warning.
};

/// Skips the lines that cannot be rows, and warns of those that may be none.
[[nodiscard]] Heading find_heading(std::string_view text, const frontend::Relation& relation, const Dialect& dialect);

}  // namespace warplog::runtime
