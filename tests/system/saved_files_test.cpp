// Fact files as people save them.
#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <sstream>

#include "tests/system/support.hpp"
#include "warplog/database.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;

const std::string kNumbers = "from: number, to: number";
const std::string kMixed = "name: symbol, age: number";
const std::string kSymbols = "from: symbol, to: symbol";

struct Loaded {
  std::string rows;
  std::string messages;
};

Loaded load(const std::string& columns, const std::string& text, const std::string& parameters = "",
            const std::string& file = "edge.facts") {
  const ScratchDirectory directory;
  directory.write(file, text);
  Database database(".decl edge(" + columns + ") .input edge(" + parameters + ") .output edge",
                    {.device = Device::Cpu});
  try {
    database.load_inputs(directory.path());
  } catch (const InputError& error) {
    return {"refused", error.what()};
  }
  Loaded loaded;
  for (const std::string& warning : database.run().warnings) loaded.messages += warning + '\n';
  std::ostringstream console;
  database.write_outputs(directory.path(), console);
  loaded.rows = read_file(directory.path() / "edge.csv");
  return loaded;
}

TEST_CASE("a file as people save it gives the clean file's rows", "[facts]") {
  for (const char* const text :
       {"\n1\t2\n\n3\t4\n\n\n", "1\t2\r\n\t\r\n  \r\n3\t4", "# roads\n# From\tTo\n1\t2\n# 5\t6\n3\t4\n",
        "1,2\n3,4\n,\n", "1;2\r\n3;4\r\n", "1 2\n  3   4 \n# end\n", "\"1\",\"2\"\n\"3\",\"4\"\n", "1, 2\n3, +4\n",
        "1\t2\r3\t4\r", "1,2\r3,4", "\"1\"\t\"2\"\n\"3\"\t\"4\"\n"}) {
    INFO(text);
    const Loaded loaded = load(kNumbers, text);
    CHECK(loaded.rows == "1\t2\n3\t4\n");
    CHECK(loaded.messages.empty());
  }
  CHECK(load(kMixed, "\"Lee, Ann\",30\nBo,4\n").rows == "Bo\t4\nLee, Ann\t30\n");
  CHECK(load(kSymbols, "New York;San José\n\n;\n").rows == "New York\tSan José\n");
}

TEST_CASE("a title or a header is skipped with a note", "[facts]") {
  for (const char* const text : {"From\tTo\n1\t2\n", "Roads\n\nsource,target\n1,2\n"}) {
    const Loaded loaded = load(kNumbers, text);
    CHECK(loaded.rows == "1\t2\n");
    CHECK_THAT(loaded.messages, ContainsSubstring("edge.facts:1: note:"));
  }
  CHECK(load(kNumbers, "from\tto\n").rows.empty());
  CHECK_THAT(load(kMixed, "name\tage\na\tn/a\nb\t1\n").messages, ContainsSubstring("edge.facts:2: warning:"));
}

TEST_CASE("a file that Soufflé accepts keeps its meaning", "[facts]") {
  CHECK(load(kSymbols, "#a\tb\n\t\n").rows == "\t\n#a\tb\n");
  CHECK(load(kMixed, "#a\t1\n").rows == "#a\t1\n");
  CHECK(load("name: symbol", "a,b\n\n# c\n").rows == "\n# c\na,b\n");

  const Loaded names = load(kSymbols, "from\tto\na\tb\n");
  CHECK(names.rows == "a\tb\nfrom\tto\n");
  CHECK_THAT(names.messages, ContainsSubstring("headers=true"));

  const Loaded extra = load(kNumbers, "1\t2\tx\n3\t4\ty\n");
  CHECK(extra.rows == "1\t2\n3\t4\n");
  CHECK(std::ranges::count(extra.messages, '\n') == 1);
}

