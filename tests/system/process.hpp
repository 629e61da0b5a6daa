#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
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

/// Runs a script in bash, with that warplog on its path.
[[nodiscard]] Finished run_script(const std::filesystem::path& directory, const std::string& script);

/// A warplog that runs on a pseudo-terminal of 24 rows and 80 columns.
class Terminal {
 public:
  Terminal(const std::filesystem::path& directory, const std::vector<std::string>& arguments,
           const std::vector<std::string>& environment = {});
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  void type(std::string_view keys) const;
  /// Returns what was shown from the last such text up to the end of this one. Throws if it does not come.
  std::string wait_for(std::string_view text);
  int wait_for_exit();

 private:
  bool read_more();

  int master_ = -1;
  pid_t child_ = 0;
  std::string shown_;
};

}  // namespace warplog::test
