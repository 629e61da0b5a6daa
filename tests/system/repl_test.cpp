// The REPL as a script drives it, and the flags that prove facts.
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/system/process.hpp"
#include "tests/system/support.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;

const std::string kPaths =
    "edge(1, 2). edge(2, 3).\npath(x, y) :- edge(x, y).\npath(x, z) :- path(x, y), edge(y, z).\n";

class Scripted : public ScratchDirectory {
 public:
  [[nodiscard]] Finished play(const std::string& entries, const std::string& flags = "") const {
    write("entries", entries);
    return run_script(path(), "warplog < <(cat entries) --device cpu " + flags);
  }

  /// Of entries that must all be accepted, without a word on standard error.
  [[nodiscard]] std::string answers(const std::string& entries, const std::string& flags = "") const {
    const Finished finished = play(entries, flags);
    CHECK(finished.err == "");
    CHECK(finished.exit_status == 0);
    return finished.out;
  }
};

TEST_CASE_METHOD(Scripted, "a pipe gets the answers and nothing else", "[repl]") {
  CHECK(answers("").empty());
  CHECK(answers(kPaths + "?- path(x, y).\n") == "1\t2\n1\t3\n2\t3\n");
  CHECK(answers(kPaths + "?- path(1, 3). ?- path(3, 1). edge(3, 1). ?- path(3, 3).") == "()\n()\n");
  CHECK(answers(kPaths + ".retract edge(2, 3).\n?- path(1, x).\n") == "2\n");
  CHECK(answers(kPaths + ".retract path(a, c) :-\n path(a, b), edge(b, c). ?- path(1, x).\n") == "2\n");
  CHECK(answers("a(1).\n.quit\n?- a(x).\n").empty());
  CHECK(answers("\xEF\xBB\xBF"
                "a(1).\r\nb(x) :-\r\n a(x).\r\n?- b(x).\r\n.rules\r\n") == "1\n1\tb(x) :- a(x).\t<stdin>:2\n");
}

TEST_CASE_METHOD(Scripted, "answers are written as output files write them", "[repl]") {
  const std::string out = answers(R"(
.type List = [head: symbol, tail: List]
.type Shape = Dot {} | Ring { r: float, name: symbol }
.decl r(f: float, u: unsigned, l: List, s: Shape)
r(0.1, 18446744073709551615, ["a b", nil], $Dot()). r(2.0, 0, nil, $Ring(100000000000000000000.0, "x")).
?- r(f, u, l, s).
.output r
)");
  CHECK_THAT(out, StartsWith("0.1"));
  CHECK(out == read_file(path() / "r.csv"));
}

TEST_CASE_METHOD(Scripted, "an entry ends where the language says", "[repl]") {
  CHECK(answers("s(\"a. b\", 1.5). // c(1).\n/* .quit\n?- no. */ t(x) :- // more.\n s(x, _). ?- t(\nx).\n") ==
        "a. b\n");
  CHECK(answers(".comp C {\n.decl r(x: number)\nr(1).\nr(2).\n}\n.init c\n= C\n?- c.r(x).\n") == "1\n2\n");
  CHECK(answers(".decl e(x: number,\n y: number)\n eqrel\ne(1, 2).\n?- e(2, y).\n") == "1\n2\n");
  CHECK(answers(".type T = A {}\n// or\n | B {}\n.decl t(x: T) t($B()).\n?- t(x).\n") == "$B\n");
  CHECK(answers("a(7).\n.output a\n(IO=stdout)\n.printsize a\n").ends_with("7\n===============\na\t1\n"));
  CHECK(answers("f(25e-2). g(x) :- f(x), x < 1.5E+3.\n?- g(x), x > 1e-6.\n") == "0.25\n");
  CHECK(answers("a(1). .iterate a\n.comp C { .decl iterate(x: number) iterate(2). } .init c = C\n"
                ".printsize c.iterate\n") == "c.iterate\t1\n");
  CHECK(answers("a(1). a(2).\nn(c) :- c = count : {\n a(_) }.\n?- n(c), c = 2.?- a(1).\n") == "2\n()\n");
}

