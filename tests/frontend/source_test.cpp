// From files, macros, components and inline relations to plain rules.
#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <filesystem>
#include <fstream>
#include <future>
#include <string>
#include <vector>

#include "frontend/compile.hpp"

namespace warplog::frontend {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;
using Lines = std::vector<std::string>;
using Values = std::vector<Value>;

/// Each diagnostic of a severity as "FILE:LINE message".
Lines said(const Compilation& compilation, Severity severity = Severity::Error) {
  Lines lines;
  for (const Diagnostic& diagnostic : compilation.diagnostics) {
    if (diagnostic.severity != severity) continue;
    const Position& at = diagnostic.position;
    lines.push_back(fs::path(at.file).filename().string() + ':' + std::to_string(at.line) + ' ' + diagnostic.message);
  }
  return lines;
}

Program accepted(const Compilation& compilation) {
  REQUIRE(said(compilation) == Lines{});
  return compilation.program.value();
}

Compilation compile(const std::string& text, const CompileOptions& options = {}) {
  return compile_text(text, "p.dl", options);
}

void check_refusals(const std::vector<std::pair<std::string, std::string>>& cases, const std::string& suffix = "") {
  for (const auto& [source, error] : cases) {
    CAPTURE(source);
    const Lines errors = said(compile(source + suffix));
    REQUIRE(errors.size() == 1);
    CHECK_THAT(errors.front(), ContainsSubstring(error));
  }
}

class Folder {
 public:
  Folder() = default;
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { fs::remove_all(path_); }

  fs::path operator/(const std::string& name) const { return path_ / name; }

  void write(const std::string& name, const std::string& text) const {
    fs::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name) << text;
  }

 private:
  fs::path path_ = fs::canonical(fs::temp_directory_path()) / ("warplog-source-" + std::to_string(getpid()));
};

TEST_CASE("macros come from the text, the options and warplog") {
  const std::string declaration = ".decl n(x: number)\n";
  const auto facts = [&](const std::string& text) {
    return accepted(compile(declaration + text, {.macros = {"GIVEN=7"}})).relations.at(0).facts;
  };
  CHECK(facts("#define FACT(x) n(x).\n#if GIVEN > 5\nFACT(1)\n#else\nFACT(2)\n#endif\n") == Values{1});
  CHECK(facts("n(GIVEN).") == Values{7});
  CHECK(facts("n(RAM_DOMAIN_SIZE).") == Values{64});
  CHECK(facts("n(__LINE__).") == Values{2});
  CHECK(facts("n(1\\\n2).") == Values{12});
  CHECK(facts("#pragma unknown\nn(1). // \\\nn(2).") == Values{1});
}

TEST_CASE("the preprocessor keeps nothing from one program to the next, on any thread") {
  check_refusals({{"#define KEPT\n#if 1\n#error stop\n#endif\n", "p.dl:3 #error stop"},
                  {"\n#include \"absent.dl\"\n", "p.dl:2 can't open include file"}});
  std::vector<std::future<Compilation>> compilations;
  for (int i = 0; i < 8; ++i) {
    const std::string text = "#ifndef KEPT\n#define KEPT " + std::to_string(i) + "\n#endif\nn(KEPT).";
    compilations.push_back(std::async(std::launch::async, [text] { return compile(text); }));
  }
  for (Value i = 0; auto& compilation : compilations)
    CHECK(accepted(compilation.get()).relations.at(0).facts == Values{i++});
}

TEST_CASE("an error shows the line as it was written") {
  const Compilation compilation = compile("#define USE(x) nope(x)\n.decl n(x: number)\nn(x) :- /**/ USE(x),  m(x).\n");
  REQUIRE(compilation.diagnostics.size() == 2);
  CHECK_THAT(render(compilation.diagnostics[0]), ContainsSubstring("p.dl:3:14:") && ContainsSubstring("/**/ USE(x)") &&
                                                     ContainsSubstring("reads 'nope(x)"));
  CHECK(compilation.diagnostics[1].position.column == 23);
}

TEST_CASE("an error names the included file that holds it") {
  const Folder folder;
  folder.write("main.dl", "\xEF\xBB\xBF#include \"near/a.dl\"\n#include \"deep/c.dl\"\nn(x).\n");
  folder.write("near/a.dl", ".decl n(x: number)\n#include \"b.dl\"\n.include \"e.dl\"\n");
  folder.write("near/b.dl", "\nn(x).\n");
  folder.write("near/e.dl", "n(x).\n");
  folder.write("far/deep/c.dl", "#include \"d.dl\"\n");
  folder.write("far/deep/d.dl", "n(x).\n");
  std::vector<fs::path> files;
  for (const Diagnostic& error :
       compile_file(folder / "main.dl", {.include_directories = {folder / "far"}}).diagnostics) {
    files.emplace_back(error.position.file);
  }
  CHECK(files == std::vector{folder / "near/b.dl", folder / "far/deep/d.dl", folder / "main.dl", folder / "near/e.dl"});
}

