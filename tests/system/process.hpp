#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace warplog::test {

struct Finished {
  int exit_status = 0;  ///< 128 and the signal's number if one ended the process.
  std::string out;
  std::string err;
};

/// Runs the warplog that stands beside this executable. Each of `environment` is `NAME=VALUE`.
[[nodiscard]] Finished run_warplog(const std::filesystem::path& directory, const std::vector<std::string>& arguments,
                                   const std::vector<std::string>& environment = {});

}  // namespace warplog::test
