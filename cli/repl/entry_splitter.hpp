#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "cli/repl/entry.hpp"
#include "cli/repl/statement.hpp"

namespace warplog::cli {

/// Cuts lines into entries: a query, a command, or the statements up to the end of a line on which the last is whole.
class EntrySplitter {
 public:
  enum class State : std::uint8_t {
    Idle,
    Unfinished,
    // In these two the entry is whole, but is held back in case the next line goes on with it.
    AfterDeclaration,
    AfterAction,  ///< A rule or an output, whose effect someone may be waiting to see.
  };

  /// Without its line break.
  void feed(std::string_view line);
  /// Ends the present entry, finished or not.
  void finish();
  void discard();

  [[nodiscard]] State state() const { return at_ < text_.size() ? State::Unfinished : state_; }
  [[nodiscard]] std::optional<Entry> next();

 private:
  /// The entry that is being read.
  struct Open {
    Entry::Kind kind = Entry::Kind::Statements;
    std::size_t begin = 0;
    std::size_t end = 0;  ///< Of its last token.
    std::string command;
    std::optional<Statement> statement;  ///< The latest.
    int components = 0;
    int conditionals = 0;
    bool has_only_facts = true;
    std::vector<std::string> fact_relations;
  };

  void take(const Token& token);
  void take_in_entry(const Token& token);
  void start_command(std::string name, std::size_t arguments);
  void end_line();
  void emit();
  void drop_used_lines();

  [[nodiscard]] bool is_whole() const;
  [[nodiscard]] bool is_first_on_line(const Token& token) const;
  [[nodiscard]] bool is_plan_directive(const Token& token) const;
  /// The command that the token starts, and where its name ends.
  [[nodiscard]] std::optional<std::pair<std::string, std::size_t>> command_at(const Token& token) const;

  std::string text_;
  std::uint32_t first_line_ = 1;  ///< Of `text_`.
  std::size_t at_ = 0;
  State state_ = State::Idle;
  std::optional<Open> open_;
  bool follows_rule_ = false;
  std::deque<Entry> entries_;
};

}  // namespace warplog::cli
