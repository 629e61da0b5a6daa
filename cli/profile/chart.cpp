#include "cli/profile/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <vector>

#include "cli/profile/figures.hpp"
#include "cli/profile/html.hpp"

namespace warplog::cli {
namespace {

using Series = std::vector<const Profile::Relation*>;

constexpr std::size_t kMostCharts = 8;
constexpr std::size_t kMostSeries = 8;  // As many as the page has colours.
constexpr std::uint64_t kMostPoints = 500;
constexpr std::uint64_t kMostDots = 120;

constexpr double kLeft = 56;
constexpr double kRight = 980;
constexpr double kTop = 12;
constexpr double kBottom = 252;

/// Below 1 comes 0.
std::string power_of_ten(int decade) {
  constexpr std::array kUnits{"", " k", " M", " G", " T", " P", " E"};
  return decade < 0 ? "0" : "1" + std::string(decade % 3, '0') + kUnits.at(decade / 3);
}

/// Rows rise in powers of ten, from a line of their own for none.
class Chart {
 public:
  explicit Chart(const Series& series) {
    for (const Profile::Relation* relation : series)
      for (const auto& [round, rows] : relation->deltas) {
        last_round_ = std::max(last_round_, round);
        decades_ = std::max(decades_, static_cast<int>(std::ceil(std::log10(rows))));
      }
  }

  [[nodiscard]] std::string axes() const {
    std::string markup;
    for (int decade = -1; decade <= decades_; ++decade) {
      const double rows = std::floor(std::pow(10, decade));
      markup +=
          fmt::format(R"(<path class="grid" d="M{} {:.1f}H{}"/><text x="{}" y="{:.1f}" text-anchor="end">{}</text>)",
                      kLeft, y(rows), kRight, kLeft - 8, y(rows) + 4, power_of_ten(decade));
    }
    for (std::uint64_t round = 0; round <= last_round_; round += tick_step())
      markup += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", x(round), kBottom + 20,
                            show_count(round));
    return markup + '\n';
  }

  /// Where rounds outnumber the points, each shows the largest of its rounds.
  [[nodiscard]] std::string line(const Profile::Relation& relation) const {
    const std::uint64_t stride = last_round_ / kMostPoints + 1;
    std::vector<std::uint64_t> peaks(last_round_ / stride + 1);
    for (const auto& [round, rows] : relation.deltas) peaks[round / stride] = std::max(peaks[round / stride], rows);
    std::string points;
    std::string dots;
    for (std::uint64_t at = 0; at < peaks.size(); ++at) {
      const double height = y(static_cast<double>(peaks[at]));
      points += fmt::format("{:.1f},{:.1f} ", x(at * stride), height);
      if (last_round_ > kMostDots || peaks[at] == 0) continue;
      dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"><title>{}, round {}: {} rows</title></circle>)",
                          x(at), height, html::escape(relation.name), at, show_count(peaks[at]));
    }
    return fmt::format(R"(<polyline points="{}"/>{})", points, dots);
  }

 private:
  [[nodiscard]] double x(std::uint64_t round) const {
    return kLeft + (kRight - kLeft) * static_cast<double>(round) / static_cast<double>(last_round_);
  }

  [[nodiscard]] double y(double rows) const {
    return kBottom - (kBottom - kTop) * (rows == 0 ? 0 : std::log10(rows) + 1) / (decades_ + 1);
  }

  [[nodiscard]] std::uint64_t tick_step() const {
    for (std::uint64_t power = 1;; power *= 10)
      for (const std::uint64_t step : {power, 2 * power, 5 * power})
        if (last_round_ / step <= 12) return step;
  }

  std::uint64_t last_round_ = 1;
  int decades_ = 1;
};

std::string figure_of(Series series) {
  const std::size_t count = series.size();
  series.resize(std::min(count, kMostSeries));
  const Chart chart(series);
  std::string lines;
  std::string legend;
  for (std::size_t at = 0; at < series.size(); ++at) {
    const std::string colour = fmt::format("series c{}", at);
    lines += html::element("g", chart.line(*series[at]), colour) + '\n';
    legend += html::element("span", html::element("i", "", colour) + html::escape(series[at]->name));
  }
  if (count > series.size())
    legend += html::element("span", fmt::format("{} smaller ones", count - series.size()), "dim");
  return fmt::format(R"(<figure><figcaption>{}</figcaption><svg viewBox="0 0 1000 280" role="img" )"
                     R"(aria-label="New rows by round">{}{}</svg></figure>)",
                     legend, chart.axes(), lines);
}

}  // namespace

std::string delta_charts(const Profile& profile) {
  Series relations;
  for (const Profile::Relation& relation : profile.relations)
    if (!relation.deltas.empty()) relations.push_back(&relation);
  std::ranges::stable_sort(relations, std::greater{}, &Profile::Relation::rows);
  std::map<std::uint64_t, Series> by_number;
  for (const Profile::Relation* relation : relations) by_number[relation->stratum].push_back(relation);

  std::vector<Series> strata;
  for (auto& [number, series] : by_number)
    if (std::ranges::any_of(series, [](const auto* relation) { return relation->deltas.back().round > 0; }))
      strata.push_back(std::move(series));
  std::ranges::stable_sort(strata, std::greater{}, [](const Series& series) { return series.front()->rows; });

  std::string markup;
  for (std::size_t at = 0; at < std::min(strata.size(), kMostCharts); ++at) markup += figure_of(strata[at]);
  if (strata.size() > kMostCharts)
    markup +=
        html::element("p", fmt::format("The JSON has {} smaller strata too.", strata.size() - kMostCharts), "dim");
  return markup;
}

}  // namespace warplog::cli
