// JSON and SQLite, and what text files cannot hold.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/system/process.hpp"
#include "tests/system/support.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;

Finished run(const ScratchDirectory& directory, const std::string& program) {
  directory.write("p.dl", program);
  return run_warplog(directory.path(), {"--device", "cpu", "--wno", "unused-relation", "p.dl"});
}

/// Writes `r` in a format, reads it back, and compares the two as text.
void check_round_trip(const std::string& declarations, const std::string& facts, const std::string& parameters) {
  const ScratchDirectory directory;
  const std::string as_text = R"( .output r(rfc4180=true, filename="r.txt"))";
  // The second run replaces what the first wrote.
  for (int turn = 0; turn < 2; ++turn)
    REQUIRE(run(directory, declarations + facts + ".output r(" + parameters + ")" + as_text).exit_status == 0);
  const std::string written = read_file(directory.path() / "r.txt");
  const Finished reading = run(directory, declarations + ".input r(" + parameters + ")" + as_text);
  INFO(reading.err);
  REQUIRE(reading.exit_status == 0);
  CHECK_FALSE(written.empty());
  CHECK(read_file(directory.path() / "r.txt") == written);
}

TEST_CASE("numbers and symbols come back from every format as they went", "[formats]") {
  const std::string parameters = GENERATE("IO=jsonfile", "IO=jsonfile, format=object", "IO=sqlite",
                                          R"(IO=sqlite, dbname="a b.db", name="x\"; DROP TABLE y; --")");
  INFO(parameters);
  check_round_trip(".decl r(order: number, s: symbol, f: float, u: unsigned)",
                   R"(r(-9223372036854775807, "'); \"é\"\t\n", 0.1, 18446744073709551615). r(0, "", 2.0, 0).
                      r(1, "12", 1.0 / 0.0, 1). r(2, "12", 0.0 / 0.0, 1).)",
                   parameters);
}

TEST_CASE("records and branches come back from JSON", "[formats]") {
  check_round_trip(".type L = [h: symbol, t: L] .type T = Leaf {} | Node { l: T, list: L } .decl r(l: L, t: T)",
                   R"(r(nil, $Leaf()). r(["a, ]", ["b", nil]], $Node($Leaf(), ["c", nil])).)",
                   GENERATE("IO=jsonfile", "IO=jsonfile, format=object"));
}

TEST_CASE("JSON is written in Soufflé's layout", "[formats]") {
  const ScratchDirectory directory;
  const std::string program = R"(.type P = [h: symbol, t: P] .decl r(p: P, n: number) r(["a", nil], 1). r(nil, 2). )";
  CHECK(run(directory, program + ".output r(IO=json)").out == "[[null, 2],\n[[\"a\", null], 1]]\n");
  CHECK(run(directory, program + ".output r(IO=json, format=object)").out ==
        "[{\"p\": null, \"n\": 2},\n{\"p\": {\"h\": \"a\", \"t\": null}, \"n\": 1}]\n");
}

TEST_CASE("bad JSON and bad databases are refused with the cause", "[formats]") {
  const ScratchDirectory directory;
  const std::string declaration = ".decl r(a: number, b: symbol) .output r ";
  for (const auto& [text, cause] : std::map<std::string, std::string>{{R"([[1, "a"], [2.5, "b"]])", "row 2"},
                                                                      {R"([{"a": 1}])", "b is missing"},
                                                                      {"[[1]]", "2 values"},
                                                                      {"{}", "a list of rows"},
                                                                      {"[\n[1,", "line 2"}}) {
    directory.write("r.json", text);
    const Finished finished = run(directory, declaration + ".input r(IO=jsonfile)");
    CHECK(finished.exit_status == 1);
    CHECK_THAT(finished.err, ContainsSubstring("r.json") && ContainsSubstring(cause));
  }
  directory.write("r.sqlite", std::string(200, 'x'));
  CHECK_THAT(run(directory, declaration + ".input r(IO=sqlite)").err, ContainsSubstring("not a database"));
}

TEST_CASE("a failed run leaves a database as it was", "[formats]") {
  const ScratchDirectory directory;
  const std::string declaration = ".decl r(a: number) ";
  REQUIRE(run(directory, declaration + "r(1). .output r(IO=sqlite)").exit_status == 0);
  REQUIRE(run(directory, declaration + R"(r(2). .output r(IO=sqlite) .output r(filename="no/such"))").exit_status == 1);
  REQUIRE(run(directory, declaration + ".input r(IO=sqlite) .output r").exit_status == 0);
  CHECK(read_file(directory.path() / "r.csv") == "1\n");
}

TEST_CASE("a symbol that would not read back gets a warning", "[formats]") {
  const ScratchDirectory directory;
  const std::string program = R"(.decl r(a: symbol) r("a,b"). r("c,d"). )";
  CHECK(run(directory, program + ".output r").err.empty());
  CHECK(run(directory, program + ".output r(rfc4180=true)").err.empty());
  CHECK_THAT(run(directory, program + R"(.output r(delimiter=","))").err, ContainsSubstring("rfc4180"));
  CHECK_THAT(run(directory, program + R"(r("\n"). .output r)").err, ContainsSubstring("rfc4180"));
}

}  // namespace
}  // namespace warplog::test
