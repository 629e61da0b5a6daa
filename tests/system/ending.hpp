// How a batch run ends, for tests that compare two ways to run one program.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <ostream>
#include <string>

#include "tests/system/case_file.hpp"
#include "warplog/database.hpp"

namespace warplog::test {

struct Ending {
  std::string status;  ///< A receipt's, `program_error` or `input_error`.
  Files outputs;
  std::string console;

  bool operator==(const Ending&) const = default;
};

std::ostream& operator<<(std::ostream& stream, const Ending& ending);

/// Loads from the folder, runs, and writes to the other if that converges.
using Batch = std::function<Receipt(Database&, const std::filesystem::path& facts, const std::filesystem::path& outputs,
                                    std::ostream& console)>;

[[nodiscard]] Batch plain_batch(const RunOptions& options);
/// With `outputs_only`, and the tests' functors.
[[nodiscard]] Ending ending_of(const Case& example, Options options, const Batch& batch, Receipt* receipt = nullptr);

/// Each of the generators' programs for the seed.
[[nodiscard]] std::vector<Case> random_cases(std::uint64_t seed);

}  // namespace warplog::test
