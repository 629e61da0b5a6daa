#include "cli/repl/line_editor.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <new>
#include <utility>

#include "cli/repl/screen.hpp"
#include "cli/repl/tokens.hpp"
#include "cli/terminal_text.hpp"

namespace warplog::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kHistoryLength = 2000;
constexpr char kPromptEscape = '\1';

/// Beyond libedit's own, those that a shell's user expects.
constexpr auto kKeys = std::to_array<std::pair<const char*, const char*>>({
    {"^I", "warplog-complete"},
    {"^C", "warplog-cancel"},
    {"^R", "em-inc-search-prev"},
    {"^W", "ed-delete-prev-word"},
    {"\\e[1~", "ed-move-to-beg"},
    {"\\e[4~", "ed-move-to-end"},
    {"\\e[3~", "ed-delete-next-char"},
    {"\\e[1;5C", "em-next-word"},
    {"\\e[1;5D", "ed-prev-word"},
});

fs::path make_history_path() {
  const char* const state = std::getenv("XDG_STATE_HOME");
  const char* const home = std::getenv("HOME");
  const bool has_state = state != nullptr && fs::path(state).is_absolute();
  if (!has_state && home == nullptr) return {};
  const fs::path folder = (has_state ? fs::path(state) : fs::path(home) / ".local/state") / "warplog";
  std::error_code error;
  fs::create_directories(folder, error);
  return error ? fs::path() : folder / "history";
}

/// As a signal, Ctrl-C would be lost if it came between two reads. libedit undoes this at the end of the line.
void make_interrupt_a_key() {
  termios modes{};
  if (tcgetattr(STDIN_FILENO, &modes) != 0) return;
  modes.c_cc[VINTR] = _POSIX_VDISABLE;
  tcsetattr(STDIN_FILENO, TCSANOW, &modes);
}

void list_in_columns(const std::vector<std::string>& words) {
  constexpr std::size_t kGap = 2;
  const Screen::Size screen = Screen::size();
  const std::size_t width = std::ranges::max(words, {}, display_width).size() + kGap;
  const std::size_t across = std::max<std::size_t>(screen.columns / width, 1);
  const std::size_t shown = std::min(words.size(), across * std::max<std::size_t>(screen.rows / 2, 1));
  for (std::size_t at = 0; at < shown; ++at)
    std::cout << (at % across == 0 ? "\n" : "") << fmt::format("{:{}}", printable(words[at], ""), width);
  if (shown < words.size()) std::cout << "\n… and " << words.size() - shown << " more";
  std::cout << '\n';
}

}  // namespace

LineEditor::LineEditor(Completer completer, bool has_colour)
    : completer_(std::move(completer)), has_colour_(has_colour), history_file_(make_history_path()) {
  use_utf8();
  editor_.reset(el_init("warplog", stdin, stdout, stderr));
  if (!editor_ || !history_) throw std::bad_alloc();
  HistEvent event;
  history(history_.get(), &event, H_SETSIZE, kHistoryLength);
  history(history_.get(), &event, H_SETUNIQUE, 1);
  if (!history_file_.empty()) history(history_.get(), &event, H_LOAD, history_file_.c_str());

  EditLine* const editor = editor_.get();
  el_set(editor, EL_CLIENTDATA, this);
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_SIGNAL, 1);
  el_set(editor, EL_HIST, history, history_.get());
  el_set(editor, EL_PROMPT_ESC, prompt, kPromptEscape);
  el_set(editor, EL_ADDFN, "warplog-complete", "Complete a name", on_tab);
  el_set(editor, EL_ADDFN, "warplog-cancel", "Drop the entry", on_interrupt);
  for (const auto& [key, function] : kKeys) el_set(editor, EL_BIND, key, function, nullptr);
  el_source(editor, nullptr);
}

LineEditor::~LineEditor() { remember_entry(); }

LineSource::Event LineEditor::read(std::string& line, bool continues_entry) {
  if (!continues_entry) remember_entry();
  const std::string_view sign = continues_entry ? "…" : ">";
  prompt_ =
      has_colour_ ? fmt::format("{0}\033[1;32m{0}{1}{0}\033[0m{0} ", kPromptEscape, sign) : fmt::format("{} ", sign);
  is_cancelled_ = false;
  // Otherwise the terminal would itself echo what is typed just after the prompt.
  el_set(editor_.get(), EL_PREP_TERM, 1);
  make_interrupt_a_key();
  int count = 0;
  const char* const typed = el_gets(editor_.get(), &count);
  if (is_cancelled_ || (typed == nullptr && count < 0 && errno == EINTR)) {
    std::cout << "^C\n";
    return Event::Cancelled;
  }
  if (typed == nullptr) {
    std::cout << '\n';
    return Event::End;
  }
  line = typed;
  if (line.ends_with('\n')) line.pop_back();
  if (!trimmed(line).empty()) entry_lines_.emplace_back(trimmed(line));
  return Event::Line;
}

/// An entry of several lines comes back as one, unless its line breaks mean something.
void LineEditor::remember_entry() {
  std::vector<std::string> lines = std::exchange(entry_lines_, {});
  if (lines.empty()) return;
  const std::string joined = fmt::to_string(fmt::join(lines, " "));
  if (joined.find("//") == std::string::npos && joined.find('#') == std::string::npos) lines = {joined};
  HistEvent event;
  for (const std::string& line : lines) history(history_.get(), &event, H_ENTER, line.c_str());
  if (!history_file_.empty()) history(history_.get(), &event, H_SAVE, history_file_.c_str());
}

LineEditor& LineEditor::owner(EditLine* editor) {
  void* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return *static_cast<LineEditor*>(self);
}

char* LineEditor::prompt(EditLine* editor) { return owner(editor).prompt_.data(); }

unsigned char LineEditor::on_tab(EditLine* editor, int /*key*/) {
  const LineInfo& info = *el_line(editor);
  const std::string before(info.buffer, info.cursor);
  const auto [typed, candidates] = owner(editor).completer_(before);
  // A tab with nothing before it to complete indents, as does one in pasted text.
  const bool is_pasted = owner(editor).has_more({}) && (typed.empty() || candidates.size() != 1);
  if (trimmed(before).empty() || is_pasted) return el_insertstr(editor, "  ") == 0 ? CC_REFRESH : CC_ERROR;
  if (candidates.empty()) return CC_ERROR;

  const std::string& first = candidates.front();
  const std::string common(first.begin(), std::ranges::mismatch(first, candidates.back()).in1);
  if (common.size() > typed.size() && el_insertstr(editor, common.c_str() + typed.size()) == 0) return CC_REFRESH;
  if (candidates.size() == 1) return CC_NORM;
  list_in_columns(candidates);
  return CC_REDISPLAY;
}

unsigned char LineEditor::on_interrupt(EditLine* editor, int /*key*/) {
  owner(editor).is_cancelled_ = true;
  return CC_EOF;
}

}  // namespace warplog::cli
