#include "cli/report.hpp"

#include <iomanip>
#include <nlohmann/json.hpp>
#include <ostream>

#include "cli/report_file.hpp"

namespace warplog::cli {
namespace {

using Json = nlohmann::ordered_json;

std::uint64_t exchanged_bytes(const Report& report) {
  std::uint64_t bytes = 0;
  for (const RankReport& rank : report.ranks) bytes += rank.sent_bytes;
  return bytes;
}

Json to_json(const Report& report) {
  Json json{{"status", report.status}};
  if (!report.message.empty()) json["message"] = report.message;
  if (const auto& receipt = report.receipt) {
    json["device"] = to_string(receipt->device);
    json["iterations"] = receipt->iterations;
    json["launches"] = receipt->launches;
    json["peak_bytes"] = receipt->peak_bytes;
    json["spilled_bytes"] = receipt->spilled_bytes;
    json["strata"] = Json::array();
    for (const Receipt::Stratum& stratum : receipt->strata) {
      json["strata"].push_back(
          {{"relations", stratum.relations}, {"rounds", stratum.rounds}, {"launches", stratum.launches}});
    }
  }
  if (!report.ranks.empty()) json["exchanged_bytes"] = exchanged_bytes(report);
  for (const RankReport& rank : report.ranks)
    json["ranks"].push_back({{"device", to_string(rank.device)}, {"peak_bytes", rank.peak_bytes}});
  json["seconds"] = {
      {"compile", report.seconds.compile},
      {"load", report.seconds.load},
      {"evaluate", report.seconds.evaluate},
      {"write", report.seconds.write},
  };
  return json;
}

}  // namespace

void summarise(const Report& report, std::ostream& stream) {
  if (const auto& receipt = report.receipt) {
    stream << "warplog: " << report.status << " on the " << to_string(receipt->device) << "; strata "
           << receipt->strata.size() << ", rounds " << receipt->iterations << ", peak bytes " << receipt->peak_bytes;
    if (receipt->spilled_bytes > 0) stream << ", spilled bytes " << receipt->spilled_bytes;
    if (!report.ranks.empty())
      stream << ", ranks " << report.ranks.size() << ", exchanged bytes " << exchanged_bytes(report);
    stream << '\n';
  }
  const PhaseSeconds& seconds = report.seconds;
  stream << std::fixed << std::setprecision(3) << "warplog: seconds to compile " << seconds.compile << ", load "
         << seconds.load << ", evaluate " << seconds.evaluate << ", write " << seconds.write << '\n';
}

void write_report(const Report& report, const std::filesystem::path& file) {
  // A message may quote a line of the user's that is not UTF-8.
  write_report_file(file, to_json(report).dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace warplog::cli
