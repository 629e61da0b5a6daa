#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <optional>
#include <stop_token>
#include <string_view>

#include "cli/repl/table.hpp"
#include "warplog/debug_listener.hpp"
#include "warplog/relation.hpp"

namespace warplog::cli {

/// All that the REPL shows: for a person if input and output are both a terminal, and otherwise for a script.
class Screen {
 public:
  struct Size {
    std::size_t rows = 0;
    std::size_t columns = 0;
  };

  Screen();

  [[nodiscard]] static Size size();
  [[nodiscard]] bool is_interactive() const { return is_interactive_; }
  [[nodiscard]] bool has_colour() const { return out_.has_colour; }
  /// How many rows of an answer it shows.
  [[nodiscard]] std::optional<std::uint64_t> row_limit() const;

  void show_answer(const Rows& rows, const std::stop_token& stop) const;
  void show_round(const DebugEvent& event) const;
  /// What a run has done to a watched relation, whose rounds have shown so many rows.
  void show_change(const Relation& relation, std::uint64_t rows_in_rounds, const std::stop_token& stop) const;
  void show_table(const Table& table) const;
  void show_text(std::string_view lines) const;
  /// Lends a stream for long text, which fails on `stop`.
  void show_stream(const std::stop_token& stop, const std::function<void(std::ostream&)>& write) const;
  /// A line that a script does not get.
  void show_note(std::string_view line) const;
  /// Errors and warnings, on standard error.
  void complain(std::string_view lines) const;

 private:
  struct Stream {
    bool is_terminal = false;
    bool has_colour = false;
  };

  void show_rows(const Rows& rows, std::string_view lead, const std::stop_token& stop) const;
  /// Returns the line that counts the rows.
  [[nodiscard]] std::string show_framed(const Rows& rows) const;

  Stream out_;
  Stream err_;
  bool is_interactive_;
};

}  // namespace warplog::cli
