// A draft's source compiles to the draft's program.
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "tests/frontend/drafting.hpp"

namespace warplog::frontend {
namespace {

/// Inlining may have changed the order of the rules, which means nothing.
std::multiset<std::string> without_data(const Drafting& drafting) {
  Program program = drafting.tables().fill(drafting.program());
  std::erase_if(program.directives, [](const Directive& one) { return one.action == Directive::Action::Input; });
  for (Relation& relation : program.relations) {
    relation.facts.clear();
    relation.fact_count = 0;
  }
  std::multiset<std::string> lines;
  std::istringstream text(to_string(program));
  for (std::string line; std::getline(text, line);) lines.insert(line);
  return lines;
}

void check_round_trip(const std::string& text, const CompileOptions& options = {}) {
  Drafting drafting(text, options);
  const std::string source = drafting.draft().source();
  const auto program = without_data(drafting);
  CAPTURE(source);

  std::string rules;
  for (const WrittenRule& rule : drafting.draft().rules()) rules += rule.text + '\n';
  drafting.retract(rules);
  CHECK(drafting.draft().rules().empty());

  drafting.restart("#define THROUGH_THE_PREPROCESSOR\n" + source);
  CHECK(without_data(drafting) == program);
  CHECK(drafting.draft().source() == source);
}

TEST_CASE("rules are written with the brackets that they need") {
  for (const std::string rule : {
           "n(x - (x - 1) - 2 * (x + 3)) :- n(x).",
           "n((-2) ^ 2 ^ x + (x ^ 2) ^ 2 + -x ^ 2 - -(-1)) :- n(x).",
           "n(bnot (x band 1) bor x bshl 2 lor min(x, 1, 2)) :- n(x).",
           "n(x), n(1) :- n(x), (x = 1; !(x < 2), !m(2)), !(m(3); false), !(m(4), true).",
           "n(sum x + 1 : { m(x), x > 0 } * count : { m(_) }).",
           "n(-abs(x - 1) ^ 2) :- n(x), s(_, y, _), round(log(y)) < sqrt(x).",
           "n(x) <= n(y) :- x < y.",
           R"(s("a\"b\\c\n// ??/ #", 0.1, 18446744073709551615u) :- s(x, -1.0, _), !match("a.*", x).)",
       }) {
    const std::string text = ".decl n, m(x: number) .decl s(a: symbol, b: float, c: unsigned)\n" + rule;
    CHECK(Drafting(text).draft().rules().at(0).text == rule);
    check_round_trip(text);
  }
}

TEST_CASE("every kind of declaration is written") {
  check_round_trip(R"(
    .number_type Old  .functor f(Old, y: Old): Old  .pragma "inline-exclude" "c.init"
    .comp C<T> {
      .type type <: T  .type U = type | Old  .type R = [x: type]  .type A = B {} | plan {r: R}
      .decl init(x: type, a: A) inline  .decl pick(x: U, y: U) output choice-domain x, (x, y)
      init(as(@f(1, 2), type), $plan([x])) :- init(x, $B()).
      .decl delta = debug_delta(pick)  .limitsize pick(n=3)  .input pick
    }
    .init c = C<number>  .output c.delta(IO=stdout, delimiter="\t"))");
  check_round_trip(R"(.type L <: number  .functor join(L, L): L stateful  .decl r(x: L<>)
    .lattice L<> { Bottom -> 0, Lub -> @join(_, _) }  r(@@join x : 0, { r2(x) }) :- r2(1).  .decl r2(x: L))");
  check_round_trip(R"(parent("ann", 1). child(y, x) :- parent(x, y).)");
  check_round_trip(".type A <: number .decl a(x: A) .decl n(x: number) a(x) :- n(x).", {.legacy = true});
}

TEST_CASE("the programs of the case files survive being written") {
  Strings programs;
  for (const auto& entry : std::filesystem::directory_iterator("tests/cases")) {
    std::ifstream file(entry.path());
    bool is_in_program = false;
    for (std::string line; std::getline(file, line);) {
      if (line.starts_with("=== ")) programs.emplace_back();
      if (line.starts_with("=== ") || line.starts_with("--- ")) {
        is_in_program = line.front() == '=';
      } else if (is_in_program) {
        programs.back() += line + '\n';
      }
    }
  }
  std::erase_if(programs, [](const std::string& text) { return !compile_text(text, "p.dl").program; });
  CHECK(programs.size() > 50);
  for (const std::string& program : programs) check_round_trip(program);
}

}  // namespace
}  // namespace warplog::frontend