TEST_CASE(".include works in components, and .once ends a second reading") {
  const Folder folder;
  folder.write("main.dl", ".once\n.include \"main.dl\"\n.comp C {\n  .include \"part.dl\"\n}\n.init c = C\n");
  folder.write("part.dl", ".decl at(file: symbol, from: symbol, line: number)\nat(__FILE__, __INCL__, __LINE__).\n");
  const Program program = accepted(compile_file(folder / "main.dl", {.preprocess = false}));
  CHECK(program.relations.at(0).name == "c.at");
  CHECK(program.relations.at(0).facts == Values{0, 1, 2});
  CHECK(program.symbols == Lines{folder / "part.dl", folder / "main.dl:4:3"});
}

TEST_CASE("a file that includes itself is refused") {
  const Folder folder;
  for (const std::string directive : {".include \"main.dl\"\n", "#include \"main.dl\"\n"}) {
    folder.write("main.dl", directive + directive);
    const Lines errors = said(compile_file(folder / "main.dl"));
    REQUIRE(errors.size() == 1);
    CHECK_THAT(errors.front(), ContainsSubstring("main.dl:1") && ContainsSubstring("256"));
  }
  check_refusals({{".include \"absent.dl\"", "cannot find the file 'absent.dl'"}});
}

TEST_CASE("the options' pragmas override the program's") {
  const Compilation compilation = compile(R"(.pragma "a" "1" .pragma "b" "2" .pragma "b")", {.pragmas = {{"a", "3"}}});
  CHECK(compilation.pragmas == std::multimap<std::string, std::string>{{"a", "3"}, {"b", "2"}, {"b", ""}});
}

TEST_CASE("a fact means the same after others of its relation") {
  const std::string declarations = ".decl f(n: number, x: float, s: symbol)\n";
  const std::string first = "f(0, 0, \"\").\n";
  for (const std::string fact : {R"(f(-9223372036854775808, -1.5, "a b").)", R"(f( 010 ,2,"\"" ) .)",
                                 R"(f(0x10, 1 /**/, "//").)", R"(f(255.255.255.255, - 1, "é").)"}) {
    CAPTURE(fact);
    const Program alone = accepted(compile(declarations + fact));
    const Program later = accepted(compile(declarations + first + fact));
    const Values& row = later.relations.at(0).facts;
    CHECK(alone.relations.at(0).facts == Values{row.at(3), row.at(4), 0});
    CHECK(alone.symbols.back() == later.symbols.back());
  }
  check_refusals({{declarations + first + first + "f(1.5, 0, \"\").", "p.dl:4 '1.5' is not of type number"},
                  {declarations + first + first + "f(1, 0, \"\")\n" + first, "p.dl:4 missing '.'"}});
}

TEST_CASE("components are checked") {
  check_refusals({
      {".comp Graph {} .init g = Grahp", "component 'Grahp' is not declared"},
      {".comp A<T> {} .comp B : A {}", "has 1 parameter, but is given 0"},
      {".comp A : A {}", "inherits from itself"},
      {".comp A<T> { .init x = T } .init a = A<number>", "'T' stands for 'number', which is not a component"},
      {".comp A { .init a = A } .init x = A", "nested more than 256 deep"},
      {".comp A<T> : T {} .init x = A<A>", "nested more than 256 deep"},
      {".comp A { .decl r() } .comp B : A { .override r }", "it is not declared 'overridable'"},
      {".comp A { .decl r() overridable .override r }", "it is not inherited"},
      {".comp A { .decl r() } .comp B : A { .decl r() } .init b = B", "'b.r' is declared twice"},
      {".decl a() .comp A {} .init a = A", "already the name of a relation"},
      {".override r", "only inside a component"},
      {".comp A { .functor f(): number }", "only outside a component"},
  });

  std::string doubling = ".comp C0 {}";
  for (int i = 1; i < 40; ++i) {
    const std::string half = "C" + std::to_string(i - 1);
    doubling += ".comp C" + std::to_string(i) + " : " + half + " { .init x = " + half + " }";
  }
  check_refusals({{doubling + ".init c = C39", "more than 100000 instances"}});
}

