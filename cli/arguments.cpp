#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <iostream>
#include <limits>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "cli/abbreviations.hpp"
#include "cli/graph_flags.hpp"
#include "standalone/cpp_source.hpp"
#include "standalone/installation.hpp"
#include "warplog/version.hpp"

namespace warplog::cli {
namespace {

constexpr std::uint64_t kMaxThreads = 1024;

constexpr std::array kWarnings = {"deprecated-qualifier", "deprecated-type-decl", "dollar-sign",
                                  "no-rules-nor-facts",   "no-subsumptive-rule",  "stale-plan",
                                  "uncounted-wildcard",   "unused-relation",      "var-appears-once"};

constexpr const char* kAboutTuning = "Soufflé's flags for tuning (-c, -a, ...) are accepted, and have no effect.\n";
constexpr const char* kEpilogue =
    R"(A long flag may be cut short, as long as no other begins the same way.

Exit status:
  0  converged
  1  an error in the program or its facts, or while evaluating
  2  wrong usage
  3  a limit on rounds, memory or time was reached; no output is written
  130  interrupted)";

std::string version_line() {
  return "warplog " + std::string(version()) +
         (built_with_cuda() ? " (GPU and CPU back ends)" : " (CPU back end only)");
}

/// Tools read these lines by their places: Gigahorse takes the size of a word from the third.
std::string souffle_version_lines() {
  return "This is " + version_line() + ", in place of Soufflé.\nVersion: 2.5\nWord size: 64 bits\n" +
         "Options enabled: ffi openmp sqlite zlib";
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

/// A number above 0, which may end in one of `units`, each 1024 times the one before.
double parse_amount(const std::string& flag, const std::string& text, std::string_view units,
                    const std::string& example) {
  double amount = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), amount);
  const std::string unit = CLI::detail::to_lower(text.substr(stop - text.data()));
  const std::size_t power = unit.empty() ? 0 : units.find(unit.front()) + 1;
  const bool has_unit = power > 0 && (unit.size() == 1 || unit.substr(1) == "b" || unit.substr(1) == "ib");
  amount = std::ldexp(amount, static_cast<int>(10 * power));
  if (error != std::errc{} || !(amount > 0 && amount < 0x1p63) || !(unit.empty() || has_unit)) {
    throw CLI::ValidationError(flag, "expected " + example + ", found " + text);
  }
  return amount;
}

std::uint64_t parse_size(const std::string& flag, const std::string& text) {
  return static_cast<std::uint64_t>(parse_amount(flag, text, "kmgt", "a size such as 200M or 40G"));
}

Device parse_device(const std::string& name) {
  if (const std::optional<Device> device = standalone::device_named(name)) return *device;
  throw CLI::ValidationError("--device", "expected auto, gpu or cpu, found " + name);
}

using Text = const std::string&;

/// Declares flags under one heading of the help.
class Section {
 public:
  Section(CLI::App& app, std::string heading) : app_(&app), heading_(std::move(heading)) {}

  /// `store` is called each time that the option is given, in order.
  void option(Text names, Text value_name, Text description, const std::function<void(Text)>& store) const {
    app_->add_option_function<std::string>(names, store, description)
        ->type_name(value_name)
        ->group(heading_)
        ->trigger_on_parse();
  }

  void flag(Text names, Text description, const std::function<void()>& store) const {
    app_->add_flag_callback(names, store, description)->group(heading_);
  }

 private:
  CLI::App* app_;
  std::string heading_;
};

/// As in Soufflé, -W takes back a part of -w, and --wno has the last word, whatever their order.
struct WarningFlags {
  bool are_all_off = false;
  std::set<std::string> enabled;
  std::set<std::string> disabled;

  static Text checked(Text flag, Text name) {
    if (name == "all" || std::ranges::count(kWarnings, name) > 0) return name;
    throw CLI::ValidationError(flag, "expected all, " + CLI::detail::join(kWarnings, ", ") + ", found " + name);
  }

