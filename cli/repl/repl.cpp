#include "cli/repl/repl.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <iostream>
#include <new>
#include <utility>

#include "cli/interruption.hpp"
#include "cli/repl/commands.hpp"
#include "cli/repl/entry_splitter.hpp"
#include "cli/repl/line_editor.hpp"
#include "cli/repl/query_clauses.hpp"

namespace warplog::cli {
namespace {

using State = EntrySplitter::State;
using Milliseconds = std::chrono::milliseconds;

constexpr std::size_t kMostWaitingFacts = 1 << 18;

/// With empty lines between them, so that each keeps its place.
Source joined(std::span<const Entry> entries) {
  Source source{"", entries.front().origin};
  std::uint32_t line = source.origin.line;
  for (const Entry& entry : entries) {
    source.text.append(entry.origin.line - line, '\n') += entry.text;
    line = entry.origin.line + static_cast<std::uint32_t>(std::ranges::count(entry.text, '\n'));
  }
  return source;
}

class Repl {
 public:
  Repl(const Arguments& arguments, std::optional<Database>& database, std::optional<Receipt> receipt)
      : shell_{screen_, Workspace(arguments, database, std::move(receipt), screen_), arguments.why_depth} {}

  ExitStatus run() {
    const std::unique_ptr<LineSource> lines = open_input();
    std::string line;
    for (bool has_input = true; has_input && !is_over();) {
      const LineSource::Event event = lines->read(line, splitter_.state() == State::Unfinished);
      has_input = event != LineSource::Event::End;
      if (event == LineSource::Event::Line) splitter_.feed(line);
      if (event == LineSource::Event::Cancelled) splitter_.discard();
      if (!has_input) splitter_.finish();
      take_entries();
      if (!has_input || is_kept_waiting(*lines)) catch_up();
    }
    if (!was_interrupted_ && std::cout) finish();
    if (pipe_was_closed()) return ExitStatus::ClosedPipe;
    if (!std::cout) throw OutputError("cannot write to standard output");
    if (was_interrupted_) return ExitStatus::Interrupted;
    return has_failed_ && !screen_.is_interactive() ? ExitStatus::Error : ExitStatus::Success;
  }

 private:
  std::unique_ptr<LineSource> open_input() {
    if (!screen_.is_interactive()) return std::make_unique<PipedLines>();
    // A Ctrl-C just after a run has ended must not end the REPL and lose the database.
    static_cast<void>(std::signal(SIGINT, SIG_IGN));
    screen_.show_note("Type .help for help, and Ctrl-D to leave.");
    return std::make_unique<LineEditor>(
        [this](std::string_view line) { return complete(line, shell_.workspace.relations()); }, screen_.has_colour());
  }

  void finish() {
    if (shell_.workspace.is_in_transaction()) {
      screen_.complain("error: the transaction was not committed, so it is rolled back");
      has_failed_ = true;
      shell_.workspace.roll_back();
    }
    shell_.workspace.finish(Interruption().token());
  }

  [[nodiscard]] bool is_over() const { return shell_.has_quit || was_interrupted_ || !std::cout; }

  /// A script's declaration waits for its next line however long that takes, as it has nothing to show.
  [[nodiscard]] bool holds_due_entry() const {
    return splitter_.state() == State::AfterAction ||
           (splitter_.state() == State::AfterDeclaration && screen_.is_interactive());
  }

  /// Whether something is held back for a next line that has not come.
  [[nodiscard]] bool is_kept_waiting(const LineSource& lines) const {
    constexpr Milliseconds kForPaste{10};
    constexpr Milliseconds kForPipe{100};
    return (holds_due_entry() || !waiting_facts_.empty()) &&
           !lines.has_more(screen_.is_interactive() ? kForPaste : kForPipe);
  }

  void catch_up() {
    if (holds_due_entry()) splitter_.finish();
    take_entries();
    add_waiting_facts();
  }

  /// The first fact of a relation settles its types, so that one cannot share a text with later ones.
  [[nodiscard]] bool can_wait(const Entry& entry) const {
    const auto is_known = [&](const std::string& name) { return shell_.workspace.relations().contains(name); };
    return !screen_.is_interactive() && !shell_.shows_time && shell_.workspace.watched().empty() &&
           !entry.fact_relations.empty() && std::ranges::all_of(entry.fact_relations, is_known);
  }

