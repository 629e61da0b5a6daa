// Runs that are stopped: by a limit on memory or time, or from outside.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>

#include "tests/system/process.hpp"
#include "tests/system/support.hpp"
#include "warplog/database.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;

const std::string kEndlessRounds = ".decl n(x: number)\n.output n\nn(0).\nn(x + 1) :- n(x).\n";
const std::string kEndlessRound =
    ".decl n(x: number)\n.output n\nn(x) :- x = range(0, 1000000), y = range(0, 1000000000), x + y < 0.\n";
const std::string kExplosion =
    ".decl n(x: number)\n.output n\nn(1).\nn(x) :- n(x), x < 0.\nn(x * 64 + y) :- n(x), y = range(0, 40).\n";
const std::string kEndlessMatch =
    ".decl n(x: symbol)\n.output n\nn(x) :- x = \"" + std::string(90, 'a') + R"(", !match("(a|aa)*\\1*b", x).)";
const std::string kDeepMatch =
    ".decl n(x: symbol)\n.output n\nn(x) :- x = \"" + std::string(60'000, 'a') + R"(", match("(a)(b|a)*\\1", x).)";

nlohmann::json run_to_limit(const std::string& program, std::vector<std::string> flags, const std::string& device) {
  const ScratchDirectory directory;
  directory.write("p.dl", program);
  flags.insert(flags.end(), {"--device", device, "--receipt", "receipt.json", "p.dl"});
  const Finished finished = run_warplog(directory.path(), flags);
  INFO(finished.err);
  REQUIRE(finished.exit_status == 3);
  CHECK_FALSE(std::filesystem::exists(directory.path() / "n.csv"));
  return nlohmann::json::parse(read_file(directory.path() / "receipt.json"));
}

void check_limits(const std::string& device) {
  for (const std::string& program : {kEndlessRounds, kEndlessRound, kEndlessMatch})
    CHECK(run_to_limit(program, {"--timeout", "0.2"}, device).at("status").get<std::string>() == "time_limit");

  const nlohmann::json receipt = run_to_limit(kExplosion, {"--memory-limit", "200M"}, device);
  CHECK(receipt.at("status").get<std::string>() == "memory_limit");
  CHECK(receipt.at("peak_bytes").get<std::uint64_t>() <= 200 << 20);
  CHECK_THAT(receipt.at("message").get<std::string>(), ContainsSubstring("n has ") && ContainsSubstring("p.dl:5"));
}

void check_cancellation(Device device) {
  Database database(kEndlessRounds, {.device = device});
  std::stop_source stop;
  const std::jthread canceller([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    stop.request_stop();
  });
  CHECK(database.run({.stop = stop.get_token()}).status == Status::Cancelled);
  CHECK(database.run({.max_iterations = 100}).status == Status::IterationLimit);
}

TEST_CASE("limits on time and memory end a run with a receipt", "[limits]") { check_limits("cpu"); }
TEST_CASE("limits on time and memory end a run on the GPU with a receipt", "[limits][gpu]") {
  skip_without_gpu();
  check_limits("gpu");
}

TEST_CASE("a cancelled run can be run again", "[limits]") { check_cancellation(Device::Cpu); }
TEST_CASE("a run cancelled on the GPU can be run again", "[limits][gpu]") {
  skip_without_gpu();
  check_cancellation(Device::Gpu);
}

TEST_CASE("backtracking counts against the limit on memory", "[limits]") {
  CHECK_THAT(run_to_limit(kDeepMatch, {"--memory-limit", "4M"}, "cpu").at("message").get<std::string>(),
             ContainsSubstring("backtrack in the pattern \"(a)(b|a)*"));
}

TEST_CASE("a match that was cancelled is not remembered as answered", "[limits]") {
  Database database(".decl s(x: symbol)", {.device = Device::Cpu});
  database.insert("s", {{std::string(90, 'a')}});
  REQUIRE(database.run().status == Status::Converged);
  auto query = database.prepare(R"(s(x), match("(a|aa)*\\1*b", x))");
  for (int attempt = 0; attempt < 2; ++attempt) {
    std::stop_source stop;
    const std::jthread canceller([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      stop.request_stop();
    });
    CHECK_THROWS_AS(query.run({}, {.stop = stop.get_token()}), QueryError);
  }
}

TEST_CASE("a limit that is no amount is wrong usage", "[limits]") {
  const ScratchDirectory directory;
  for (const char* const size : {"lots", "-1G", "0", "1X", "99999999999999T", "nan"})
    CHECK(run_warplog(directory.path(), {std::string("--memory-limit=") + size, "p.dl"}).exit_status == 2);
  for (const char* const seconds : {"soon", "-1", "0", "nan"})
    CHECK(run_warplog(directory.path(), {std::string("--timeout=") + seconds, "p.dl"}).exit_status == 2);
}

}  // namespace
}  // namespace warplog::test
