#include "runtime/make_receipt.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <utility>

namespace warplog::runtime {
namespace {

std::string note_of_move(std::span<const std::string> strata) {
  const std::size_t named = std::min<std::size_t>(strata.size(), 3);
  return fmt::format(
      "note: {}{} outgrew the device's memory and could not be cut into slices that fit, so the CPU took over",
      fmt::join(strata.first(named), ", "),
      named < strata.size() ? fmt::format(" and {} more", strata.size() - named) : "");
}

}  // namespace

Receipt make_receipt(const Evaluation& evaluation, Device device, const frontend::Program& program) {
  Receipt receipt{
      .status = evaluation.status,
      .message = evaluation.message,
      .device = device,
      .iterations = evaluation.rounds,
      .launches = evaluation.launches,
      .peak_bytes = evaluation.peak_bytes,
      .spilled_bytes = evaluation.spilled_bytes,
  };
  if (!evaluation.moved_to_host.empty()) receipt.warnings.push_back(note_of_move(evaluation.moved_to_host));
  for (const StratumReport& report : evaluation.strata) {
    Receipt::Stratum stratum{
        .updated = report.updated, .rounds = report.rounds, .launches = report.launches, .plan = report.plan};
    for (const frontend::RelationId id : report.relations) stratum.relations.push_back(program.relations[id].name);
    receipt.strata.push_back(std::move(stratum));
  }
  return receipt;
}

}  // namespace warplog::runtime