  [[nodiscard]] std::vector<std::string> silenced() const {
    std::vector<std::string> names(disabled.begin(), disabled.end());
    if (!are_all_off || enabled.contains("all")) return names;
    if (enabled.empty()) return {"all"};
    for (const char* const name : kWarnings) {
      if (!enabled.contains(name)) names.emplace_back(name);
    }
    return names;
  }
};

void declare_run(const Section& section, Arguments& arguments) {
  Options& options = arguments.options;
  section.option(arguments.image ? "-F,--facts" : "-F,--fact-dir", "DIR", "Read NAME.facts from DIR (default: .)",
                 [&](Text path) { arguments.fact_directory = path; });
  section.option(arguments.image ? "-D,--output" : "-D,--output-dir", "DIR|-",
                 "Write NAME.csv to DIR (default: .), or print the rows",
                 [&](Text path) { arguments.output_directory = path; });
  section.option("-j,--jobs", "N", "Threads for the CPU back end and for files; 0 or auto, the default, for all cores",
                 [&](Text count) {
                   options.threads =
                       count == "auto" ? 0 : static_cast<unsigned>(parse_count("--jobs", count, kMaxThreads));
                 });
  section.option("--device", "auto|gpu|cpu", "Where to evaluate; auto, the default, uses whichever is faster",
                 [&](Text name) { options.device = parse_device(name); });
  section.option("--gpu", "N", "Which GPU, as CUDA numbers them (default: 0)", [&](Text number) {
    options.gpu = static_cast<int>(parse_count("--gpu", number, std::numeric_limits<int>::max()));
  });
  section.option("-l,--libraries", "NAME", "Look for functors in libNAME.so",
                 [&](Text name) { options.libraries.push_back(name); });
  section.option("-L,--library-dir", "DIR", "Look for those libraries in DIR",
                 [&](Text path) { options.library_directories.emplace_back(path); });
  section.option("--memory-limit", "SIZE",
                 "Stop before evaluating or writing takes more than SIZE, such as 200M or 40G",
                 [&](Text size) { options.memory_limit = parse_size("--memory-limit", size); });
  section.option("--device-memory", "SIZE",
                 "Use only SIZE of the device's memory, and the host's for the rest (default: what is free)",
                 [&](Text size) { options.device_memory = parse_size("--device-memory", size); });
  section.option("--timeout", "SECONDS", "Stop evaluating after SECONDS", [&](Text seconds) {
    arguments.timeout.emplace(parse_amount("--timeout", seconds, "", "a number of seconds above 0"));
  });
  section.option("--max-iterations", "N", "Stop after N rounds, counted over all strata", [&](Text count) {
    arguments.max_iterations = parse_count("--max-iterations", count, std::numeric_limits<std::uint64_t>::max());
  });
}

void declare_source(const Section& section, Options& options) {
  section.option("-I,--include-dir", "DIR", "Look for included files in DIR too",
                 [&](Text path) { options.include_directories.emplace_back(path); });
  section.option("-M,--macro", "'A=1 B'", "Define macros for the C preprocessor", [&](Text list) {
    std::istringstream words(list);
    for (std::string macro; words >> macro;) options.macros.push_back(macro);
  });
  section.flag("--no-preprocessor", "Use no C preprocessor", [&] { options.preprocess = false; });
  section.option("--preprocessor", "COMMAND", "Use this C preprocessor, and not the built-in one",
                 [&](Text command) { options.preprocessor = command; });
  section.option("-P,--pragma", "KEY[:VALUE]", "Set a pragma, whatever the program says", [&](Text pragma) {
    const std::size_t colon = pragma.find(':');
    options.pragmas.emplace(pragma.substr(0, colon), colon == std::string::npos ? "" : pragma.substr(colon + 1));
  });
  section.option("--inline-exclude", "A,B", "Ignore 'inline' on these relations",
                 [&](Text list) { options.pragmas.emplace("inline-exclude", list); });
  section.flag("--legacy", "Let a value go to a column of any type of its kind", [&] { options.legacy = true; });
}

