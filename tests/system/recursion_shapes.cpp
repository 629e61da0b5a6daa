#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <string>
#include <vector>

#include "tests/oracle/dice.hpp"
#include "tests/system/program_shapes.hpp"

namespace warplog::test {
namespace {

/// In a rule, `{0}` is its relation, `{1}` an earlier one or its own, and `{2}` a constant.
constexpr std::array kExits{
    "{0}(x, y) :- e(x, y).",
    "{0}(x, y) :- f(y, x).",
    "{0}(x, x) :- e(x, _).",
    "{0}(x, y) :- {1}(x, y), !f(x, y).",
    "{0}(x, y) :- e(x, y), x != 0, 100 / x != 7.",
    "{0}(x, y) :- e(x, y), n = sum 100 / z : {{ f(x, z), z != 0 }}, n >= 0.",
    "{0}(x + 1, y) :- f(x, y).",
    "{0}({2}, y) :- s(y).",
    "{0}({2}, {2}).",
    "{0}(x, y) :- pair([x, y]).",
};
constexpr std::array kSteps{
    "{0}(x, z) :- {0}(x, y), e(y, z).",
    "{0}(x, z) :- e(x, y), {0}(y, z).",
    "{0}(x, z) :- {0}(x, y), {0}(y, z).",
    "{0}(x, z) :- {0}(y, z), {0}(x, y).",
    "{0}(x, z) :- {0}(x, y), {0}(y, z). {0}(y, x) :- {0}(x, y).",
    "{0}(x, z) :- {0}(y, x), {0}(y, z).",
    "{0}(x, z) :- {0}(x, y), {0}(y, z). {0}(y, x) :- {0}(x, y). {0}(x, z) :- {0}(x, _), {1}({2}, z).",
    "{0}(x, z) :- {0}(x, y), {0}(y, z). {0}(y, x) :- {0}(x, y). {0}(x, z) :- {0}(x, _), s(z), {1}(x, z).",
    "{0}(x, z) :- {1}(x, y), {0}(y, z).",
    "{0}(z, x) :- {0}(x, y), {1}(z, y).",
    "{0}(x, z) :- {0}(x, y), {1}(y, z).",
    "{0}(x, z) :- e(p, x), {0}(p, q), e(q, z).",
    "{0}(x, z) :- f(x, y), !s(y), {0}(y, z), x != y.",
    "{0}(x, z) :- e(x, y), {0}(y, z), z > x.",
    "{0}(x, z) :- e(x, y), {0}(y, z), 100 / (y * y + 1) >= 0.",
    "{0}(x, z) :- {0}(x + 1, z), s(x).",
    "{0}(x, z) :- {0}(x, y), pair([y, z]).",
    "{0}(x, z) :- f(x, {2}), {0}({2}, z).",
    "{0}(x, z) :- f(x, _), {0}(_, z), s(z).",
    "{0}(x, z) :- f(x, y), {0}(y, z), strlen(to_string(x)) < 5.",
};
constexpr std::array kCallers{
    "{0}(0, y) :- {1}({2}, y).",
    "{0}(x, 0) :- {1}(x, {2}).",
    "{0}(x, y) :- s(x), {1}(x, y).",
    "{0}(x, y) :- f(x, y), {1}(x, y).",
    "{0}(x, y) :- e({2}, x), {1}(x, y).",
    "{0}(y, z) :- {1}({2}, y), {1}(y, z).",
    "{0}(x, y) :- e(x, y), !{1}({2}, y).",
    "{0}(x, y) :- s(x), s(y), !{1}(x, y).",
    "{0}(x, n) :- s(x), n = count : {1}(x, _).",
    "{0}(x, n) :- s(x), n = max y : {{ {1}(y, x), !{1}(x, y) }}.",
    "{0}(x, y) :- s(x), {1}(x - 1, y).",
    "{0}(x, y) :- x = range(-1, 2), {1}(x / 2, y).",
    "{0}(x, y) :- x = min v : e(v, _), {1}(x, y).",
    "{0}(x, x) :- s(x), {1}(x, x).",
    "{0}(x, y) :- {1}({2}, x), e(x, y). {0}(x, z) :- {0}(x, y), f(y, z), !{1}({2}, z).",
};

class RecursionGenerator {
 public:
  explicit RecursionGenerator(std::uint64_t seed)
      : dice_(seed), nodes_(dice_.between(4, 70)), spacing_(dice_.pick(std::array{1, 1, 97})) {}

