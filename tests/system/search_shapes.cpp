#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <string>
#include <vector>

#include "tests/oracle/dice.hpp"
#include "tests/system/program_shapes.hpp"

namespace warplog::test {
namespace {

enum class Type : std::uint8_t { Number, Unsigned, Float, Symbol };

class ShapeGenerator {
 public:
  explicit ShapeGenerator(std::uint64_t seed)
      : dice_(seed),
        type_(static_cast<Type>(seed % 4)),
        has_extremes_(dice_.percent(50)),
        scale_(dice_.percent(50) ? 20 : 300) {}

  std::string program() && {
    constexpr std::array kNames{"number", "unsigned", "float", "symbol"};
    text_ = fmt::format(".type T = {}\n.type Pair = [left: T, right: T]\n", kNames.at(static_cast<std::size_t>(type_)));
    for (const char* name : {"a", "b"}) {
      text_ += fmt::format(".decl {}(k: number, x: T, y: T, w: number)\n", name);
      for (std::size_t row = dice_.between(1, 150); row > 0; --row)
        text_ += fmt::format("{}({}, {}, {}, {}).\n", name, dice_.below(3), value(), value(), dice_.below(40));
    }
    for (const auto add : {&ShapeGenerator::add_join, &ShapeGenerator::add_join, &ShapeGenerator::add_fold,
                           &ShapeGenerator::add_fold, &ShapeGenerator::add_tests, &ShapeGenerator::add_equation,
                           &ShapeGenerator::add_recursion, &ShapeGenerator::add_subsumption, &ShapeGenerator::add_key,
                           &ShapeGenerator::add_choice, &ShapeGenerator::add_classes})
      (this->*add)();
    return std::move(text_);
  }

 private:
  [[nodiscard]] bool is_integer() const { return type_ <= Type::Unsigned; }

  std::string value() {
    constexpr std::array kNumbers{"9223372036854775807", "(-9223372036854775807 - 1)", "9223372036854775800",
                                  "(-9223372036854775800)", "(-1)"};
    constexpr std::array kUnsigneds{"18446744073709551615", "18446744073709551610", "9223372036854775808",
                                    "9223372036854775807"};
    constexpr std::array kFloats{"0.0",         "(-(0.0))",     "(0.0 / 0.0)",    "(-(0.0 / 0.0))",
                                 "(1.0 / 0.0)", "(-1.0 / 0.0)", "(10.0 ^ 300.0)", "(0.1 ^ 320.0)"};
    const std::size_t small = dice_.below(scale_);
    const bool is_extreme = has_extremes_ && dice_.percent(15);
    if (type_ == Type::Number)
      return is_extreme ? dice_.pick(kNumbers) : fmt::format("({})", static_cast<int>(small) - 5);
    if (type_ == Type::Unsigned) return is_extreme ? dice_.pick(kUnsigneds) : std::to_string(small);
    if (type_ == Type::Float)
      return is_extreme ? dice_.pick(kFloats) : fmt::format("({:.1f})", static_cast<double>(small) / 10 - 0.5);
    return fmt::format("\"s{}\"", small);
  }

  std::string key() { return dice_.percent(50) ? "k" : "l"; }
  std::string ordering() { return dice_.pick(std::array{"<", "<=", ">", ">="}); }

  /// A comparison of one of `own` with one of `known`.
  std::string bound(std::array<const char*, 2> own, std::array<const char*, 2> known) {
    std::string left = own.at(dice_.percent(70) ? 0 : 1);
    const auto operand = [&] { return dice_.percent(70) ? std::string(dice_.pick(known)) : value(); };
    while (type_ != Type::Symbol && dice_.percent(35)) {
      const char* const sign = dice_.percent(50) ? "+" : "-";
      const std::string other = dice_.percent(15) ? own[1] : operand();
      left = dice_.percent(60) ? fmt::format("({} {} {})", left, sign, other)
                               : fmt::format("({} {} {})", other, sign, left);
    }
    std::string right = operand();
    if (type_ == Type::Symbol && dice_.percent(20)) right = fmt::format("cat({}, \"5\")", right);
    if (dice_.percent(50)) std::swap(left, right);
    return fmt::format("{} {} {}", left, dice_.percent(12) ? "!=" : ordering(), right);
  }

