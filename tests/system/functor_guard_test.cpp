// Functors of a user's library that do not return.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <csignal>
#include <stdexcept>

#include "tests/system/process.hpp"
#include "tests/system/support.hpp"
#include "warplog/database.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;

std::string program_that_will(const std::string& how) {
  return ".functor fail(how: symbol, n: number, f: float): number\n.decl r(x: number)\n.output r\nr(@fail(\"" + how +
         "\", -7, 0.5)).\n";
}

Finished run_functor(const std::string& how, const std::string& redirection = "") {
  const ScratchDirectory directory;
  directory.write("p.dl", program_that_will(how));
  return run_script(directory.path(), "ulimit -c 0 -s 8192; warplog --device cpu -L '" WARPLOG_FUNCTOR_DIRECTORY "' " +
                                          redirection + "p.dl; exit $?");
}

TEST_CASE("a functor that ends the command is named with its arguments", "[functors]") {
  constexpr int kBySignal = 128;
  const std::vector<std::tuple<std::string, int, std::string>> endings{
      {"fault", kBySignal + SIGSEGV, "crashed: segmentation fault"},
      {"recurse", kBySignal + SIGSEGV, "crashed: segmentation fault"},
      {"abort", kBySignal + SIGABRT, "crashed: aborted"},
      {"abort on a thread", kBySignal + SIGABRT, "crashed: aborted"},
      {"exit", 9, "called exit"},
      {"throw", 1, "threw an exception: no luck"},
      {"throw a number", 1, "threw something that is no std::exception"},
  };
  for (const auto& [how, status, message] : endings) {
    const Finished finished = run_functor(how);
    CHECK_THAT(finished.err, ContainsSubstring("the functor @fail(\"" + how + "\", -7, 0.5) " + message));
    CHECK(finished.exit_status == status);
  }
  CHECK_THAT(run_functor("throw", "<").err, ContainsSubstring("@fail(\"throw\", -7, 0.5) threw"));
  CHECK(run_functor("return").err.empty());
}

TEST_CASE("the library leaves signals and a functor's exception to the application", "[functors]") {
  const auto handler = [] {
    struct sigaction action{};
    sigaction(SIGSEGV, nullptr, &action);
    return action.sa_handler;
  };
  const auto before = handler();
  Database database(program_that_will("throw"),
                    {.device = Device::Cpu, .library_directories = {WARPLOG_FUNCTOR_DIRECTORY}});
  CHECK_THROWS_AS(database.run(), std::domain_error);
  CHECK(handler() == before);
}

}  // namespace
}  // namespace warplog::test
