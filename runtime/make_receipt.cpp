#include "runtime/make_receipt.hpp"

#include <utility>

namespace warplog::runtime {

Receipt make_receipt(const Evaluation& evaluation, Device device, const frontend::Program& program) {
  Receipt receipt{
      .status = evaluation.status,
      .message = evaluation.message,
      .device = device,
      .iterations = evaluation.rounds,
      .launches = evaluation.launches,
      .peak_bytes = evaluation.peak_bytes,
  };
  for (const StratumReport& report : evaluation.strata) {
    Receipt::Stratum stratum{
        .updated = report.updated, .rounds = report.rounds, .launches = report.launches, .plan = report.plan};
    for (const frontend::RelationId id : report.relations) stratum.relations.push_back(program.relations[id].name);
    receipt.strata.push_back(std::move(stratum));
  }
  return receipt;
}

}  // namespace warplog::runtime
