#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "warplog/receipt.hpp"

namespace warplog::cli {

/// The phases follow one another, and together are the whole process but for start-up and exit.
struct PhaseSeconds {
  double compile = 0;
  double load = 0;
  double evaluate = 0;
  double write = 0;
};

struct RankReport {
  Device device = Device::Cpu;
  std::uint64_t peak_bytes = 0;
  std::uint64_t spilled_bytes = 0;
  std::uint64_t sent_bytes = 0;
};

/// What `--receipt` tells.
struct Report {
  std::string status;
  std::string message;             ///< Empty if all went well.
  std::optional<Receipt> receipt;  ///< None if the command failed before it evaluated.
  PhaseSeconds seconds;
  std::vector<RankReport> ranks;  ///< Empty unless it ran under MPI.
};

/// The gist, in a line or two.
void summarise(const Report& report, std::ostream& stream);

/// Writes JSON. Throws OutputError.
void write_report(const Report& report, const std::filesystem::path& file);

}  // namespace warplog::cli
