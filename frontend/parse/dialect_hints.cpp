#include "frontend/parse/dialect_hints.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace warplog::frontend {
namespace {

constexpr std::string_view kNegation = "negation is written '!', as in '!edge(x, y)'";
constexpr std::string_view kString = R"(a symbol is written in double quotes, as in "text")";
constexpr std::string_view kEqual = "equality is written '='";
constexpr std::string_view kNotEqual = "inequality is written '!='";
constexpr std::string_view kAtMost = "'at most' is written '<='";
constexpr std::string_view kIf = "a rule is written 'head :- body.'";
constexpr std::string_view kComment = "a comment begins with '//'";
constexpr std::string_view kAnd = "conditions that must all hold are joined by ','";
constexpr std::string_view kOr = "alternatives are joined by ';'";

struct Habit {
  std::string_view text;  ///< In lower case.
  std::size_t distance;
  std::string_view hint;
};

constexpr auto kHabits = std::to_array<Habit>({
    {"not", 1, kNegation}, {"not(", 3, kNegation}, {"\\+", 0, kNegation},
    {"~", 0, kNegation},   {"'", 0, kString},      {"\xE2\x80\x9C", 0, kString},
    {"==", 1, kEqual},     {"is", 0, kEqual},      {"<>", 1, kNotEqual},
    {"\\=", 0, kNotEqual}, {"=\\=", 1, kNotEqual}, {"=<", 1, kAtMost},
    {"<-", 0, kIf},        {"%", 0, kComment},     {"--", 0, kComment},
    {"and", 0, kAnd},      {"&&", 0, kAnd},        {"or", 0, kOr},
    {"||", 0, kOr},
});

bool is_in_word(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_' || byte == '?'; }

char lower_case(char byte) { return static_cast<char>(std::tolower(static_cast<unsigned char>(byte))); }

bool begins_with(std::string_view text, std::string_view habit) {
  if (!std::ranges::equal(text.substr(0, habit.size()), habit, {}, lower_case)) return false;
  return !is_in_word(habit.back()) || text.size() == habit.size() || !is_in_word(text[habit.size()]);
}

}  // namespace

std::optional<std::string_view> dialect_hint(std::string_view text, std::size_t distance) {
  for (const Habit& habit : kHabits)
    if (habit.distance == distance && begins_with(text, habit.text)) return habit.hint;
  return std::nullopt;
}

}  // namespace warplog::frontend