TEST_CASE("symbols as people save them give the clean file's rows", "[facts]") {
  const std::vector<std::array<std::string, 2>> files{
      {"a\tb\rc\td\r", ""},
      {"a\tb\rc\td", ""},
      {"\"a\",b\rc,\"d\"\r", "rfc4180=true"},
      {"a, b\nc, \"d\"\n", ""},
      {"# a note\na\tb\nc\td\n", ""},
      {"Roads\n\nFrom\tTo\na\tb\nc\td\n", ""},
      {"# a note\nfrom,to\na,b\nc,d\n", ""},
      {"from\tto\ra\tb\rc\td\r", "headers=true"},
      {"Roads\t\n\t\nfrom \tto \na\tb\nc\td\n", "headers=true"},
      {"\nfrom\tto\na\tb\nc\td\n", "headers=true"},
      {"from\tto\n\"a\",\"b\"\n\"c\",\"d\"\n", "headers=true, rfc4180=true"},
  };
  for (const auto& [text, parameters] : files) {
    CAPTURE(text, parameters);
    const Loaded loaded = load(kSymbols, text, parameters);
    CHECK(loaded.rows == "a\tb\nc\td\n");
    CHECK_THAT(loaded.messages, !ContainsSubstring("warning"));
  }
  CHECK(load("name: symbol", "a\rb\r").rows == "a\nb\n");
  CHECK(load("age: number, name: symbol", "1\ta\r2\tb\r").rows == "1\ta\n2\tb\n");
  CHECK(load(kMixed, "\"2\"\" nail\"\t\"4\"\n").rows == "2\" nail\t4\n");
  CHECK(load(kSymbols, "Zoë\t東京\n").messages.empty());
}

TEST_CASE("symbols that may be misread are kept, with a warning", "[facts]") {
  const std::vector<std::array<std::string, 5>> files{
      {kSymbols, "\"a\"\t\"b\"\n", "", ":1:", "rfc4180"},
      {kMixed, "a\t1\n\"b, c\"\t2\n", "", ":2:", "rfc4180"},
      {kSymbols, "a\tb\nc \td\n", "", ":2:", "spaces"},
      {kSymbols, "'a'\t'b'\n", "", ":1:", "single quotes"},
      {kSymbols, "a,\tb\n", "delimiter=\",\",", ":1:", "tabs"},
      {kSymbols, "a\tb\x1A", "", ":1:", "Ctrl-Z"},
      {"name: symbol", "a\n\x1A", "", ":2:", "Ctrl-Z"},
      {kSymbols, "from\tto\na\tb\nfrom\tto\nc\td\n", "headers=true,", ":3:", "joined"},
      {kSymbols, "x\ty\na\tb\nx\ty\nc\td\n", "headers=true,", ":3:", "joined"},
      {"name: symbol", "a\rb\n", "", ":1:", "carriage return"},
      {kSymbols, "a\tb\u00A0c\n", "", ":1:", "no-break"},
      {kSymbols, "a\tb\n\uFEFFc\td\n", "", ":2:", "byte-order mark"},
      {kSymbols, "a\te\u0301\n", "", ":1:", "NFC"},
      {kSymbols, "a\tcaf\xE9\n", "", ":1:", "UTF-8"},
      {"name: symbol", "a\n\n", "", ":2:", "empty line"},
      {"name: symbol", "# names\na\n", "", ":1:", "comment"},
      {kMixed, "a\t1\nTotal\t1\n", "", ":2:", "total"},
      {kSymbols, "Roads\t\na\tb\n", "", ":1:", "title"},
      {kSymbols, "Roads\t\nfrom\tto\na\tb\n", "", ":2:", "headers=true"},
      {kSymbols, "Roads\t2031\nfrom\tto\na\tb\n", "headers=true,", ":2:", "columns' names"},
      {kSymbols, "Roads\nsource\ttarget\na\tb\n", "headers=true,", ":1:", "title"},
      {kSymbols, "from\ttarget\na\tb\n", "", ":1:", "header"},
      {kSymbols, "to\tfrom\na\tb\n", "headers=true,", ":1:", "columns=\"1:0\""},
      {kNumbers, "to\tfrom\n1\t2\n", "", ":1:", "columns=\"1:0\""},
  };
  for (const auto& [columns, text, parameters, line, cause] : files) {
    CAPTURE(text, parameters);
    const Loaded warned = load(columns, text, parameters + "verbatim=false");
    CHECK_THAT(warned.messages, ContainsSubstring("edge.facts" + line + " warning") && ContainsSubstring(cause));
    const Loaded meant = load(columns, text, parameters + "verbatim=true");
    CHECK(meant.rows == warned.rows);
    CHECK_THAT(meant.messages, !ContainsSubstring("warning"));
  }
}

