#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster/communicator.hpp"
#include "warplog/database.hpp"

namespace warplog::cluster {

/// Gives a rank its own GPU, by its place on the node, and its share of the cores. All ranks call it.
[[nodiscard]] Options options_for_rank(Communicator& ranks, Options options);

/// One rank's part of a database that is loaded, run once and written out. All ranks make the same calls, each on a new
/// database of the same program with `outputs_only`. A call throws Stopped if another rank has failed, and a run then
/// ends as cancelled. Whatever happens, all must then conclude their communicator.
class DistributedDatabase {
 public:
  /// What has fewer than `split_rows` rows stays on the first rank.
  DistributedDatabase(Communicator& ranks, Database& database, std::optional<std::uint64_t> split_rows);
  DistributedDatabase(const DistributedDatabase&) = delete;
  DistributedDatabase& operator=(const DistributedDatabase&) = delete;
  ~DistributedDatabase();

  /// Only the first rank reads its console.
  void load_inputs(const std::filesystem::path& directory, std::istream& console);
  /// The first rank's receipt speaks for all, but for its bytes.
  Receipt run(RunOptions options);
  /// Only the first rank writes. Without a directory, all goes to its console.
  std::vector<std::string> write_outputs(const std::optional<std::filesystem::path>& directory, std::ostream& console,
                                         const std::stop_token& stop);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warplog::cluster
