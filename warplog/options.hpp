#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace warplog {

namespace planner {
struct Tuning;
}  // namespace planner

enum class Device : std::uint8_t {
  Auto,  ///< The GPU, if there is one that can be used.
  Gpu,   ///< Never falls back to the CPU.
  Cpu,
};

/// What is fixed for the life of a database.
struct Options {
  Device device = Device::Auto;
  unsigned threads = 0;  ///< For the CPU back end and for files; 0 for all cores.
  /// In bytes, for the memory that holds the relations: the device's, on a GPU. By default, what is free.
  std::optional<std::uint64_t> memory_limit;
  /// Promises that the program will only be loaded, run and written out. What no output needs is then left out, values
  /// may be stored under other numbers, and with Device::Auto each stratum runs on the CPU or the GPU, whichever is
  /// faster.
  bool outputs_only = false;
  bool waits_for_gpu = false;  ///< Takes the last of those back.

  /// Searched by `#include` and `.include`, after the folder of the including file.
  std::vector<std::filesystem::path> include_directories;
  std::vector<std::string> macros;  ///< Each `NAME` or `NAME=VALUE`.
  bool preprocess = true;
  std::string preprocessor;  ///< A command with its arguments, to run in place of the built-in C preprocessor.
  bool legacy = false;       ///< Whether what only old versions of Soufflé allowed is accepted.
  std::multimap<std::string, std::string> pragmas;  ///< A key that is given here overrides the program's `.pragma`.
  std::vector<std::string> silenced_warnings;       ///< By name, or `all`.

  std::vector<std::string> libraries;  ///< That hold the user's functors: `NAME` stands for `libNAME.so`.
  std::vector<std::filesystem::path> library_directories;

  int gpu = 0;  ///< Which one, as CUDA numbers them.
  /// In bytes: how much of the device's memory to use. By default, what is free. With `outputs_only`, a run that needs
  /// more goes on, with rows in the host's memory. Otherwise it ends as at the memory limit.
  std::optional<std::uint64_t> device_memory;
};

/// How far a run has come.
struct Progress {
  std::size_t stratum = 0;  ///< Counted from 1.
  std::size_t strata = 0;
  std::string relation;     ///< The stratum's first.
  std::uint64_t round = 0;  ///< How many the stratum has finished.
  std::uint64_t rows = 0;   ///< Of its relations.
  std::uint64_t bytes = 0;  ///< Of all relations.
};

struct RunOptions {
  /// For the rounds of all strata together.
  std::optional<std::uint64_t> max_iterations;
  std::optional<std::chrono::duration<double>> timeout;
  /// Replaces the limit of the Options, from now on.
  std::optional<std::uint64_t> memory_limit;
  /// Lets another thread cancel the run.
  std::stop_token stop;
  /// Called about ten times a second, on a thread of its own. It must not throw or use the database.
  std::function<void(const Progress&)> progress;
  /// Whether the receipt keeps the text of each stratum's plan.
  bool describe_plans = false;
  /// Whether the receipt has a profile.
  bool profile = false;
  /// The engine's own thresholds, which its tests move to force the rare paths. No setting changes an answer.
  const planner::Tuning* tuning = nullptr;
};

}  // namespace warplog