TEST_CASE("a header with enough fields hides no row", "[facts]") {
  for (const std::string header : {"# from\tto\n", "from\t\n"})
    CHECK(load("a: symbol, b: symbol", header + "a\tb\nb\tc\n", "headers=true").rows == "a\tb\nb\tc\n");
  CHECK(load("x: symbol", "#name\nx\ny\n", "headers=true").rows == "x\ny\n");
  CHECK(load(kSymbols, "# x\ty\nfrom\tto\n", "headers=true").rows == "from\tto\n");
}

TEST_CASE("a doubtful line is refused, not skipped", "[facts]") {
  const auto check_refused = [](const std::string& columns, const std::string& text, const std::string& place) {
    INFO(text);
    const Loaded loaded = load(columns, text);
    CHECK(loaded.rows == "refused");
    CHECK_THAT(loaded.messages, ContainsSubstring(place));
  };
  check_refused(kNumbers, "2.5\tx\n1\t2\n", "edge.facts:1:");
  check_refused(kNumbers, "1\t2\nfrom\tto\n", "edge.facts:2:");
  check_refused(kNumbers, "a\tb\nc\td\n", "edge.facts:1:");
  check_refused(kNumbers, "a\tb\nc\td\ne\tf\ng\th\ni\tj\n1\t2\n", "edge.facts:1:");
  check_refused(kNumbers, "1,5;2\n", "edge.facts:1:");
  check_refused(kMixed, "a\t1\n#b\t2.5\n", "edge.facts:2:");
  check_refused(kSymbols, "a\nb\tc\n", "edge.facts:1:");
  check_refused(kSymbols, "\"a\nb\"\tc\n", "rfc4180");
  check_refused(kSymbols, "New York Boston\nRome Oslo\n", "edge.facts:1:");
  check_refused(kSymbols, "Lee, Ann,Bo\na,b\n", "edge.facts:1:");
}

TEST_CASE("a file large enough to be read in pieces reads as one", "[facts]") {
  constexpr int kRows = 40'000;
  const std::string padding(60, 'x');
  std::string text;
  for (int row = 0; row < kRows; ++row)
    text += padding + std::to_string(100'000 + row / 2) + '\t' + std::to_string(row) + '\n';
  const bool is_unchanged = load(kMixed, text).rows == text;
  CHECK(is_unchanged);
  CHECK_THAT(load(kMixed, text + "a\tb\n").messages, ContainsSubstring("edge.facts:40001:"));
}

TEST_CASE("a missing file names a near match", "[facts]") {
  for (const std::string file : {"edge.csv", "Edge.facts", "edges.facts", "edge.facts.txt"})
    CHECK_THAT(load(kNumbers, "", "", file).messages, ContainsSubstring("did you mean '" + file));
  CHECK_THAT(load(kNumbers, "", "", "colours.facts").messages, !ContainsSubstring("did you mean"));
}

TEST_CASE("a large file is cut between rows, though quotes hold line ends", "[facts]") {
  std::string text;
  for (int row = 0; row < 100'000; ++row)
    text += "\"a\n\nb" + std::to_string(row % 2) + "\",\t" + std::to_string(row) + "\n";
  const ScratchDirectory directory;
  directory.write("edge.facts", text + "c,x\n");
  Database database(".decl edge(" + kMixed + ") .input edge(rfc4180=true) .printsize edge",
                    {.device = Device::Cpu, .threads = 3});
  CHECK_THROWS_WITH(database.load_inputs(directory.path()), ContainsSubstring("edge.facts:300001:"));

  // None of the refused file's rows stay.
  directory.write("edge.facts", text.substr(text.find("\t9\n") + 3));
  database.load_inputs(directory.path());
  REQUIRE(database.run().status == Status::Converged);
  std::ostringstream console;
  database.write_outputs(directory.path(), console);
  CHECK(console.str() == "edge\t99990\n");
}

}  // namespace
}  // namespace warplog::test