TEST_CASE_METHOD(Scripted, "macros last from entry to entry", "[repl]") {
  write("include/limits.dl", "#ifndef LIMIT\n#define LIMIT 5\nseen(x + 1) :- n(x).\n#endif\n");
  CHECK(answers("#define TWICE(x) \\\n (2 * (x))\nn(TWICE(2)).\n#include \"limits.dl\"\nn(LIMIT + M).\n"
                "#ifdef LIMIT\nn(1).\n#else\nn(2).\n#endif\n?- n(x), x != TWICE(3).\n.rules\n",
                "-I include -M M=1")
            .starts_with("1\n4\n1\t"));
  CHECK_THAT(play("#define ONE 1\n\nn(ONE) :- nope(ONE).\n").err, StartsWith("<stdin>:3:"));
  CHECK_THAT(play("#define ONE 1\n\n\n#include \"nope.dl\"\n").err, StartsWith("<stdin>:4:"));
  CHECK(answers("#define N 1\n#undef N\nn(3).\n?- n(N).\n") == "3\n");
}

TEST_CASE_METHOD(Scripted, "a rejected entry changes nothing, and the script goes on", "[repl]") {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"edge(3, 4). edge(\"a\", 5).", "<stdin>:4:18: error"},
      {"edge(3, 4). oops(x / 0) :- edge(x, _).", "zero"},
      {"path(x, y + 1) :- path(x, y).", "changed nothing"},
      {"edge(3, 4). .input edge", "edge.facts"},
      {"edge(3, 4). .input edge(IO=stdin)", "standard input"},
      {"edge(3, 4)", "<stdin>:4:"},
      {"edge(\"3, 4).", "<stdin>:4:"},
      {"oops(x) :- edge(x, _), \"a.\nedge(1, 2).\n.relations x", "<stdin>:6: error: .relations takes no"},
      {".import fresh missing.tsv", "missing.tsv"},
      {"?- path(1, x)", "<stdin>:4: error: this query is unfinished"},
      {"  ?- pth(1, x).", "<stdin>:4:6: error"},
      {".retract edge(1, 2). edge(9, 9).", "not among the given facts: edge(9, 9)"},
      {".retract path(1, 3).", "not among the given facts"},
      {".retract path(x, y) :- edge(y, x).", "no such rule"},
      {".why path(3, 1)", ".whynot"},
      {".why path(x, 1)", "<stdin>:4: error: expected one fact"},
      {".relatoins", "did you mean '.relations'?"},
      {".import edge", ".import takes RELATION FILE"},
      {".load \"no such.dl\"", "cannot read no such.dl"},
      {".watch pth", "did you mean 'path'?"},
      {".plan 3", "no rule 3"},
  };
  for (const auto& [entry, message] : mistakes) {
    CAPTURE(entry);
    const Finished finished = play(kPaths + entry + "\n?- path(1, x).\n", "--max-iterations 50");
    CHECK_THAT(finished.err, ContainsSubstring(message));
    CHECK(finished.out == "2\n3\n");
    CHECK(finished.exit_status == 1);
  }
  for (const char* const unfinished : {"a(1)", "a(x) :-\n", "/* a(1).\n", ".comp C {\n", "?- 1 < 2"}) {
    CAPTURE(unfinished);
    CHECK(play(unfinished).exit_status == 1);
  }
}

TEST_CASE_METHOD(Scripted, "a retraction that the run fails on is undone", "[repl]") {
  const Finished finished = play(
      "n(0). off(0). skip(0).\nskip(x) :- off(x).\nq(1 / x) :- n(x), !skip(x).\n.retract skip(0).\n"
      ".retract off(0).\n.retract skip(x) :- off(x).\n?- skip(x).\n.why skip(0)\n");
  CHECK_THAT(finished.err,
             ContainsSubstring("line 5 has changed nothing") && ContainsSubstring("line 6 has changed nothing"));
  CHECK_THAT(finished.out, StartsWith("0\nskip(0)  (<stdin>:2: "));
}

