#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/report.hpp"
#include "warplog/database.hpp"

namespace warplog::cli {

/// How the command ended.
struct Outcome {
  ExitStatus exit_status = ExitStatus::Success;
  std::string status;
  std::string message;
  bool names_a_file = false;  ///< Editors jump to a message that starts with its place, so it gets no prefix.
  bool has_device_failed = false;
};

/// Stands for what Ctrl-C has cut short.
struct Interrupted : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The phases of a batch run, as one process carries them out.
class Phases {
 public:
  Phases() = default;
  Phases(const Phases&) = delete;
  Phases& operator=(const Phases&) = delete;
  virtual ~Phases() = default;

  /// A mistyped directory should not cost a whole evaluation.
  virtual void check_outputs(const Database& database, const std::string& output);
  virtual void load(Database& database, const std::string& facts);
  virtual Receipt run(Database& database, const RunOptions& options);
  /// Returns the warnings.
  virtual std::vector<std::string> write(Database& database, const std::string& output);
  /// After the last, or one that has failed.
  virtual void conclude(Outcome& /*outcome*/, Report& /*report*/) {}
};

}  // namespace warplog::cli
