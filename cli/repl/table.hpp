#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warplog::cli {

enum class Style : std::uint8_t { Bold = 1, Faint = 2, Red = 31, Yellow = 33 };

[[nodiscard]] std::string styled(std::string_view text, Style style, bool has_colour);

struct Table {
  struct Heading {
    std::string name;
    std::string type;  ///< Shown beneath the name, unless no heading has one.
    bool is_numeric = false;
  };

  std::vector<Heading> headings;
  std::vector<std::vector<std::string>> rows;
  bool is_cut = false;  ///< Whether rows were left out.
};

struct Drawing {
  std::string lines;
  std::size_t columns = 0;  ///< How many of the table's there was room for.
};

/// In a frame no wider than `width`. It escapes the cells, narrows the widest columns, and then leaves out the last.
[[nodiscard]] Drawing draw(Table table, std::size_t width, bool has_colour);

}  // namespace warplog::cli
