#include "cli/profile/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "cli/profile/chart.hpp"
#include "cli/profile/figures.hpp"
#include "cli/profile/html.hpp"
#include "cli/profile/style.hpp"

namespace warplog::cli {
namespace {

using html::element;
using html::escape;

constexpr std::size_t kMostLaunches = 1000;

/// Of an activity, or of a launch's ending.
std::string_view meaning_of(std::string_view name) {
  static const std::map<std::string_view, std::string_view> meanings{
      {"rules", "joining and adding rows, as listed above"},
      {"placing", "getting to the device, with any start on the CPU that was given up"},
      {"planning", "sampling relations and choosing join orders"},
      {"growing", "allocating, clearing, enlarging and rehashing storage"},
      {"launching", "building graphs, starting launches and fetching their receipts"},
      {"indexing", "adding new rows to indexes"},
      {"steering", "ending passes and rounds, and handing out work"},
      {"answering", "working out functors and folding aggregates"},
      {"exchanging", "sending rows to other ranks, and waiting for theirs"},
      {"listening", "in the debug listener"},
      {"profiling", "adding up these figures"},
      {"unexplained", "what none of the others measured"},
      {"converged", "the rules had nothing more to add"},
      {"iteration_limit", "the limit on rounds was reached"},
      {"interrupted", "the run was cancelled or out of time"},
      {"error", "a rule raised an error"},
      {"needs_rows", "the round was waiting for the rows of other ranks"},
      {"needs_answers", "rules were waiting for functors or aggregates"},
      {"round_ended", "the host had to read the rounds' sizes or rows"},
      {"nearly_full", "a relation paused for more room, and no work was lost"},
      {"full", "a relation ran out of room, and the round was run again"},
      {"out_of_range", "a value did not fit its column, and the round was run again"},
      {"index_full", "an index needed more room"},
      {"over_budget", "enough work was done to plan again"},
      {"yielded", "the GPU drives a display, which it may not keep waiting"},
  };
  const auto found = meanings.find(name);
  return found == meanings.end() ? "" : found->second;
}

std::string code(std::string_view text) { return element("code", escape(text)); }

std::string share_with_bar(double part, double whole) { return show_share(part, whole) + html::bar(part, whole); }

std::string section(std::string_view heading, std::string_view note, std::string_view content) {
  if (content.empty()) return "";
  return fmt::format("<h2>{}</h2>\n<p class=\"dim\">{}</p>\n{}\n", heading, note, content);
}

std::string overview(const Receipt& receipt, const Profile& profile) {
  const auto tile = [](const std::string& figure, const char* name) {
    return element("div", element("b", figure) + name);
  };
  std::string markup = element("p",
                               fmt::format("A warplog profile: {} on the {}", to_string(receipt.status),
                                           receipt.device == Device::Gpu ? "GPU" : "CPU"),
                               "dim");
  if (!receipt.message.empty()) markup += element("p", escape(receipt.message), "warn");
  return markup +
         element("div",
                 tile(show_time(profile.seconds), "to evaluate") +
                     tile(show_share(seconds_of(profile.rules), profile.seconds), "of that in rules") +
                     tile(show_count(receipt.iterations), "rounds") + tile(show_count(receipt.launches), "launches") +
                     tile(show_bytes(receipt.peak_bytes), "peak memory"),
                 "tiles");
}

/// How far the planner was out, where that is enough to matter.
std::string misjudgement(const Profile::Step& step) {
  if (!step.estimated_rows || !step.rows) return "";
  const double ratio = std::max(*step.estimated_rows, 1.0) / std::max(static_cast<double>(*step.rows), 1.0);
  const double factor = std::max(ratio, 1 / ratio);
  if (factor < 2) return "";
  const std::string rounded = factor < 1e6 ? show_count(std::llround(factor)) : fmt::format("{:.0e}", factor);
  return element("span", fmt::format("{}× {}", rounded, ratio > 1 ? "high" : "low"), factor < 10 ? "dim" : "warn");
}

std::string plan_table(const Profile::Plan& plan) {
  std::string rows;
  for (const Profile::Step& step : plan.steps)
    rows +=
        html::row({code(step.text), misjudgement(step), step.estimated_rows ? show_roughly(*step.estimated_rows) : "",
                   step.rows ? show_roughly(*step.rows) : element("span", "sieved", "dim")});
  return html::table({show_time(plan.seconds) + " in this plan", "", "estimated rows", "true rows"}, rows, "plan");
}

std::string exact_on_hover(std::uint64_t count) {
  return fmt::format(R"(<span title="{}">{}</span>)", show_count(count), show_roughly(count));
}

std::string rules(const Profile& profile) {
  if (profile.rules.empty()) return "";
  std::string markup;
  for (const char* heading : {"rule", "time", "share", "work", "new rows", "duplicates"})
    markup += element("span", heading);
  markup = element("header", markup);
  for (const Profile::Rule& rule : profile.rules) {
    std::string plans;
    for (const Profile::Plan& plan : rule.plans) plans += plan_table(plan);
    markup += fmt::format(
        "<details{}><summary><span>{}<small>{}</small></span><b>{}</b><span>{}</span>{}{}{}</summary>\n{}</details>\n",
        &rule == profile.rules.data() ? " open" : "", code(rule.text), escape(place_of(rule)), show_time(rule.seconds),
        share_with_bar(rule.seconds, profile.seconds), exact_on_hover(rule.work), exact_on_hover(rule.new_rows),
        exact_on_hover(rule.duplicates), plans);
  }
  return element("div", element("div", markup, "rules"), "scrolls");
}

std::string activities(const Profile& profile) {
  const auto row = [&](std::string_view name, double seconds) {
    return html::row({name, meaning_of(name), show_time(seconds), share_with_bar(seconds, profile.seconds)});
  };
  std::string rows = row("rules", seconds_of(profile.rules));
  for (const auto& [name, seconds] : profile.activities) rows += row(name, seconds);
  return html::table({"activity", "", "time", "share"}, rows + row("unexplained", profile.unexplained_seconds),
                     "worded");
}

std::string relations(const Profile& profile) {
  double total = 0;
  for (const Profile::Relation& relation : profile.relations)
    total += static_cast<double>(relation.bytes + relation.index_bytes);
  std::string rows;
  for (const Profile::Relation& relation : profile.relations)
    rows += html::row({code(relation.name), show_count(relation.rows), show_bytes(relation.bytes),
                       relation.index_bytes == 0 ? "" : show_bytes(relation.index_bytes),
                       share_with_bar(static_cast<double>(relation.bytes + relation.index_bytes), total)});
  return rows.empty() ? "" : html::table({"relation", "rows", "bytes", "indexes", "share"}, rows);
}

std::string launches(const Profile& profile) {
  if (profile.launches.empty()) return "";
  std::map<std::string_view, std::uint64_t> counts;
  std::string each;
  std::size_t number = 0;
  for (const Profile::Launch& launch : profile.launches) {
    ++counts[launch.ending];
    if (++number > kMostLaunches) continue;
    each += html::row({fmt::format("{}. {}", number, code(launch.relation)), launch.ending + ' ' + code(launch.subject),
                       show_count(launch.round), show_time(launch.seconds)});
  }
  std::string totals;
  for (const auto& [ending, count] : counts) totals += html::row({ending, meaning_of(ending), show_count(count)});
  const std::string label = number > kMostLaunches ? fmt::format("The first {}", kMostLaunches) : "Each launch";
  return html::table({"ending", "", "launches"}, totals, "worded") +
         element("details",
                 element("summary", label) + html::table({"stratum", "ending", "after round", "time"}, each, "worded"));
}

}  // namespace

std::string profile_page(const Receipt& receipt, std::string_view title) {
  const Profile& profile = receipt.profile.value();
  const std::string body =
      overview(receipt, profile) +
      section("Rules",
              "The costliest first. Work counts the rows scanned and the matches taken. Open a rule for its plans.",
              rules(profile)) +
      section("New rows by round", "For each recursive stratum. Round 0 is what its other rules gave.",
              delta_charts(profile)) +
      section("Time", "Each moment of the evaluation counts once.", activities(profile)) +
      section("Relations", "As the run left them. Bytes include a relation's set and its room to grow.",
              relations(profile)) +
      section("Launches", "Why the back end came back to the host.", launches(profile));
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Profile of {0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
{2}</body>
</html>
)",
                     escape(title), kPageStyle, body);
}

}  // namespace warplog::cli
