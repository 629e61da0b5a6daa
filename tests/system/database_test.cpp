#include "warplog/database.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <sstream>

#include "tests/system/support.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using namespace std::string_literals;  // NOLINT(google-build-using-namespace): a literal has no qualified form.

const Options kOnCpu{.device = Device::Cpu};

const std::string kClosureSize = R"(
.decl edge(from: number, to: number)
.input edge
.decl path(from: number, to: number)
.printsize path
path(x, y) :- edge(x, y).
path(x, z) :- path(x, y), edge(y, z).
)";

std::string run_and_print(Database& database) {
  REQUIRE(database.run().status == Status::Converged);
  std::ostringstream console;
  database.print_outputs(console);
  return console.str();
}

/// What is written for a relation that was read from `facts`.
std::string round_trip(const std::string& columns, const std::string& facts, const std::string& types = "") {
  const ScratchDirectory directory;
  directory.write("r.facts", facts);
  Database database(types + "\n.decl r(" + columns + ")\n.input r\n.output r\n", kOnCpu);
  database.load_inputs(directory.path());
  REQUIRE(database.run().status == Status::Converged);
  std::ostringstream console;
  database.write_outputs(directory.path(), console);
  return read_file(directory.path() / "r.csv");
}

TEST_CASE("line ends and a byte-order mark are no part of a fact", "[facts]") {
  CHECK(round_trip("a: symbol, b: symbol", "a\tb\r\nc\td\r\n") == "a\tb\nc\td\n");
  CHECK(round_trip("a: number", "\xEF\xBB\xBF-1\r\n2") == "-1\n2\n");
  CHECK(round_trip("a: symbol", "\xEF\xBB\xBFz\ny\n") == "y\nz\n");
}

TEST_CASE("an empty line is a row of no columns or of one empty symbol", "[facts]") {
  CHECK(round_trip("", "\n") == "()\n");
  CHECK(round_trip("", "").empty());
  CHECK(round_trip("a: symbol", "b\n\na\n") == "\na\nb\n");
  CHECK(round_trip("a: symbol, b: symbol", "a\t\n\tb\n") == "\tb\na\t\n");
}

TEST_CASE("symbols are bytes", "[facts]") {
  CHECK(round_trip("a: symbol", "\xFF\xFE\n \"q\" \n#x\n") == " \"q\" \n#x\n\xFF\xFE\n");
  const std::string long_line = std::string(1'000'000, 'x') + "\n";
  CHECK(round_trip("a: symbol", long_line) == long_line);
}

TEST_CASE("a file in UTF-16 is refused with the remedy", "[facts]") {
  CHECK_THROWS_WITH(round_trip("a: symbol", "\xFF\xFEx\0\n\0"s),
                    ContainsSubstring("r.facts:1") && ContainsSubstring("save it as UTF-8"));
}

TEST_CASE("a directory is not a fact file", "[facts]") {
  const ScratchDirectory directory;
  directory.write("edge.facts/file", "");
  CHECK_THROWS_AS(Database(kClosureSize, kOnCpu).load_inputs(directory.path()), InputError);
}

TEST_CASE("a relation of many rows comes back whole and in order", "[facts]") {
  constexpr int kRows = 100'003;  // A prime, so that the multiples of 7919 visit every row.
  std::string shuffled;
  std::string sorted;
  const auto line = [](int row) { return std::to_string(row / 100 - 500) + "\t" + std::to_string(row % 100) + "\n"; };
  for (int row = 0; row < kRows; ++row) {
    shuffled += line(row * 7919 % kRows);
    sorted += line(row);
  }
  const bool same = round_trip("a: number, b: unsigned", shuffled) == sorted;
  CHECK(same);
}

TEST_CASE("records of any depth are read, compared and written", "[facts]") {
  constexpr std::size_t kDepth = 300'000;
  std::string start;
  for (std::size_t i = 0; i < kDepth; ++i) start += "[0, ";
  const auto list = [&](const std::string& end) { return start + end + std::string(kDepth, ']') + "\n"; };
  const bool same = round_trip("a: List", list("[2, nil]") + list("[1, nil]"), ".type List = [x: number, t: List]") ==
                    list("[1, nil]") + list("[2, nil]");
  CHECK(same);
}

