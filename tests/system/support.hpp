// What the tests of the whole system share. They run from the repository's root.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "planner/tuning.hpp"

namespace warplog::test {

/// The text of each file, by its name.
using Files = std::map<std::string, std::string>;

[[nodiscard]] std::string read_file(const std::filesystem::path& file);
/// The regular files that stand directly in a directory.
[[nodiscard]] Files read_files(const std::filesystem::path& directory);

/// A new, empty directory that goes with this object.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  void write(const std::string& name, std::string_view text) const;

 private:
  std::filesystem::path path_;
};

/// Skips the running test, with the reason, unless there is a GPU.
void skip_without_gpu();

struct NamedTuning {
  std::string name;
  planner::Tuning tuning;
  bool outputs_only = true;
};

/// The default first, then settings that force growth, replanning and each layout on small inputs.
[[nodiscard]] const std::vector<NamedTuning>& tunings();

}  // namespace warplog::test