TEST_CASE_METHOD(Scripted, "among many facts only the bad ones are rejected", "[repl]") {
  std::string entries = "n(1).\ninverse(1000000 / x) :- n(x).\n";
  for (int line = 3; line <= 100'000; ++line)
    entries += "n(" + (line == 500 ? "0" : line == 70'000 ? "\"a\"" : std::to_string(line)) + ").\n";
  const Finished finished = play(entries + ".printsize n\n");
  CHECK(finished.out == "n\t99997\n");
  CHECK_THAT(finished.err,
             ContainsSubstring("line 500 has changed nothing") && ContainsSubstring("<stdin>:70000:3: error"));
}

TEST_CASE_METHOD(Scripted, "a program that writes entries gets each answer before its next", "[repl]") {
  const Finished finished = run_script(path(), R"(coproc warplog --device cpu 2>&1
    ask() { echo "$1" >&"${COPROC[1]}"; read -rt 30 answer <&"${COPROC[0]}"; echo "${answer:0:9}"; }
    ask 'a(1). ?- a(x).'; ask '.printsize a'; ask 'a("b").')");
  CHECK(finished.out == "1\na\t1\n<stdin>:3\n");
}

TEST_CASE_METHOD(Scripted, "a closed pipe ends the REPL quietly", "[repl]") {
  write("entries", "n(x) :- x = range(0, 300000).\n?- n(x).\n?- oops(x).\n");
  const Finished finished = run_script(path(), "warplog --device cpu <entries | head -1");
  CHECK(finished.out == "0\n");
  CHECK(finished.err.empty());
  CHECK(finished.exit_status == 141);
}

TEST_CASE_METHOD(Scripted, ".plan is a command and a directive", "[repl]") {
  const std::string rule = "path(x, z) :- edge(x, y), path(y, z).";
  CHECK(answers(kPaths + rule + " .plan 0:(2, 1)\n" + rule + "\n.plan 0:(2, 1)\n?- path(1, 3).\n") == "()\n");
  CHECK(play(kPaths + rule + "\n.plan 0:(1 1)\n").exit_status == 1);
  const std::string second = answers(kPaths + ".plan 2\n");
  CHECK_THAT(second, StartsWith("path(x, z) :- ") &&
                         ContainsSubstring(answers(kPaths + ".plan path(a, c) :- path(a, b), edge(b, c).\n")));
  CHECK(answers(kPaths + ".plan path\n") == answers(kPaths + ".plan 1\n") + second);
}

TEST_CASE_METHOD(Scripted, "commands tell of the database", "[repl]") {
  CHECK(answers(kPaths + ".relations\n") == "edge\tx1: number, x2: number\t2\npath\tx: number, y: number\t3\n");
  CHECK_THAT(answers(kPaths + "edge(3, 4).\n.receipt\n"),
             StartsWith("status\tconverged\ndevice\tcpu\n") && ContainsSubstring("stratum\tpath: "));
  CHECK_THAT(answers(kPaths + ".profile\n"), ContainsSubstring("path(x, z) :- path(x, y), edge(y, z)."));
  CHECK_THAT(answers(".help\n"), ContainsSubstring(".whynot FACT"));
  CHECK_THAT(play(".timer on\na(1).\n").err, StartsWith("time: "));
  CHECK(answers(kPaths + ".reset\nedge(\"a\").\n.relations\n.rules\n") == "edge\tx1: symbol\t1\n");
  CHECK(
      answers(kPaths + ".watch path\nedge(0, 1).\n?- edge(0, _).\n.unwatch\nedge(3, 4).\n").ends_with("\t0\t3\n()\n"));
}

TEST_CASE_METHOD(Scripted, "a watch shows the net difference after the rounds", "[repl]") {
  CHECK(answers(kPaths + ".watch path\nedge(0, 1).\n")
            .ends_with("\t0\t3\npath\t+\t0\t1\npath\t+\t0\t2\npath\t+\t0\t3\n"));
  const std::string out = answers(kPaths + "edge(1, 3).\n.watch path\n.watch edge\n.retract edge(2, 3).\n");
  CHECK_THAT(out, Catch::Matchers::EndsWith("edge\t-\t2\t3\npath\t-\t2\t3\n") && !ContainsSubstring("+"));
  CHECK(answers(kPaths + ".demand path\n.watch path\nedge(3, 4).\n?- edge(3, x).\n") == "4\n");
}

TEST_CASE_METHOD(Scripted, "entries are committed or rolled back together", "[repl]") {
  const std::string changes = ".begin\n.retract edge(1, 2).\n#define x y\nedge(1, 7).\nfar(x) :- path(1, x).\n";
  CHECK(answers(kPaths + changes + ".commit\n?- far(z).\n") == "7\n");
  CHECK(answers(kPaths + changes + "?- far(z).\n.watch far\n.rollback\n?- path(x, y).\nfar(\"new\").\n.watch\n") ==
        "7\n1\t2\n1\t3\n2\t3\n");

  const std::string rejected = "edge(3, 4). path(a, b + 1) :- path(a, b).\n";
  for (const auto& [ending, rows] : {std::pair{".commit", "7\n"}, {".rollback", "2\n3\n"}}) {
    const Finished finished = play(kPaths + changes + rejected + ending + "\n?- path(1, z).\n", "--max-iterations 50");
    CHECK_THAT(finished.err, ContainsSubstring("the entry on line 9 has changed nothing"));
    CHECK(finished.out == rows);
  }
  for (const char* const entry : {".commit", ".rollback"})
    CHECK_THAT(play(entry).err, ContainsSubstring("no transaction"));
  for (const std::string entry : {".begin", ".reset", ".open x"})
    CHECK_THAT(play(".begin\n" + entry + "\n.commit\n").err, StartsWith("<stdin>:2: error: a transaction is open"));

  const Finished unfinished = play(kPaths + ".output edge\n.begin\nedge(5, 6).\n");
  CHECK_THAT(unfinished.err, ContainsSubstring("not committed"));
  CHECK(unfinished.exit_status == 1);
  CHECK(read_file(path() / "edge.csv") == "1\t2\n2\t3\n");
}

TEST_CASE_METHOD(Scripted, "a checkpoint or a saved folder is opened in place of the database", "[repl]") {
  CHECK(answers(kPaths + ".checkpoint 'my paths'\n.save saved\n").empty());
  for (const std::string store : {"'my paths'", "saved"})
    CHECK(answers("other(1).\n.open " + store + "\n?- path(1, x).\nedge(3, 4).\nother(\"a\").\n?- path(x, 4).\n") ==
          "2\n3\n1\n2\n3\n");
  write("damaged", read_file(path() / "my paths").substr(0, 200));
  const Finished finished = play("other(1).\n.open damaged\n?- other(x).\n");
  CHECK_THAT(finished.err, ContainsSubstring("damaged"));
  CHECK(finished.out == "1\n");
}

TEST_CASE_METHOD(Scripted, "files are loaded, imported and exported", "[repl]") {
  write("my rules/main.dl", "#include \"edges.dl\"\nfar(x) :- edge(x, FAR).\n");
  write("my rules/edges.dl", "#define FAR 9\n.decl edge(x: number, y: number)\n.input edge\n");
  write("facts/edge.facts", "1\t9\n");
  write("more edges", "2\t9\n");
  CHECK(
      answers(".load 'my rules/main.dl'\n.import edge \"more edges\"\n?- edge(x, FAR).\n.export far far.txt\n.rules\n",
              "-F facts") == "1\n2\n1\tfar(x) :- edge(x, 9).\tmy rules/main.dl:2\n");
  CHECK(read_file(path() / "far.txt") == "1\n2\n");
  write("bad.dl", "a(1).\nb(x) :- c(x).\n");
  CHECK_THAT(play(".load bad.dl\n").err, StartsWith("bad.dl:2:9: error"));
}

TEST_CASE_METHOD(Scripted, "the command runs what .save wrote to the same result", "[repl]") {
  const std::string out =
      answers(kPaths + "edge(3, 4). edge(4, 5).\n.retract edge(1, 2).\n.save kept\n?- path(x, y).\n");
  REQUIRE(run_script(path(), "warplog --device cpu -F kept kept/program.dl").exit_status == 0);
  CHECK_THAT(out, StartsWith("2\t3\n2\t4\n"));
  CHECK(read_file(path() / "path.csv") == out);
}

TEST_CASE_METHOD(Scripted, "a saved database loads with its own facts", "[repl]") {
  write("edge.facts", "7\t8\n");
  CHECK(answers(kPaths + ".save kept\n.reset\n.load kept/program.dl\n?- path(x, 3).\n") == "1\n2\n");
  CHECK_FALSE(std::filesystem::exists(path() / "path.csv"));
}

TEST_CASE_METHOD(Scripted, "what depends on the order of symbols is saved with it", "[repl]") {
  for (const char* const rule : {".decl k(a: number, x: symbol) choice-domain a\nk(1, x) :- s(x).",
                                 "k(ord(x), x) :- s(x).", "k(autoinc(), x) :- s(x)."}) {
    CAPTURE(rule);
    const std::string out = answers(std::string("s(\"b\"). s(\"a\").\n") + rule + "\n?- k(a, x).\n.save kept\n");
    CHECK(answers(".load kept/program.dl\n.save again\n?- k(a, x).\n") == out);
    for (const std::string folder : {"kept", "again"}) {
      CHECK(run_script(path(), "warplog --device cpu -F " + folder + " " + folder + "/program.dl").err == "");
      CHECK(read_file(path() / "k.csv") == out);
    }
  }
}

TEST_CASE_METHOD(Scripted, "a file gives an undeclared relation its columns", "[repl]") {
  const std::vector<std::array<std::string, 3>> files{
      {"1\t-2\n3\t4\n", "x1: number, x2: number", "1\t-2\n3\t4\n"},
      {"\xEF\xBB\xBFname,size\r\n\"a, b\",1.5\r\n\r\nc,2\r\n", "x1: symbol, x2: float", "a, b\t1.5\nc\t2\n"},
      {"1\ta\nb\t2\n", "x1: symbol, x2: symbol", "1\ta\nb\t2\n"},
      {"a\t1\rb\t2\r", "x1: symbol, x2: number", "a\t1\nb\t2\n"},
      {"Sizes,\nname,size\na,1\nb,2\n", "x1: symbol, x2: number", "a\t1\nb\t2\n"},
      {"# a note\n1; 2\n3; 4", "x1: number, x2: number", "1\t2\n3\t4\n"},
  };
  for (const auto& [text, columns, rows] : files) {
    CAPTURE(text);
    write("data", text);
    const Finished finished = play(".import r data\n.relations\n?- r(x, y).\n");
    CHECK(finished.out == "r\t" + columns + "\t2\n" + rows);
    CHECK(finished.exit_status == 0);
  }
}

TEST_CASE_METHOD(Scripted, ".import skips a header that names the columns, and else raises the doubt", "[repl]") {
  write("p.csv", "First Name,City\nann,bern\n");
  const std::string entries = ".import p p.csv\n?- p(x, y).\n";
  CHECK(play(".decl p(first_name: symbol, city: symbol)\n" + entries).out == "ann\tbern\n");
  for (const std::string declaration : {"", ".decl p(who: symbol, where: symbol)\n"}) {
    const Finished finished = play(declaration + entries);
    CHECK(finished.out == "First Name\tCity\nann\tbern\n");
    CHECK_THAT(finished.err, ContainsSubstring("p.csv:1: warning") && ContainsSubstring("header"));
  }
  write("p.csv", "a\tb\n");
  CHECK(play(".decl p(a: symbol, b: symbol)\n" + entries).out == "a\tb\n");
}

TEST_CASE_METHOD(Scripted, "saved symbols load without warnings", "[repl]") {
  CHECK(answers(R"(.decl p(name: symbol) p("name"). p("z "). p("zz\"").)"
                "\n.save kept\n")
            .empty());
  CHECK(answers(".load kept/program.dl\n?- p(x).\n") == "name\nz \nzz\"\n");
}

