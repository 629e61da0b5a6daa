// Programs at and past the limits, and others that are large in one direction.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <csignal>
#include <string>
#include <string_view>

#include "frontend/compile.hpp"

namespace warplog::frontend {
namespace {

using Catch::Matchers::ContainsSubstring;

/// The messages of the errors, each ending its line.
std::string errors(const std::string& text) {
  std::string all;
  for (const Diagnostic& diagnostic : compile_text(".decl n, o(x: number) .output o\n" + text, "p.dl").diagnostics) {
    if (diagnostic.severity == Severity::Error) all += diagnostic.message + '\n';
  }
  return all;
}

/// In each copy, `@` becomes its number from 0, and `~` the next number.
std::string repeat(std::string_view text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) {
    for (const char byte : text) {
      all += byte == '@' || byte == '~' ? std::to_string(byte == '@' ? i : i + 1) : std::string(1, byte);
    }
  }
  return all;
}

TEST_CASE("a rule has at most 1000 conditions") {
  const std::string refusal = "this rule has 1001 conditions, and at most 1000 are supported\n";
  const std::string most = repeat("n(@), ", 999) + "true";
  CHECK(errors("o(1) :- " + most + ".").empty());
  CHECK(errors("o(1) :- " + most + "; " + most + ".").empty());
  CHECK(errors("o(1) :- n(1), " + most + ".") == refusal);
  CHECK(errors("o(c) :- c = count : { " + most + " }.") == refusal);
  CHECK(errors("o(count : { " + most + " }) :- n(1).") == refusal);
}

TEST_CASE("heads and alternatives do not multiply without bound") {
  const std::string choices = repeat("(n(1); n(2)), ", 13);
  const std::string refusal = "this rule expands to more than 1000000 conditions and terms\n";
  CHECK(errors(repeat("o(@), ", 5000) + "o(1) :- " + choices + "true.") == refusal);
  CHECK(errors("o(1) :- " + choices + repeat("n(@), ", 900) + "true.") == refusal);
}

TEST_CASE("inlining keeps to the limit on conditions") {
  CHECK(errors(".decl r0(x: number) inline r0(x) :- x > 0. o(x) :- n(x), r2000(x).\n" +
               repeat(".decl r~(x: number) inline r~(x) :- r@(x), " + repeat("x != @, ", 20) + "true.\n", 2000)) ==
        "inlining makes this rule longer than 1000 conditions\n");
  // This one can be stored instead.
  CHECK(errors(".decl r(x: number) inline r(x) :- " + repeat("n(x + @), ", 20) + "n(x).\n" + "o(1) :- " +
               repeat("r(x@), ", 100) + "true.")
            .empty());
}

TEST_CASE("nested witnesses do not double without bound") {
  CHECK(errors("o(" + repeat("w@ + ", 24) + "0) :- " + repeat("_ = min x@ : { n(x@), n(w@), ", 24) + "true" +
               repeat("}", 24) + ".") == "witnesses add more than 1000 conditions to this rule\n");
}

TEST_CASE("a long line of heirs is refused at once") {
  CHECK(errors(".comp C0 {}" + repeat(".comp C~ : C@ {}\n", 255) + ".init c = C255").empty());
  CHECK(errors(".comp C0 {}" + repeat(".comp C~ : C@ {}\n", 20'000)) ==
        "component 'C257' inherits from more than 256 others\n");
}

TEST_CASE("long chains of types and of inline relations need no deep stack") {
  for (const std::string link :
       {".type T~ = T@\n", ".type T~ <: T@\n", ".type T~ = T@ | T0\n", ".type T~ = [x: T@]\n"}) {
    CAPTURE(link);
    CHECK(errors(".type T0 <: number .decl last(x: T10000)\n" + repeat(link, 10'000)).empty());
  }
  CHECK(errors(".decl r0(x: number) inline r0(x) :- x > 0. o(x) :- n(x), r10000(x).\n" +
               repeat(".decl r~(x: number) inline r~(x) :- r@(x).\n", 10'000))
            .empty());
}

TEST_CASE("a huge line is read, unless the preprocessor must") {
  const std::string line = repeat("n(@). ", 100'000);
  CHECK(errors(line).empty());
  const std::string refusal = "this line is longer than the 64 KiB that the built-in preprocessor reads\n";
  CHECK(errors("#define A 1\n" + line) == refusal);
  CHECK(errors("#define A " + repeat("n(@). \\\n", 100'000) + "\n") == refusal);
}

TEST_CASE("warnings do not each keep a huge line") {
  const std::string line = repeat(".decl unused@() ", 2000);
  const Compilation compilation = compile_text(line, "p.dl");
  REQUIRE(compilation.diagnostics.size() >= 2000);
  std::size_t bytes = 0;
  for (const Diagnostic& diagnostic : compilation.diagnostics) bytes += diagnostic.source_line.size();
  CHECK(bytes <= 100 * line.size());
}

TEST_CASE("a huge name gets no suggestion") {
  const std::string name(100'000, 'a');
  const Compilation compilation = compile_text(".decl " + name + "() .output " + name + "b", "p.dl");
  REQUIRE(!compilation.program);
  CHECK(compilation.diagnostics.back().notes.empty());
}

TEST_CASE("a crash of the preprocessor is an error") {
  CHECK_THAT(errors("#if (-9223372036854775807 - 1) / -1\n#error no trap in the preprocessor\n#endif\n"),
             ContainsSubstring("preprocessor"));
}

TEST_CASE("the text of an #error is no format") {
  CHECK_THAT(errors("#error 100%sure, %never %d\n"), ContainsSubstring("#error 100%sure, %never %d"));
}

TEST_CASE("the preprocessor runs where SIGCHLD is ignored") {
  const auto handler = std::signal(SIGCHLD, SIG_IGN);
  const std::string said = errors("#define A 1\no(A).");
  std::signal(SIGCHLD, handler);
  CHECK(said.empty());
}

}  // namespace
}  // namespace warplog::frontend