TEST_CASE("a compressed output is an input under any name, unless it is cut short", "[facts]") {
  const ScratchDirectory directory;
  Database database(".decl a(x: number) a(1). a(2). .output a(compress=true)", kOnCpu);
  REQUIRE(database.run().status == Status::Converged);
  std::ostringstream console;
  database.write_outputs(directory.path(), console);

  const std::string compressed = read_file(directory.path() / "a.csv.gz");
  CHECK(compressed.starts_with("\x1F\x8B"));
  CHECK(round_trip("x: number", compressed) == "1\n2\n");
  CHECK_THROWS_WITH(round_trip("x: number", compressed.substr(0, compressed.size() - 6)),
                    ContainsSubstring("cut short"));
}

TEST_CASE("IO=stdin reads the console", "[facts]") {
  Database database(".decl a(x: number) .input a(IO=stdin) .printsize a", kOnCpu);
  std::istringstream console("1\n2\n");
  database.load_inputs(".", console);
  CHECK(run_and_print(database) == "a\t2\n");
}

TEST_CASE("checking accepts a format that cannot be run, and returns the warnings", "[database]") {
  const ScratchDirectory directory;
  directory.write("a.dl", ".decl a() .input a(IO=sqlite) .output a(colour=blue)");
  CHECK_THAT(Database::check_file(directory.path() / "a.dl"), ContainsSubstring("colour means nothing"));
}

TEST_CASE("a refused program throws with its diagnostics", "[database]") {
  CHECK_THROWS_AS(Database(".decl q() p(1).", kOnCpu), ProgramError);
  CHECK_THROWS_WITH(Database(".decl q()\np(1).", kOnCpu), ContainsSubstring("<source>:2:1"));
}

TEST_CASE("a run that reached its limit has no results, and can be run again", "[database]") {
  const ScratchDirectory directory;
  directory.write("edge.facts", "1\t2\n2\t3\n3\t4\n4\t5\n");
  Database database(kClosureSize, kOnCpu);
  database.load_inputs(directory.path());

  REQUIRE(database.run({.max_iterations = 2}).status == Status::IterationLimit);
  std::ostringstream console;
  CHECK_THROWS_AS(database.print_outputs(console), NotReadyError);
  CHECK(run_and_print(database) == "path\t10\n");
}

TEST_CASE("loading adds to the facts, unless it fails", "[database]") {
  const ScratchDirectory directory;
  directory.write("first/edge.facts", "1\t2\n");
  directory.write("bad/edge.facts", "7\t8\n8\tnine\n");
  directory.write("second/edge.facts", "2\t3\n");
  Database database(kClosureSize, kOnCpu);

  database.load_inputs(directory.path() / "first");
  CHECK(run_and_print(database) == "path\t1\n");
  CHECK_THROWS_AS(database.load_inputs(directory.path() / "bad"), InputError);
  database.load_inputs(directory.path() / "second");
  CHECK(run_and_print(database) == "path\t3\n");
}

TEST_CASE("no output file is replaced unless all can be written", "[database]") {
  const ScratchDirectory directory;
  directory.write("a.csv", "earlier\n");
  Database database(".decl a(x: number) a(1). .output a\n.decl b() .output b(filename=\"absent/b.csv\")", kOnCpu);
  REQUIRE(database.run().status == Status::Converged);

  std::ostringstream console;
  CHECK_THROWS_AS(database.write_outputs(directory.path(), console), OutputError);
  CHECK(read_files(directory.path()) == Files{{"a.csv", "earlier\n"}});
}

TEST_CASE("an output that is a symbolic link stays one", "[database]") {
  const ScratchDirectory directory;
  std::filesystem::create_symlink("elsewhere", directory.path() / "a.csv");
  Database database(".decl a(x: number) a(1). .output a", kOnCpu);
  REQUIRE(database.run().status == Status::Converged);

  std::ostringstream console;
  database.write_outputs(directory.path(), console);
  CHECK(read_file(directory.path() / "elsewhere") == "1\n");
}

}  // namespace
}  // namespace warplog::test
