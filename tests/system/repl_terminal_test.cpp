// The REPL as a person uses it.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/system/process.hpp"
#include "tests/system/support.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;

/// It starts, and each entry ends, at a prompt.
class Sitting : public Terminal {
 public:
  explicit Sitting(const ScratchDirectory& directory)
      : Terminal(directory.path(), {"--device", "cpu"},
                 {"XDG_STATE_HOME=" + directory.path().string(), "EDITRC=/dev/null", "TERM=xterm", "NO_COLOR=1",
                  "LC_ALL=C"}) {
    wait_for("\n> ");
  }

  /// Returns what is shown after the line that was typed.
  std::string enter(const std::string& keys, const std::string& prompt = "> ") {
    type(keys + '\r');
    std::string shown = wait_for('\n' + prompt);
    std::erase(shown, '\r');
    return shown.substr(shown.find('\n') + 1, shown.size() - shown.find('\n') - 1 - prompt.size());
  }
};

TEST_CASE("a terminal gets aligned tables, and Ctrl-D leaves", "[terminal]") {
  const ScratchDirectory directory;
  Sitting sitting(directory);
  CHECK(sitting.enter("city(\"東京\", 14). city(\"Zürich\", 1).").empty());
  CHECK(sitting.enter("?- city(name,", "… ").empty());
  CHECK(sitting.enter("size).") ==
        "┌────────┬────────┐\n"
        "│ name   │   size │\n"
        "│ symbol │ number │\n"
        "├────────┼────────┤\n"
        "│ Zürich │      1 │\n"
        "│ 東京   │     14 │\n"
        "└────────┴────────┘\n"
        "2 rows\n");
  CHECK(sitting.enter("?- city(_, 2).") == "false\n");
  sitting.enter("big(x) :- city(x, 14).\r/* a comment", "… ");
  CHECK(sitting.enter("*/ ?- big(_).") == "true\n");
  CHECK_THAT(sitting.enter("oops(x)."), ContainsSubstring("error"));
  sitting.type("\004");
  CHECK(sitting.wait_for_exit() == 0);
}

TEST_CASE("a table is cut to the screen", "[terminal]") {
  const ScratchDirectory directory;
  Sitting sitting(directory);
  sitting.enter("n(x) :- x = range(0, 100000).");
  const std::string tall = sitting.enter("?- n(x).");
  CHECK(tall.ends_with("100,000 rows (15 shown)\n"));
  CHECK(std::ranges::count(tall, '\n') <= 22);
  sitting.enter("s(\"" + std::string(50, 'w') + "\").");
  CHECK_THAT(sitting.enter("?- s(x), y = cat(x, x)."),
             ContainsSubstring("│ " + std::string(36, 'w') + "… │ " + std::string(35, 'w') + "… │\n"));
  CHECK(
      sitting.enter("?- a=1, b=1, c=1, d=1, e=1, f=1, g=1, h=1, i=1, j=1.").ends_with("1 row, 10 columns (8 shown)\n"));
}

TEST_CASE("lines are edited, completed, and recalled in the next sitting", "[terminal]") {
  const ScratchDirectory directory;
  {
    Sitting sitting(directory);
    sitting.enter("arent(1, 3\1772).\001p");
    sitting.enter("partner(1, 1).");
    CHECK(sitting.enter("?- pare\t(1, ).\033[D\033[D2") == "true\n");
    CHECK_THAT(sitting.enter(".rel\t"), ContainsSubstring("│ partner "));
    sitting.type("?- par\t");
    CHECK_THAT(sitting.wait_for("partner"), ContainsSubstring("parent"));
    sitting.wait_for("> ?- par");
    sitting.enter("\025?- 1 <", "… ");
    CHECK(sitting.enter("\t2.") == "true\n");
    sitting.type("\004");
    REQUIRE(sitting.wait_for_exit() == 0);
  }
  CHECK(std::filesystem::exists(directory.path() / "warplog/history"));
  CHECK(Sitting(directory).enter("\033[A") == "true\n");
  CHECK_THAT(Sitting(directory).enter("\022partner(1\005 ?- partner(1, 1)."), ContainsSubstring("true\n"));
}

TEST_CASE("Ctrl-C drops an entry or stops its run, and keeps the database", "[terminal]") {
  const ScratchDirectory directory;
  Sitting sitting(directory);
  sitting.enter("n(0).");
  sitting.enter("n(1). n(", "… ");
  sitting.type("2).\003");
  sitting.wait_for("^C\r\n> ");
  sitting.type("n(x + 1) :- n(x).\r");
  sitting.wait_for("rows/s");
  sitting.type("\003");
  CHECK_THAT(sitting.wait_for("\n> "), ContainsSubstring("has changed nothing"));
  CHECK(sitting.enter(".printsize n") == "n\t1\n");
  CHECK(sitting.enter(".rules").empty());
}

TEST_CASE("a symbol's control characters never reach the terminal", "[terminal]") {
  const ScratchDirectory directory;
  directory.write("s.facts", "a\033[2J\a\xC2\x9B\xFF\n");
  Sitting sitting(directory);
  sitting.enter(".decl s, t(x: symbol) .input s");
  sitting.enter(".watch t");
  for (const char* const entry : {"t(x) :- s(x).", "?- s(x).", ".output s(IO=stdout)"})
    CHECK_THAT(sitting.enter(entry), ContainsSubstring(R"(a\x1b[2J\x07\u009b\xff)"));
  sitting.enter("some(1) :- s(_).");
  sitting.enter(".decl n(x: number)");
  for (const char* const entry : {".why some(1)", ".import n s.facts"})
    CHECK_THAT(sitting.enter(entry),
               ContainsSubstring("[2J") && !ContainsSubstring("\033") && !ContainsSubstring("\a"));
}

TEST_CASE("a watch counts what came and went, and shows no table twice", "[terminal]") {
  const ScratchDirectory directory;
  Sitting sitting(directory);
  sitting.enter("a(1). b(x + 700) :- a(x).");
  sitting.enter(".watch b");
  CHECK_THAT(sitting.enter("a(2)."), ContainsSubstring("702") && Catch::Matchers::EndsWith("b: 1 row added\n"));
  const std::string shown = sitting.enter(".retract a(1).");
  CHECK_THAT(shown.substr(shown.find("b: 1 row removed\n")), ContainsSubstring("701") && !ContainsSubstring("702"));
  CHECK_THAT(shown, !ContainsSubstring("added"));
}

TEST_CASE("colour yields to NO_COLOR and to a dumb terminal", "[terminal]") {
  const ScratchDirectory directory;
  const auto has_colour = [&](const std::string& kind, const std::string& no_colour) {
    Terminal terminal(directory.path(), {"--device", "cpu"},
                      {"XDG_STATE_HOME=" + directory.path().string(), "TERM=" + kind, "NO_COLOR=" + no_colour});
    terminal.type("?- oops(x). ?- x = 1.\r");
    return terminal.wait_for("1 row").find("\033[0m") != std::string::npos;
  };
  CHECK(has_colour("xterm", ""));
  CHECK_FALSE(has_colour("xterm", "1"));
  CHECK_FALSE(has_colour("dumb", ""));
}

}  // namespace
}  // namespace warplog::test
