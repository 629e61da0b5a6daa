// The pieces of a page. Only `escape` takes text; the rest take markup.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace warplog::cli::html {

[[nodiscard]] std::string escape(std::string_view text);
[[nodiscard]] std::string element(std::string_view tag, std::string_view content, std::string_view style_class = "");
/// A table's row of `td` or `th`.
[[nodiscard]] std::string row(std::initializer_list<std::string_view> cells, std::string_view cell_tag = "td");
[[nodiscard]] std::string table(std::initializer_list<std::string_view> headings, std::string_view rows,
                                std::string_view style_class = "");
[[nodiscard]] std::string bar(double part, double whole);

}  // namespace warplog::cli::html
