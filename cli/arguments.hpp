#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cli/exit_status.hpp"
#include "standalone/image.hpp"
#include "warplog/explanation.hpp"
#include "warplog/graph_flags.hpp"
#include "warplog/options.hpp"

namespace warplog::cli {

/// What is to be made of the program, instead of running it.
struct Generation {
  std::optional<std::filesystem::path> executable;
  std::optional<std::filesystem::path> file;
  std::optional<std::filesystem::path> folder;
  std::string name_space = "souffle";

  [[nodiscard]] bool is_wanted() const { return executable || file || folder; }
};

struct Arguments {
  std::optional<std::filesystem::path> program;
  std::optional<standalone::Image> image;  ///< In a generated program, what stands for that file.
  bool serves_tool = false;                ///< Whether this is a generated program, or was called as `souffle`.
  Generation generation;
  bool interactive = false;  ///< Whether the REPL follows the program, or stands in for it.
  std::vector<std::string> facts_to_prove;
  std::uint32_t why_depth = WhyOptions{}.depth;
  // Where these are not given, the program's pragmas may name them.
  std::optional<std::string> fact_directory;
  std::optional<std::string> output_directory;  ///< `-` for standard output.
  std::optional<std::filesystem::path> receipt_file;
  std::optional<std::string> profile_file;
  std::optional<std::filesystem::path> graph_file;
  GraphFlags graph_flags = GraphFlags::None;
  bool show_plan = false;
  bool show_dependencies = false;
  bool only_check = false;
  bool verbose = false;
  Options options{.outputs_only = true};
  std::optional<std::uint64_t> max_iterations;
  std::optional<std::chrono::duration<double>> timeout;
  std::optional<std::uint64_t> split_rows;
};

enum class Variant : std::uint8_t { Plain, Mpi };

/// Gives an exit status instead where it has answered by itself: with the help, the version or a usage error.
[[nodiscard]] std::variant<Arguments, ExitStatus> parse_arguments(int argc, const char* const* argv,
                                                                  std::optional<standalone::Image> image,
                                                                  Variant variant = Variant::Plain);

}  // namespace warplog::cli
