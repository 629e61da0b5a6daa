#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <sstream>

#include "tests/system/case_file.hpp"
#include "tests/system/support.hpp"
#include "warplog/database.hpp"

namespace warplog::test {
namespace {

struct Outcome {
  std::string status;
  std::string message;
  Files outputs;
  std::string console;
};

Outcome play(const Case& example, Device device, const NamedTuning& variant) {
  const ScratchDirectory inputs;
  inputs.write("case.dl", example.program);
  for (const auto& [name, text] : example.facts) inputs.write(name, text);
  try {
    Database database = Database::from_file(
        inputs.path() / "case.dl",
        {.device = device, .outputs_only = variant.outputs_only, .library_directories = {WARPLOG_FUNCTOR_DIRECTORY}});
    database.load_inputs(inputs.path());
    const Receipt receipt = database.run({.max_iterations = example.max_iterations, .tuning = &variant.tuning});
    REQUIRE(receipt.device == device);

    const ScratchDirectory outputs;
    std::ostringstream console;
    if (receipt.status == Status::Converged) database.write_outputs(outputs.path(), console);
    return {std::string(to_string(receipt.status)), receipt.message, read_files(outputs.path()), console.str()};
  } catch (const ProgramError& error) {
    return {"program_error", error.what()};
  } catch (const InputError& error) {
    return {"input_error", error.what()};
  }
}

void check(const Case& example, const Outcome& outcome) {
  INFO(outcome.message);
  REQUIRE(outcome.status == example.status);
  for (const std::string& part : example.mentions)
    REQUIRE_THAT(outcome.message, Catch::Matchers::ContainsSubstring(part));
  REQUIRE(outcome.console == example.console);
  REQUIRE(outcome.outputs.size() == example.outputs.size());
  for (const auto& [name, rows] : example.outputs) {
    INFO(name);
    REQUIRE(outcome.outputs.at(name) == rows);
  }
}

void play_all_cases(Device device) {
  static const std::vector<Case> cases = read_cases("tests/cases");
  REQUIRE_FALSE(cases.empty());
  for (const Case& example : cases) {
    DYNAMIC_SECTION(example.name) {
      for (const NamedTuning& variant : tunings()) {
        if (example.needs_outputs_only && !variant.outputs_only) continue;
        INFO("tuning: " << variant.name);
        check(example, play(example, device, variant));
      }
    }
  }
}

TEST_CASE("case files on the CPU", "[cases]") { play_all_cases(Device::Cpu); }

TEST_CASE("case files on the GPU", "[cases][gpu]") {
  skip_without_gpu();
  play_all_cases(Device::Gpu);
}

}  // namespace
}  // namespace warplog::test
