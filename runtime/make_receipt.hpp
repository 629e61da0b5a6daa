#pragma once

#include "frontend/program.hpp"
#include "runtime/evaluation/evaluation.hpp"
#include "warplog/receipt.hpp"

namespace warplog::runtime {

/// The public form of an evaluation's report, as yet without a profile and warnings.
[[nodiscard]] Receipt make_receipt(const Evaluation& evaluation, Device device, const frontend::Program& program);

}  // namespace warplog::runtime