TEST_CASE_METHOD(Scripted, "a file's name tells its format, or is refused", "[repl]") {
  const std::string declaration = ".decl e(x: number)\n";
  for (const std::string file : {"e.orc", "e.XLSX", "e.csv.zst", "e.jsonl.gz", "e.db.gz"}) {
    CHECK_THAT(play("e(1).\n.export e " + file + "\n").err, ContainsSubstring("not supported"));
    CHECK_FALSE(std::filesystem::exists(path() / file));
  }
  for (const std::string file : {"e.JSON", "e.json.gz", "e.sqlite3"}) {
    CHECK(answers("e(1).\n.export e " + file + "\n").empty());
    CHECK(run_script(path(), "gzip -cdf " + file).out.starts_with(file == "e.sqlite3" ? "SQLite" : "[[1]]"));
    CHECK(answers(declaration + ".import e " + file + "\n?- e(x).\n") == "1\n");
  }
  write("real.parquet", std::string_view("PAR1\0", 5));
  CHECK_THAT(play(".import e real.parquet\n").err, ContainsSubstring("cut short"));
  write("text.parquet", "1\n");
  CHECK(answers(".import e text.parquet\n?- e(x).\n") == "1\n");
  CHECK_THAT(play("e(1).\n.output e(filename=\"o.parquet\")\n").err, ContainsSubstring("gets delimited text"));
}

