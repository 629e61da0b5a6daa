#pragma once

#include <optional>

#include "cli/phases.hpp"
#include "cluster/distributed_database.hpp"

namespace warplog::cli {

/// The phases as one of several ranks takes part in them. A run that is to show more than its outputs, such as a proof,
/// is the first rank's alone.
class RankPhases final : public Phases {
 public:
  RankPhases(cluster::Communicator& ranks, const Arguments& arguments) : ranks_(ranks), arguments_(arguments) {}

  void check_outputs(const Database& database, const std::string& output) override;
  void load(Database& database, const std::string& facts) override;
  Receipt run(Database& database, const RunOptions& options) override;
  std::vector<std::string> write(Database& database, const std::string& output) override;
  /// Gives every rank the outcome of the first that has a cause of its own to fail.
  void conclude(Outcome& outcome, Report& report) override;

 private:
  cluster::Communicator& ranks_;
  const Arguments& arguments_;
  std::optional<cluster::DistributedDatabase> distributed_;
};

}  // namespace warplog::cli