TEST_CASE("inline relations are checked") {
  std::string doubling = "i(x) :- x < 0; x > 9. o(x) :- n(x)";
  for (int i = 0; i < 40; ++i) doubling += ", i(x)";
  check_refusals(
      {
          {".output i", "cannot be inline, since a directive"},
          {"i(x) :- n(x), i(x).", "depends on itself"},
          {"o(c) :- c = count : i(_).", "cannot stand in an aggregate"},
          {"i(autoinc()) :- n(_).", "cannot hold 'autoinc'"},
          {"i(x) :- n(x), n(y), y < x. o(x) :- n(x), !i(x).", "the variable 'y' in the body alone"},
          {"o(1) :- !i(_).", "its negation cannot hold '_'"},
          {"i(x) :- x > 0. o(1) :- i(_).", "'x' is not bound"},
          {"i(x).", "a fact cannot hold the variable"},
          {"i(x) :- x = \"a\".", "p.dl:1"},
          {".pragma \"inline-exclude\" \"o, i\" i(x) :- x > 0.", "'x' is not bound"},
          {doubling + ".", "more than 100000 conditions"},
      },
      "\n.decl n, o(x: number) .decl i(x: number) inline .output o");
}

TEST_CASE("a plan that does not fit is an error, unless Soufflé would have dropped its rule") {
  const std::string declarations = "\n.decl e, o, none, some(x: number, y: number) .input e .output o";
  check_refusals(
      {
          {"o(x, y) :- e(y, x). .plan 0: (1)", "only a recursive rule"},
          {"o(x, z) :- o(x, y), e(y, z). .plan 1: (2, 1)", "no version 1"},
          {"o(x, z) :- o(x, y), e(y, z). .plan 0: (1)", "has 1 position, but the rule has 2"},
          {"o(x, z) :- o(x, y), e(y, z), !none(x, z). .plan 0: (2, 2)", "each of the positions 1 to 2 once"},
      },
      declarations);

  for (const std::string rules : {
           "o(x, z) :- o(x, y), none(y, z).",
           "some(x, y) :- none(y, x). o(x, z) :- o(x, y), some(y, z).",
           "o(x, z) :- o(x, y), e(y, z), false.",
           "o(x, z) :- o(x, y), e(y, z), 1 = 2.",
           "o(x, y) :- o(x, y), e(y, x).",
           "o(x, z) :- o(x, y), e(y, z), e(y, z).",
           "o(x, y) :- o(y, x), e(a, a).",
           "some(x, z) :- some(x, y), e(y, z).",
           "o(x, y) :- e(x, y), some(_, _). some(x, z) :- some(x, y), e(y, z).",
       }) {
    CAPTURE(rules);
    const Compilation compilation = compile(rules + " .plan 0: (1)" + declarations,
                                            {.silenced_warnings = {"no-rules-nor-facts", "unused-relation"}});
    CHECK(said(compilation) == Lines{});
    const Lines warnings = said(compilation, Severity::Warning);
    REQUIRE(warnings.size() == 1);
    CHECK_THAT(warnings.front(), ContainsSubstring("has 1 position") && ContainsSubstring("[stale-plan]"));
  }
}

TEST_CASE("a program with no declarations has them inferred") {
  const Program program = accepted(compile(R"(
    price("tea", 2). price("jam", 2.5). .input stock
    value(item, p * to_float(n), strlen(item), 1u, shop) :- price(item, p), stock(shop, item, n), n > 0.)"));
  std::vector<Kind> kinds;
  for (const Column& column : program.relations.at(2).columns) kinds.push_back(column.kind);
  CHECK(kinds == std::vector{Kind::Symbol, Kind::Float, Kind::Number, Kind::Unsigned, Kind::Symbol});

  check_refusals({{"p(tom).", "a fact cannot hold the variable 'tom'"},
                  {"edge(1). p(x) :- egde(x).", "'egde' is not declared"},
                  {"p(1).\np(\"a\").", "p.dl:2"},
                  {"p(1).\np(1, 2).", "p.dl:2 'p' has 1 column"}});
}

TEST_CASE("warnings point at likely slips") {
  const std::string text = R"(.decl a, b(x: number, y: number) .input a .output b
    b(x, y), b(y, x) :- a(x, _z), (a(y, once); a(y, y)).
    .decl empty()
    .decl unused() unused().)";
  const Lines all{"p.dl:2 variable 'once' occurs only once [var-appears-once]",
                  "p.dl:3 relation 'empty' has no facts, rules or '.input', so it is empty [no-rules-nor-facts]",
                  "p.dl:4 relation 'unused' is neither written out nor read by another's rules [unused-relation]"};
  CHECK(said(compile(text), Severity::Warning) == all);
  CHECK(said(compile(text + R"(.pragma "suppress-warnings" "empty,unused")"), Severity::Warning) == Lines{all[0]});
  CHECK(compile(text, {.silenced_warnings = {"all"}}).diagnostics.empty());
}

}  // namespace
}  // namespace warplog::frontend