TEST_CASE_METHOD(Scripted, "a piped program leaves the files that its run would", "[repl]") {
  write("p.dl", "first(1).\n.output first\n");
  CHECK(answers(".decl e(x: number)\n.output e\ne(1).\nfirst(2).\n.quit.\n", "-i p.dl").empty());
  CHECK(read_file(path() / "e.csv") == "1\n");
  CHECK(read_file(path() / "first.csv") == "1\n");
}

TEST_CASE_METHOD(Scripted, "the recursive rule may come first", "[repl]") {
  CHECK(answers("e(1, 2). e(2, 3).\np(x, z) :- p(x, y), e(y, z).\np(x, y) :- e(x, y).\n?- p(1, x).\n") == "2\n3\n");
}

TEST_CASE_METHOD(Scripted, "--timeout stops a query", "[repl]") {
  const Finished finished = play("?- x = range(0, 1000000000000000), x < 0.\n", "--timeout 0.1");
  CHECK_THAT(finished.err, ContainsSubstring("<stdin>:1: error: out of time"));
  CHECK(finished.exit_status == 1);
}

TEST_CASE_METHOD(Scripted, "--timeout stops a proof, and a query may have a timeout of its own", "[repl]") {
  const std::string endless = "x = range(n, 1000000000000000), (x bxor n) * 2 = -1";
  const Finished finished = play(".decl a, b(n: number)\nb(n) :- a(n), " + endless + ".\n?- n = 0, " + endless +
                                 " timeout 0.05.\n?- x = 1 timeout 60.\n");
  CHECK(finished.err == "<stdin>:3: error: out of time\n");
  CHECK(finished.out == "1\n");
  write("p.dl", ".decl a(n: number) .demand a\na(n) :- n = range(0, 3), " + endless + ".\n");
  CHECK(play(".why a(1)\n.whynot a(1)\n", "-i p.dl --timeout 0.3").err ==
        "<stdin>:1: error: out of time\n<stdin>:2: error: out of time\n");
}