void declare_reports(const Section& section, Arguments& arguments, WarningFlags& warnings) {
  section.flag("-w,--no-warn", "Give no warnings", [&] { warnings.are_all_off = true; });
  section.option("-W,--warn", "NAME", "Give this warning in spite of -w",
                 [&](Text name) { warnings.enabled.insert(WarningFlags::checked("--warn", name)); });
  section.option("--wno", "NAME", "Do not give this warning",
                 [&](Text name) { warnings.disabled.insert(WarningFlags::checked("--wno", name)); });
  section.flag("-v,--verbose", "Say what the run took, on standard error", [&] { arguments.verbose = true; });
  section.option("--receipt", "FILE", "Write how the run ended, and what it took, as JSON",
                 [&](Text path) { arguments.receipt_file = path; });
  section.option("-p,--profile", "FILE", "Write what each rule cost: as a page to FILE.html, otherwise as JSON",
                 [&](Text path) { arguments.profile_file = path; });
}

void declare_inspection(const Section& section, Arguments& arguments) {
  section.flag("--check", "Stop after checking the program", [&] { arguments.only_check = true; });
  section.option("--dump-graph", "FILE.dot", "Write the resident CUDA graph", [&](Text path) {
    arguments.graph_file = path;
    arguments.options.waits_for_gpu = true;
  });
  section.option("--dump-graph-flags", "A,B", "What that shows, such as verbose or kernel-params", [&](Text list) {
    try {
      arguments.graph_flags = arguments.graph_flags | parse_graph_flags(list);
    } catch (const std::invalid_argument& error) {
      throw CLI::ValidationError("--dump-graph-flags", error.what());
    }
  });
  section.option("--show", "plan|dependencies",
                 "Print each stratum's plan instead of the outputs, or only draw the relations as DOT", [&](Text what) {
                   if (what == "dependencies" || what == "precedence-graph" || what == "scc-graph") {
                     arguments.show_dependencies = true;
                   } else if (what == "plan" || what == "parse-errors") {
                     (what == "plan" ? arguments.show_plan : arguments.only_check) = true;
                   } else {
                     throw CLI::ValidationError("--show", "expected plan or dependencies, found " + what);
                   }
                 });
}

void declare_exploring(const Section& section, Arguments& arguments) {
  section.flag("-i,--interactive", "Open the REPL after running the program", [&] { arguments.interactive = true; });
  section.option("--why", "FACT", "Prove a fact such as 'path(1, 2)', after the outputs", [&](Text fact) {
    arguments.facts_to_prove.push_back(fact);
    arguments.options.outputs_only = false;
  });
  section.option("--why-depth", "N", "Cut proofs at depth N (default: " + std::to_string(arguments.why_depth) + ")",
                 [&](Text depth) {
                   arguments.why_depth = static_cast<std::uint32_t>(
                       parse_count("--why-depth", depth, std::numeric_limits<std::uint32_t>::max()));
                 });
}

void declare_generation(const Section& section, Generation& generation) {
  section.option("-o,--dl-program", "FILE", "Make an executable that holds the program, and do not run it",
                 [&](Text path) { generation.executable = path; });
  section.option("-g,--generate", "FILE.cpp", "Write C++ that holds the program, behind Soufflé's interface",
                 [&](Text path) { generation.file = path; });
  section.option("-G,--generate-many", "DIR", "The same, as a header and a source in DIR",
                 [&](Text path) { generation.folder = path; });
  section.option("-N,--generate-namespace", "NAME", "The namespace of that C++ (default: souffle)", [&](Text name) {
    if (!name.empty()) generation.name_space = name;
  });
  section.flag("--souffle-prefix", "Print the folder that has bin/souffle and include/souffle, and exit",
               [] { throw CLI::CallForVersion(standalone::find_souffle_prefix().string(), 0); });
}

