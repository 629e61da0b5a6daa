// Follows docs/tutorial.md: saves its files, runs its commands, and types at its prompts.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <sstream>

#include "tests/system/process.hpp"
#include "tests/system/support.hpp"

namespace warplog::test {
namespace {

struct Step {
  std::string prompt;  ///< `$ `, `> ` or `… `.
  std::string typed;
  std::string shown;
};

/// A `prolog` block is the file that its first line names, and a `console` block has steps.
std::vector<Step> read_tutorial(const ScratchDirectory& directory) {
  std::vector<Step> steps;
  std::istringstream page(read_file("docs/tutorial.md"));
  for (std::string fence; std::getline(page, fence);) {
    if (!fence.starts_with("```")) continue;
    std::string block;
    for (std::string line; std::getline(page, line) && line != "```"; block += line + '\n') {
      if (fence != "```console") continue;
      const std::string prompt = line.substr(0, line.find(' ') + 1);
      if (prompt == "$ " || prompt == "> " || prompt == "… ") {
        steps.push_back({prompt, line.substr(prompt.size())});
      } else {
        steps.at(steps.size() - 1).shown += line + '\n';
      }
    }
    if (fence == "```prolog") directory.write(block.substr(3, block.find('\n') - 3), block);
  }
  return steps;
}

/// From the command that opens the REPL up to `.quit`, at which it returns.
auto follow_sitting(const ScratchDirectory& directory, std::vector<Step>::const_iterator step) {
  std::istringstream words(step->typed.substr(step->typed.find(' ')));
  std::vector<std::string> arguments{"--device", "cpu"};
  for (std::string word; words >> word;) arguments.push_back(word);
  Terminal terminal(directory.path(), arguments, {"XDG_STATE_HOME=" + directory.path().string(), "TERM=dumb"});
  for (std::string echo; step->typed != ".quit"; ++step) {
    const Step& next = step[1];
    std::string shown = terminal.wait_for('\n' + next.prompt);
    std::erase(shown, '\r');
    CHECK(shown == echo + step->shown + next.prompt);
    terminal.type(next.typed + '\r');
    echo = next.typed + '\n';
  }
  CHECK(terminal.wait_for_exit() == 0);
  return step;
}

TEST_CASE("the tutorial shows what its commands print", "[tutorial]") {
  const ScratchDirectory directory;
  const std::vector<Step> steps = read_tutorial(directory);
  REQUIRE(std::ranges::count(steps, ".quit", &Step::typed) == 1);
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    CAPTURE(step->typed);
    if (step->typed.starts_with("warplog -i")) {
      step = follow_sitting(directory, step);
      continue;
    }
    const Finished finished = run_script(directory.path(), step->typed);
    CHECK(finished.out == step->shown);
    CHECK(finished.exit_status == 0);
  }
}

}  // namespace
}  // namespace warplog::test