  std::string bounds(std::array<const char*, 2> own, std::array<const char*, 2> known) {
    std::vector<std::string> all(dice_.between(1, 3));
    for (std::string& one : all) one = bound(own, known);
    return fmt::format("{}", fmt::join(all, ", "));
  }

  std::string declare(const std::string& columns, const std::string& qualifier = "") {
    std::string name = fmt::format("r{}", ++relations_);
    text_ += fmt::format(".decl {0}({1}) {2}\n.output {0}\n", name, columns, qualifier);
    return name;
  }

  void add_join() {
    const std::string name = declare("x: T, y: T");
    const char* const more =
        dice_.pick(std::array{"", "", ", a(_, _, v, _)", ", !a(_, u, _, _)", ", a(m, v, _, _), m != k"});
    const std::string range =
        is_integer() && dice_.percent(20) ? ", u = range(x, y" + std::string(dice_.percent(50) ? ")" : ", 3)") : "";
    text_ += fmt::format("{}(x, {}) :- a(k, x, y, _), b({}, u, v, _), {}{}{}.\n", name, dice_.percent(50) ? "y" : "u",
                         key(), bounds({"u", "v"}, {"x", "y"}), more, range);
  }

  /// Two tests for existence, and perhaps a join after them.
  void add_tests() {
    const std::string name = declare("x: T, w: number");
    const char* const call = dice_.pick(
        std::array{"", ", contains(to_string(k), to_string(m * m))", ", strlen(cat(to_string(m * w), \"x\")) = k + 2"});
    const bool joins = dice_.percent(50);
    text_ += fmt::format("{}(x, {}) :- a(k, x, y, w), b({}, u, v, m), {}{}, a(_, s, t, _), {}{}.\n", name,
                         joins ? "n" : "w", key(), bounds({"u", "v"}, {"x", "y"}), call, bounds({"s", "t"}, {"x", "y"}),
                         joins ? ", b(k, _, _, n)" : "");
  }

  void add_equation() {
    const std::string name = declare("x: T, u: T");
    const char* const equation = type_ == Type::Symbol
                                     ? "strlen(x) = strlen(u) + 1"
                                     : dice_.pick(std::array{"x * 2 = u * 3", "x * 2 = u", "x * y = u * v"});
    text_ += fmt::format("{}(x, u) :- a(_, x, y, _), b(_, u, v, _), {}.\n", name, equation);
  }

  void add_fold() {
    const bool folds_values = type_ != Type::Symbol && dice_.percent(50);
    const std::string name = declare(folds_values ? "x: T, y: T, f: T" : "x: T, y: T, f: number");
    const std::string fold = folds_values
                                 ? dice_.pick(std::array{"min u", "max u", "min v", "max v", "sum u"})
                                 : dice_.pick(std::array{"count", "count", "sum w", "min w", "max w", "sum w * w"});
    const char* const more = dice_.pick(std::array{"", "", "", ", w > 10", ", w != k", ", a(_, _, _, w)"});
    text_ += fmt::format("{}(x, y, f) :- a(k, x, y, _), f = {} : {{ b({}, u, v, w), {}{} }}.\n", name, fold, key(),
                         bounds({"u", "v"}, {"x", "y"}), more);
  }