void declare_ranks(const Section& section, Arguments& arguments) {
  section.option(
      "--split-rows", "N", "Spread a stratum from N rows on; 0 spreads all (default: 1048576)",
      [&](Text count) { arguments.split_rows = parse_count("--split-rows", count, std::uint64_t{1} << 60); });
}

void check_generation(const CLI::App& app, const Generation& generation) {
  for (const char* const flag : {"--dl-program", "--generate", "--generate-many"}) {
    if (std::ranges::count(app[flag]->results(), "") > 0) throw CLI::ValidationError(flag, "needs a name");
  }
  for (const char* const flag :
       {"--dump-graph", "--interactive", "--max-iterations", "--receipt", "--timeout", "--why"}) {
    if (generation.is_wanted() && app.count(flag) > 0)
      throw CLI::ValidationError(flag, "is for a run, and -o, -g and -G do not run the program");
  }
  if ((generation.file || generation.folder) && !standalone::is_namespace(generation.name_space))
    throw CLI::ValidationError("--generate-namespace", "expected a C++ name, found " + generation.name_space);
}

/// With no program there is only the REPL.
void check_without_program(const CLI::App& app, Arguments& arguments) {
  for (const char* const flag : {"--check", "--dl-program", "--dump-graph", "--generate", "--generate-many",
                                 "--parse-errors", "--profile", "--receipt", "--show", "--why"}) {
    if (app.count(flag) > 0) throw CLI::ValidationError(flag, "needs a program.dl");
  }
  arguments.interactive = true;
}

void check_reports(const CLI::App& app, const std::filesystem::path& program) {
  for (const char* const flag : {"--dl-program", "--dump-graph", "--generate", "--profile", "--receipt"}) {
    for (const std::string& file : app[flag]->results()) {
      if (std::error_code ignored; std::filesystem::equivalent(file, program, ignored))
        throw CLI::ValidationError(flag, "would replace the program");
    }
  }
}

/// The rest of Soufflé's flags, so that its users' scripts run as they are.
void declare_souffle(const Section& section, Arguments& arguments) {
  for (const char* const names :
       {"-c,--compile", "-C,--compile-many", "--emit-statistics", "--live-profile", "--profile-frequency"}) {
    section.flag(names, "", [] {});
  }
  for (const char* const names : {"-a,--auto-schedule", "-r,--debug-report", "-z,--disable-transformers"}) {
    section.option(names, "", "", [](Text) {});
  }
  section.option("-s,--swig", "", "",
                 [](Text) { throw UsageError("-s makes SWIG bindings; use warplog's Python module"); });
  section.option("-t,--provenance", "", "", [&](Text mode) {
    if (mode != "none" && mode != "explain" && mode != "explore")
      throw CLI::ValidationError("--provenance", "expected none, explain or explore, found " + mode);
    arguments.options.pragmas.emplace("provenance", mode);
    arguments.interactive |= mode != "none";
  });
  section.option("-m,--magic-transform", "", "",
                 [&](Text list) { arguments.options.pragmas.emplace("magic-transform", list); });
  section.option("--magic-transform-exclude", "", "",
                 [&](Text list) { arguments.options.pragmas.emplace("magic-transform-exclude", list); });
  section.flag("--parse-errors", "", [&] { arguments.only_check = true; });
}

void declare_options(CLI::App& app, Arguments& arguments, WarningFlags& warnings) {
  app.set_version_flag("--version", arguments.serves_tool ? souffle_version_lines() : version_line(),
                       "Print the version and exit");
  declare_run({app, "RUNNING"}, arguments);
  declare_reports({app, "REPORTING"}, arguments, warnings);
  if (arguments.image) return Section(app, "").option("-i,--index", "", "", [](Text) {});
  app.add_option_function<std::string>(
         "program.dl", [&](Text path) { arguments.program = path; },
         "The Datalog program, in Soufflé's syntax; without one, the REPL starts")
      ->type_name("");
  declare_source({app, "READING THE PROGRAM"}, arguments.options);
  declare_inspection({app, "REPORTING"}, arguments);
  declare_exploring({app, "EXPLORING"}, arguments);
  declare_generation({app, "IN PLACE OF SOUFFLE"}, arguments.generation);
  declare_souffle({app, ""}, arguments);  // With no heading, they stay out of the help.
}

