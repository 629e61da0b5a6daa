#include "cli/profile/html.hpp"

#include <fmt/format.h>

#include "cli/profile/figures.hpp"

namespace warplog::cli::html {

std::string escape(std::string_view text) {
  constexpr std::string_view kSpecial = "&<>\"'";
  std::string escaped;
  for (const char character : text) {
    if (kSpecial.find(character) == std::string_view::npos) {
      escaped += character;
    } else {
      escaped += fmt::format("&#{};", static_cast<int>(character));
    }
  }
  return escaped;
}

std::string element(std::string_view tag, std::string_view content, std::string_view style_class) {
  if (style_class.empty()) return fmt::format("<{0}>{1}</{0}>", tag, content);
  return fmt::format(R"(<{0} class="{2}">{1}</{0}>)", tag, content, style_class);
}

std::string row(std::initializer_list<std::string_view> cells, std::string_view cell_tag) {
  std::string markup;
  for (const std::string_view cell : cells) markup += element(cell_tag, cell);
  return element("tr", markup) + '\n';
}

std::string table(std::initializer_list<std::string_view> headings, std::string_view rows,
                  std::string_view style_class) {
  return element("div", element("table", row(headings, "th").append(rows), style_class), "scrolls") + '\n';
}

std::string bar(double part, double whole) {
  return fmt::format(R"(<span class="bar"><i style="width:{}"></i></span>)", show_share(part, whole));
}

}  // namespace warplog::cli::html
