#include "tests/system/support.hpp"

#include <catch2/catch_test_macros.hpp>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <optional>
#include <sstream>
#include <system_error>

#include "warplog/database.hpp"

namespace warplog::test {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> why_there_is_no_gpu() {
  try {
    Database("", {.device = Device::Gpu}).load_inputs(".");
    return std::nullopt;
  } catch (const DeviceUnavailableError& error) {
    return error.what();
  }
}

}  // namespace

std::string read_file(const fs::path& file) {
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) throw std::system_error(errno, std::generic_category(), file.string());
  std::ostringstream text;
  text << stream.rdbuf();
  return text.str();
}

Files read_files(const fs::path& directory) {
  Files files;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    if (entry.is_regular_file()) files[entry.path().filename()] = read_file(entry.path());
  }
  return files;
}

ScratchDirectory::ScratchDirectory() {
  std::string name = fs::temp_directory_path() / "warplog-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  path_ = name;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void ScratchDirectory::write(const std::string& name, std::string_view text) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream stream(path_ / name, std::ios::binary);
  if (!(stream << text).flush()) throw std::system_error(errno, std::generic_category(), name);
}

void skip_without_gpu() {
  static const std::optional<std::string> reason = why_there_is_no_gpu();
  if (reason) SKIP(*reason);
}

const std::vector<NamedTuning>& tunings() {
  constexpr double kNever = std::numeric_limits<double>::infinity();
  static const std::vector<NamedTuning> all{
      {"default", {}},
      {"ready for updates", {.initial_rows = 2}, false},
      {"tiny capacities", {.initial_rows = 1}},
      {"tiny hash tables of packed keys", {.initial_rows = 1, .bitmaps = false}},
      {"tiny hash tables of row numbers", {.initial_rows = 1, .bitmaps = false, .packed_hashes = false}},
      {"duplicates removed wherever a variable dies", {.initial_rows = 2, .distinct_work = 0, .skewed_work = 0}},
      {"identifiers renumbered and cyclic joins forked", {.skewed_work = 0, .sparseness = 0}},
      {"no chains, sieves, forks or renumbering, and always a set",
       {.chains = false, .sieves = false, .skips_sets = false, .skewed_work = kNever, .sparseness = kNever}},
      {"a launch for each stratum and each batch of requests, and indexes that can grow",
       {.rewrites = {.folds = false},
        .mailbox = false,
        .calls_for_one_thread = 0,
        .fixed_indexes = false,
        .late_indexes = false,
        .work_of_small_stratum = 0}},
      {"every run searched or left at its first match, and contests settled by the host",
       {.initial_rows = 2, .long_run = 0, .longest_tail = 1, .contest_passes = 0}},
      {"deltas looked up", {.initial_rows = 2, .distinct_work = 0, .late_deltas = planner::Forced::On}, false},
      {"searches with long tails, work shared at once, and requests forgotten",
       {.initial_rows = 2, .long_run = 0, .requests_to_keep = 2, .slice = 1}},
      {"no searches, first matches or solving, and rules as they are written",
       {.rewrites = {false, false, false, false, false, false, false, planner::Forced::Off},
        .long_run = kNever,
        .solves = false,
        .late_deltas = planner::Forced::Off,
        .work_worth_counting = kNever}},
      {"bit rows wherever they fit, and runs moved by all workers",
       {.initial_rows = 2,
        .products = planner::Forced::On,
        .dense_blocks = planner::Forced::On,
        .long_move_words = 1,
        .work_budget = 1}},
      {"early replanning and work sharing",
       {.distinct_work = kNever, .work_budget = 1, .work_worth_counting = 0, .slice = 1}},
      {"launches that yield at once, and short epochs", {.first_epoch = 1, .slice = 1, .launch_time_limit = 1}},
  };
  return all;
}

}  // namespace warplog::test
