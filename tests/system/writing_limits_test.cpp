// Outputs are written within the limit on memory.
#include <catch2/catch_test_macros.hpp>
#include <nlohmann/json.hpp>

#include "tests/system/process.hpp"
#include "tests/system/support.hpp"

namespace warplog::test {
namespace {

const std::string kRecords = R"(.type Box = [n: number]
.decl n(n: number)
n(n * 7919 % 300) :- n = range(0, 300).
.decl r(p: Box, q: Box, a: number, b: number, c: number, d: number, e: number, f: number)
r([-x], [y], 0, 0, 0, 0, 0, 0) :- n(x), n(y).
)";

struct Written {
  int exit_status = 0;
  std::uint64_t peak_bytes = 0;
  std::string text;
};

Written write(const std::string& program, std::vector<std::string> flags, const std::string& device = "cpu") {
  const ScratchDirectory directory;
  directory.write("p.dl", program);
  directory.write("out", "old");
  flags.insert(flags.end(), {"-j2", "--no-preprocessor", "--device", device, "--receipt", "receipt.json", "p.dl"});
  const int status = run_warplog(directory.path(), flags).exit_status;
  return {status, nlohmann::json::parse(read_file(directory.path() / "receipt.json")).at("peak_bytes"),
          read_file(directory.path() / "out")};
}

/// With little more memory than evaluating takes.
void check_tight_limit(const std::string& program, const std::string& expected, const std::string& io = "file",
                       const std::string& device = "cpu") {
  const std::uint64_t limit = write(program + ".printsize r", {}, device).peak_bytes + (1 << 20);
  const std::string with_output = program + ".output r(filename=\"out\", IO=" + io + ")";
  for (const bool is_limited : {false, true}) {
    CAPTURE(io, is_limited);
    const Written written = write(with_output, {"--memory-limit", is_limited ? std::to_string(limit) : "1T"}, device);
    CHECK(written.exit_status == 0);
    CHECK((written.text == expected));
    if (is_limited) CHECK(written.peak_bytes <= limit);
  }
}

void check_records(const std::string& device) {
  std::string expected;
  for (int x = -299; x <= 0; ++x)
    for (int y = 0; y < 300; ++y)
      expected += '[' + std::to_string(x) + "]\t[" + std::to_string(y) + "]\t0\t0\t0\t0\t0\t0\n";
  check_tight_limit(kRecords, expected, "file", device);
}

TEST_CASE("records are sorted in several passes where they do not fit", "[limits]") { check_records("cpu"); }
TEST_CASE("records from the GPU are sorted in several passes where they do not fit", "[limits][gpu]") {
  skip_without_gpu();
  check_records("gpu");
}

TEST_CASE("the peak of memory includes writing", "[limits]") {
  constexpr std::uint64_t kSortedBytes = std::uint64_t{300} * 300 * 8 * 8;
  CHECK(write(kRecords + ".printsize r", {}).peak_bytes < kSortedBytes);
  CHECK(write(kRecords + ".output r", {}).peak_bytes > kSortedBytes);
}

TEST_CASE("rows may be longer than the memory that is left", "[limits]") {
  std::string symbol;
  while (symbol.size() < 50'000) symbol += "\xE2\x82\xAC";
  std::string lines;
  std::string json;
  for (int n = 0; n < 100; ++n) {
    const std::string text = n % 10 == 9 ? symbol : "short";
    lines += std::to_string(n) + '\t' + text + '\n';
    json += (n == 0 ? "[[" : ",\n[") + std::to_string(n) + ", \"" + text + "\"]";
  }
  const std::string program = ".decl r(n: number, s: symbol)\nr(n, s) :- n = range(0, 100), (n % 10 = 9, s = \"" +
                              symbol + "\"; n % 10 < 9, s = \"short\").\n";
  check_tight_limit(program, lines);
  check_tight_limit(program, json + "]\n", "jsonfile");

  std::string tree = "nil";
  for (int depth = 0; depth < 19; ++depth) tree = std::string("[").append(tree).append(", ").append(tree).append("]");
  check_tight_limit(
      ".type T = [l: T, r: T] .decl t(n: number, t: T) .decl r(t: T)\n"
      "t(0, nil). t(n + 1, [t, t]) :- t(n, t), n < 19. r(t) :- t(19, t).\n",
      tree + '\n');
}

TEST_CASE("an output with no room to be sorted leaves the old file", "[limits]") {
  const std::string program = ".decl r(x: number, y: number) r(x, y) :- x = range(0, 1000), y = range(0, 1000).\n";
  const std::string limit = std::to_string(write(program + ".printsize r", {}).peak_bytes);
  const Written written = write(program + ".output r(filename=\"out\")", {"--memory-limit", limit});
  CHECK(written.exit_status == 3);
  CHECK(written.text == "old");
}

}  // namespace
}  // namespace warplog::test