  /// The searched relation gains a few rows in each of many rounds.
  void add_recursion() {
    const std::string grown = declare("k: number, x: T, y: T");
    const std::string clock = declare("n: number");
    const std::string seen = declare("n: number, x: T");
    text_ += fmt::format("{0}(0). {0}(n + 1) :- {0}(n), n < 40. {0}(0) :- {1}(_, _).\n", clock, seen);
    text_ += fmt::format("{}(k, x, y) :- {}(n), b(k, x, y, n).\n", grown, clock);
    text_ += fmt::format("{}(n, {}) :- {}(n), a(k, x, y, n), {}({}, u, v), {}.\n", seen, dice_.percent(50) ? "x" : "u",
                         clock, grown, key(), bounds({"u", "v"}, {"x", "y"}));
  }

  void add_subsumption() {
    const bool has_two = dice_.percent(60);
    const std::string name = declare(has_two ? "k: number, x: T, y: T" : "k: number, x: T", "btree_delete");
    const std::string clock = declare("n: number");
    const std::string second = has_two ? ", y" : "";
    text_ += fmt::format("{0}(0). {0}(n + 1) :- {0}(n), n < 9. {0}(0) :- {1}(0, _{2}).\n", clock, name,
                         has_two ? ", _" : "");
    text_ +=
        fmt::format("{0}(k, x{1}) :- b(k, x, y, _). {0}(k, x{1}) :- {2}(w / 4), a(k, x, y, w).\n", name, second, clock);
    const std::string order = has_two && dice_.percent(70) ? ", v " + ordering() + " y" : "";
    text_ += fmt::format("{0}(k, x{1}) <= {0}(k, u{2}) :- u {3} x{4}.\n", name, second, has_two ? ", v" : "",
                         ordering(), order);
  }

  void add_key() {
    const std::string pairs = declare("p: Pair");
    const std::string name = declare("x: T");
    text_ += fmt::format("{}([x, y]) :- a(_, x, y, _).\n{}(x) :- b(0, x, _, _).\n", pairs, name);
    text_ += fmt::format("{0}(y) :- {0}(x), {1}([x, y]).\n", name, pairs);
    // The pairs now grow with the rows that are looked up in them.
    if (dice_.percent(50)) text_ += fmt::format("{}([y, x]) :- {}(x), b(1, x, y, _).\n", pairs, name);
    const std::string expression =
        type_ == Type::Symbol ? dice_.pick(std::array{"cat(u, \"1\")", "substr(cat(u, v), 0, strlen(u))"})
        : is_integer() ? dice_.pick(std::array{"u + 1", "3 - u", "u - v", "u bxor 5", "bnot u", "u / 2", "u * 3"})
                       : dice_.pick(std::array{"u + 0.5", "-u", "u * 2.0"});
    text_ += fmt::format("{0}(v) :- b(_, u, v, _), {0}({1}).\n", name, expression);
  }

  void add_choice() {
    const std::string name =
        declare(dice_.percent(50) ? "x: T, y: T, p: Pair" : "y: T, x: T, p: Pair", "choice-domain x, y");
    text_ += fmt::format("{0}(x, y, [y, x]) :- a(_, x, y, _). {0}(x, y, nil) :- b(_, x, y, _).\n", name);
  }

  void add_classes() {
    const std::string same = declare("x: number, y: number", "eqrel");
    const std::string name = declare("x: number, f: number");
    text_ += fmt::format("{}(w, v) :- a(0, x, _, w), b(1, x, _, v).\n", same);
    const char* const fold = dice_.pick(std::array{"count", "sum v", "min v", "max v"});
    text_ += fmt::format("{}(w, f) :- a(_, _, _, w), f = {} : {{ {}(w, v){} }}.\n", name, fold, same,
                         dice_.pick(std::array{"", ", v != w", ", v > 7"}));
  }

  oracle::Dice dice_;
  Type type_;
  bool has_extremes_;
  std::size_t scale_;
  std::size_t relations_ = 0;
  std::string text_;
};

}  // namespace

std::string random_searches(std::uint64_t seed) { return ShapeGenerator(seed).program(); }

}  // namespace warplog::test