TEST_CASE_METHOD(Scripted, "a query may end with an order and a limit", "[repl]") {
  CHECK(answers(kPaths + "?- path(x, y) order by -y.\n") == "1\t3\n2\t3\n1\t2\n");
  CHECK(answers(kPaths + "?- path(x, y)\n order by -y, -x // why\n limit 2.\n") == "2\t3\n1\t3\n");
  CHECK(answers(kPaths + "?- path(x, y), y > 2 limit 1. ?- path(1, y) limit 1 order by -y.") == "1\t3\n3\n");
  CHECK(answers("order(1, 5). order(2, 4). limit(5). by(timeout) :- limit(timeout).\n"
                "?- order(by, limit), limit(limit).\n?- by(order), 1 < order.\n"
                "?- order(order, limit) order by limit, order limit 1.\n") == "1\t5\n5\n2\t4\n");
  for (const auto& [clauses, message] : {std::pair{"order by z", "no column 'z' to order by; the query has x, y"},
                                         {"order by", "expected a variable to order by, found '.'"},
                                         {"order by y desc", "write -y"},
                                         {"limit 1.5", "expected a number of rows, found '1.5'"},
                                         {"limit 1 limit 2", "a second limit"},
                                         {"limit 1, x < 2", "or a full stop, found ','"}})
    CHECK_THAT(play(kPaths + "?- path(x, y) " + clauses + ".\n").err, ContainsSubstring(message));
}