  std::string program() && {
    text_ =
        ".type Pair = [x: number, y: number]\n.decl e, f(x: number, y: number)\n.decl s(x: number)\n"
        ".decl pair(p: Pair)\npair([x, y]) :- f(x, y).\n";
    for (std::size_t row = dice_.between(1, 2 * nodes_); row > 0; --row)
      text_ += fmt::format("e({}, {}). ", node(), node());
    for (std::size_t row = dice_.between(1, nodes_); row > 0; --row)
      text_ += fmt::format("f({}, {}). ", node(), node());
    for (std::size_t row = dice_.between(1, 4); row > 0; --row) text_ += fmt::format("s({}). ", node());
    const std::size_t recursions = dice_.between(1, 3);
    for (std::size_t number = 0; number < recursions; ++number) add_recursion(number);
    if (recursions > 1 && dice_.percent(25)) text_ += fmt::format("r0(x, z) :- f(x, y), r{}(y, z).\n", recursions - 1);
    for (std::size_t number = dice_.between(1, 3); number > 0; --number) {
      const std::string name = fmt::format("out{}", number);
      text_ += fmt::format(".decl {0}(x: number, y: number)\n.output {0}\n", name);
      add_rule(dice_.pick(kCallers), name, fmt::format("r{}", dice_.below(recursions)));
    }
    if (dice_.percent(20)) text_ += ".output r0\n";
    add_labels();
    return std::move(text_);
  }

 private:
  /// With the wider spacing, they lie in several tiles of a bit row, on both sides of zero.
  std::string node() { return fmt::format("({})", (static_cast<int>(dice_.below(nodes_)) - 3) * spacing_); }

  void add_rule(const char* rule, const std::string& name, const std::string& other) {
    text_ += fmt::format(fmt::runtime(rule), name, other, node()) + "\n";
  }

  void add_recursion(std::size_t number) {
    const std::string name = fmt::format("r{}", number);
    const auto other = [&] { return number == 0 ? std::string("e") : fmt::format("r{}", dice_.below(number)); };
    text_ += fmt::format("\n.decl {}(x: number, y: number)\n", name);
    for (std::size_t count = dice_.between(1, 2); count > 0; --count) add_rule(dice_.pick(kExits), name, other());
    for (std::size_t count = dice_.pick(std::array{0, 1, 1, 1, 2}); count > 0; --count)
      add_rule(dice_.pick(kSteps), name, other());
  }

  void add_labels() {
    text_ += fmt::format(
        ".decl label(x: number, l: number) btree_delete\n.output label\n{}\n{}\nlabel(x, a) <= label(x, b) :- {}.\n",
        dice_.pick(std::array{"label(x, x) :- e(x, _).", "label(x, l) :- f(x, l). label(0, 9223372036854775807)."}),
        dice_.pick(std::array{"label(y, l) :- label(x, l), (e(x, y); e(y, x)).",
                              "label(y, l) :- label(x, l), e(x, y), !s(y).",
                              "label(y, l) :- label(x, l), e(x, y), l != y."}),
        dice_.pick(std::array{"a > b", "a < b"}));
  }

  oracle::Dice dice_;
  std::size_t nodes_;
  int spacing_;
  std::string text_;
};

}  // namespace

std::string random_recursions(std::uint64_t seed) { return RecursionGenerator(seed).program(); }

}  // namespace warplog::test