/// CLI11 takes only whole names, and wants the arguments in reverse order.
std::vector<std::string> words_for(const CLI::App& app, std::span<const char* const> typed) {
  std::vector<FlagName> flags;
  for (const CLI::Option* const option : app.get_options()) {
    const bool takes_value = option->get_items_expected_max() > 0;
    for (Text name : option->get_snames()) flags.push_back({"-" + name, takes_value});
    for (Text name : option->get_lnames()) flags.push_back({"--" + name, takes_value});
  }
  try {
    const std::vector<std::string> words = expand_abbreviations({typed.begin(), typed.end()}, flags);
    return {words.rbegin(), words.rend()};
  } catch (const std::invalid_argument& error) {
    throw CLI::ValidationError(error.what());
  }
}

/// A generated program starts from the settings that it remembers.
Arguments defaults_for(const std::string& name, std::optional<standalone::Image> image) {
  if (!image) return {.serves_tool = name == "souffle"};
  Arguments arguments{.program = image->source, .serves_tool = true, .options = image->options};
  arguments.image = std::move(image);
  return arguments;
}

void finish(const CLI::App& app, Arguments& arguments) {
  Options& options = arguments.options;
  if (arguments.image) {
    // The folders that are typed come before those that are remembered.
    std::ranges::rotate(options.library_directories,
                        options.library_directories.begin() + std::ssize(arguments.image->options.library_directories));
  } else {
    arguments.program ? check_reports(app, *arguments.program) : check_without_program(app, arguments);
    check_generation(app, arguments.generation);
    // cclyzer++ is written for Soufflé 2.3, and has plans that 2.5 refuses.
    if (arguments.serves_tool || arguments.generation.is_wanted()) options.pragmas.emplace("lenient-plans", "");
  }
  if (app.count("--device") == 0 && !arguments.generation.is_wanted())
    options.device = standalone::device_of_environment().value_or(options.device);
}

}  // namespace

std::variant<Arguments, ExitStatus> parse_arguments(int argc, const char* const* argv,
                                                    std::optional<standalone::Image> image, Variant variant) {
  const std::string name = argc > 0 ? std::filesystem::path(argv[0]).filename() : "";
  Arguments arguments = defaults_for(name, std::move(image));
  // Tools that call Soufflé treat any text on standard error as a failure.
  WarningFlags warnings{.are_all_off = arguments.serves_tool};
  CLI::App app("Runs " + (arguments.image ? arguments.image->source : "a Datalog program") +
                   " to its fixpoint, on a GPU or on the CPU.",
               arguments.serves_tool     ? name
               : variant == Variant::Mpi ? "warplog-mpi"
                                         : "warplog");
  declare_options(app, arguments, warnings);
  if (variant == Variant::Mpi) declare_ranks({app, "ACROSS RANKS"}, arguments);
  try {
    app.parse(words_for(app, {argv + std::min(argc, 1), argv + argc}));
    finish(app, arguments);
  } catch (const CLI::CallForHelp&) {
    std::cout << app.help() << '\n' << (arguments.image ? "" : kAboutTuning) << kEpilogue << '\n';
    return ExitStatus::Success;
  } catch (const CLI::CallForVersion& version) {
    std::cout << version.what() << '\n';
    return ExitStatus::Success;
  } catch (const CLI::ParseError& error) {
    std::cerr << "warplog: " << error.what() << "\nRun " << app.get_name() << " --help for the usage.\n";
    return ExitStatus::Usage;
  } catch (const UsageError& refusal) {
    std::cerr << "warplog: " << refusal.what() << '\n';
    return ExitStatus::Usage;
  }
  arguments.options.silenced_warnings = warnings.silenced();
  return arguments;
}

}  // namespace warplog::cli