TEST_CASE_METHOD(Scripted, "a bad input is an error where its relation can be read", "[repl]") {
  write("p.dl", ".decl a, unneeded(x: number) a(1). .printsize a .input unneeded");
  CHECK(play("", "-i p.dl").exit_status == 0);
  write("unneeded.facts", "1\nx\n");
  CHECK(play("", "p.dl").exit_status == 0);
  CHECK(play("", "-i p.dl").exit_status == 1);
}

TEST_CASE_METHOD(Scripted, "a symbol that ends its record early is not exported without a warning", "[repl]") {
  CHECK_THAT(play(".type T = S {s: symbol} .decl t(x: T) t($S(\"a, b\")).\n.export t t.tsv\n").err,
             ContainsSubstring("rfc4180"));
}

TEST_CASE_METHOD(Scripted, "-i, -t and the pragma run the program and open the REPL", "[repl]") {
  write("p.dl", kPaths + ".printsize path\n");
  write("pragma.dl", kPaths + ".printsize path\n.pragma \"provenance\" \"explain\"\n");
  for (const char* const flags : {"-i p.dl", "-t explain p.dl", "-t explore p.dl", "pragma.dl"})
    CHECK(answers("edge(3, 4).\n?- path(x, 4).\n", flags) == "path\t3\n1\n2\n3\n");
  CHECK(answers("?- path(x, 3).\n", "-t none pragma.dl") == "path\t3\n");
  CHECK(answers("setdepth 1\nexplain path(1, 3)\nexplainnegation path(3, 1)\nexit\n?- path(1, 2).\n",
                "-t explain p.dl") == answers(".why path(1, 3) 1\n.whynot path(3, 1).\n", "-i p.dl"));
  CHECK_THAT(answers(".profile\n", "-i p.dl"), ContainsSubstring("path(x, y) :- edge(x, y)."));
  CHECK(play("?- 1 < 2.\n", "-i missing.dl").exit_status == 1);
}

TEST_CASE_METHOD(Scripted, "--why proves facts after the outputs", "[repl]") {
  write("p.dl", kPaths + ".printsize path\n");
  CHECK(answers("", "--why 'path(1, 2)' --why 'edge(2, 3)' p.dl") ==
        "path\t3\npath(1, 2)  (p.dl:2: path(x, y) :- edge(x, y).)\n└─ edge(1, 2)  (given)\nedge(2, 3)  (given)\n");
  CHECK(
      answers("", "--why 'path(1, 3)' --why-depth 1 p.dl").ends_with("cut at depth 1; for more, use --why-depth 2\n"));
  const Finished absent = play("", "--why 'path(3, 1)' p.dl");
  CHECK_THAT(absent.err, ContainsSubstring("path(3, 1) does not hold") && ContainsSubstring(".whynot"));
  CHECK(absent.exit_status == 1);
}

}  // namespace
}  // namespace warplog::test
