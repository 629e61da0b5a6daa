#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <charconv>
#include <iostream>
#include <limits>
#include <map>
#include <string>

#include "runtime/version.hpp"

namespace warplog::cli {
namespace {

constexpr std::uint64_t kMaxThreads = 1024;

constexpr const char* kExitStatuses = R"(Exit status:
  0  converged
  1  an error in the program or its facts, or while evaluating
  2  wrong usage
  3  a limit on rounds or memory was reached; no output is written)";

std::string version_line() {
  return "warplog " + std::string(version()) +
         (built_with_cuda() ? " (GPU and CPU back ends)" : " (CPU back end only)");
}

/// CLI11's own conversion would read 010 as 8, and let a count that is too large saturate.
std::uint64_t parse_count(const std::string& flag, const std::string& text, std::uint64_t most) {
  std::uint64_t count = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, count);
  if (error != std::errc{} || stop != end || count > most) {
    throw CLI::ValidationError(flag, "expected a whole number from 0 to " + std::to_string(most) + ", found " + text);
  }
  return count;
}

Device parse_device(const std::string& name) {
  const std::map<std::string, Device> devices{{"auto", Device::Auto}, {"gpu", Device::Gpu}, {"cpu", Device::Cpu}};
  if (!devices.contains(name)) throw CLI::ValidationError("--device", "expected auto, gpu or cpu, found " + name);
  return devices.at(name);
}

void declare_options(CLI::App& app, Arguments& arguments) {
  using Text = const std::string&;
  const auto option = [&](Text names, Text value_name, Text description, const std::function<void(Text)>& store) {
    return app.add_option_function<std::string>(names, store, description)->type_name(value_name)->take_last();
  };

  app.add_option_function<std::string>(
         "program.dl", [&](Text path) { arguments.program = path; }, "The Datalog program, in Soufflé's syntax")
      ->type_name("")
      ->required();
  option("-F,--fact-dir", "DIR", "Read NAME.facts from DIR (default: .)",
         [&](Text path) { arguments.fact_directory = path; });
  option("-D,--output-dir", "DIR|-", "Write NAME.csv to DIR (default: .), or print the rows", [&](Text path) {
    arguments.output_directory = path == "-" ? std::nullopt : std::optional<std::filesystem::path>(path);
  });
  option("-j,--jobs", "N", "Threads of the CPU back end; 0 or auto, the default, for all cores", [&](Text count) {
    arguments.options.threads = count == "auto" ? 0 : static_cast<unsigned>(parse_count("--jobs", count, kMaxThreads));
  });
  option("--device", "auto|gpu|cpu", "Where to evaluate; auto, the default, takes the GPU if there is one",
         [&](Text name) { arguments.options.device = parse_device(name); });
  option("--max-iterations", "N", "Stop after N rounds, counted over all strata", [&](Text count) {
    arguments.max_iterations = parse_count("--max-iterations", count, std::numeric_limits<std::uint64_t>::max());
  });
  option("--receipt", "FILE", "Write how the run ended, and what it took, as JSON",
         [&](Text path) { arguments.receipt_file = path; });
  option("--show", "plan", "Evaluate, then print each stratum's plan instead of the outputs", [&](Text what) {
    if (what != "plan") throw CLI::ValidationError("--show", "expected plan, found " + what);
    arguments.show_plan = true;
  });
  app.set_version_flag("--version", version_line(), "Print the version and exit");
}

}  // namespace

std::variant<Arguments, ExitStatus> parse_arguments(int argc, const char* const* argv) {
  Arguments arguments{.fact_directory = ".", .output_directory = "."};
  CLI::App app("Runs a Datalog program to its fixpoint, on a GPU or on the CPU.", "warplog");
  declare_options(app, arguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    std::cout << app.help() << '\n' << kExitStatuses << '\n';
    return ExitStatus::Success;
  } catch (const CLI::CallForVersion& version) {
    std::cout << version.what() << '\n';
    return ExitStatus::Success;
  } catch (const CLI::ParseError& error) {
    std::cerr << "warplog: " << error.what() << "\nRun warplog --help for the usage.\n";
    return ExitStatus::Usage;
  }
  return arguments;
}

}  // namespace warplog::cli