  void take_entries() {
    while (std::optional<Entry> entry = splitter_.next()) {
      if (can_wait(*entry)) {
        waiting_facts_.push_back(std::move(*entry));
        if (waiting_facts_.size() == kMostWaitingFacts) add_waiting_facts();
        continue;
      }
      add_waiting_facts();
      if (!is_over()) attempt(*entry);
    }
  }

  void add_waiting_facts() { add_together(std::exchange(waiting_facts_, {})); }

  /// If they are rejected, it halves them until it has the entries that are to blame.
  void add_together(std::span<const Entry> entries) {
    if (entries.empty() || is_over()) return;
    if (entries.size() == 1) return attempt(entries.front());
    {
      const Interruption interruption;
      try {
        return shell_.workspace.add(joined(entries), interruption.token());
      } catch (const std::exception&) {
        was_interrupted_ = interruption.token().stop_requested();
      }
    }
    add_together(entries.first(entries.size() / 2));
    add_together(entries.subspan(entries.size() / 2));
  }

  void attempt(const Entry& entry) {
    const Interruption interruption;
    const bool is_timed = shell_.shows_time;
    const auto start = std::chrono::steady_clock::now();
    const std::optional<std::string> failure = failure_of(entry, interruption.token());
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    std::cout.flush();
    if (interruption.token().stop_requested()) {
      was_interrupted_ = !screen_.is_interactive();
      screen_.show_note("");  // The terminal has echoed ^C.
    }
    has_failed_ |= failure.has_value();
    if (failure && std::cout) screen_.complain(*failure);
    if (is_timed && shell_.shows_time) screen_.complain(fmt::format("time: {:.3f} s", time.count()));
  }

  std::optional<std::string> failure_of(const Entry& entry, const std::stop_token& stop) {
    const std::string place = fmt::format("{}:{}: ", entry.origin.name, entry.origin.line);
    const std::string lead = (screen_.is_interactive() ? "" : place) + "error: ";
    try {
      carry_out(entry, stop);
      return std::nullopt;
    } catch (const DeviceFailureError&) {
      throw;
    } catch (const DeviceUnavailableError&) {
      throw;
    } catch (const ProgramError& error) {
      return error.what();
    } catch (const RunFailure& failure) {
      return fmt::format("{}{}\n  note: the entry on line {} has changed nothing",
                         failure.status == Status::ArithmeticError ? "" : lead, failure.what(), entry.origin.line);
    } catch (const std::bad_alloc&) {
      return lead + "out of host memory";
    } catch (const std::exception& error) {
      const std::string message = error.what();
      return message.find(": error: ") == std::string::npos ? lead + message : message;
    }
  }

  void carry_out(const Entry& entry, const std::stop_token& stop) {
    Workspace& workspace = shell_.workspace;
    // The library finds fault with statements that are unfinished, unless a macro finishes them.
    if (entry.kind == Entry::Kind::Statements) return workspace.add({entry.text, entry.origin}, stop);
    if (entry.kind == Entry::Kind::Command) return run_command(shell_, entry, stop);
    if (!entry.is_finished) throw UsageError("this query is unfinished: it needs a full stop");
    Source query{entry.text, entry.origin};
    QueryOptions options{.stop = stop, .timeout = workspace.timeout()};
    take_clauses(query.text, options);
    if (const auto fitting = screen_.row_limit()) options.limit = std::min(*fitting, options.limit.value_or(*fitting));
    workspace.ask(query, stop, [&](Database& database, const auto& text) {
      screen_.show_answer(database.query(text, {}, options), stop);
    });
  }

  Screen screen_;
  Shell shell_;
  EntrySplitter splitter_;
  std::vector<Entry> waiting_facts_;  ///< A script's, which one run takes in together.
  bool has_failed_ = false;
  bool was_interrupted_ = false;
};

}  // namespace

ExitStatus run_repl(const Arguments& arguments, std::optional<Database>& database, std::optional<Receipt> receipt) {
  survive_closed_pipes();
  return Repl(arguments, database, std::move(receipt)).run();
}

}  // namespace warplog::cli
