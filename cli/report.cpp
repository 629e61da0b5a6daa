#include "cli/report.hpp"

#include <iomanip>
#include <nlohmann/json.hpp>
#include <ostream>

#include "cli/report_file.hpp"

namespace warplog::cli {
namespace {

using Json = nlohmann::ordered_json;

Json to_json(const Report& report) {
  Json json{{"status", report.status}};
  if (!report.message.empty()) json["message"] = report.message;
  if (const auto& receipt = report.receipt) {
    json["device"] = to_string(receipt->device);
    json["iterations"] = receipt->iterations;
    json["launches"] = receipt->launches;
    json["peak_bytes"] = receipt->peak_bytes;
    json["strata"] = Json::array();
    for (const Receipt::Stratum& stratum : receipt->strata) {
      json["strata"].push_back(
          {{"relations", stratum.relations}, {"rounds", stratum.rounds}, {"launches", stratum.launches}});
    }
  }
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
           << receipt->strata.size() << ", rounds " << receipt->iterations << ", peak bytes " << receipt->peak_bytes
           << '\n';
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
