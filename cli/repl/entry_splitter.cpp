#include "cli/repl/entry_splitter.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "support/byte_order_mark.hpp"

namespace warplog::cli {
namespace {

using Kind = Token::Kind;

/// Their arguments are written in the language, and may take several lines. Any other command takes the rest of its
/// line.
constexpr auto kLanguageCommands = std::to_array<std::string_view>({".plan", ".retract", ".why", ".whynot"});

/// The words of Soufflé's own prompt, none of which starts a statement when it stands like this.
std::optional<std::string> souffle_command(std::string_view word, const Token& next_on_line) {
  static const std::map<std::string_view, std::pair<Kind, std::string>> commands{
      {"explain", {Kind::Word, ".why"}},
      {"explainnegation", {Kind::Word, ".whynot"}},
      {"setdepth", {Kind::Number, ".depth"}},
      {"help", {Kind::End, ".help"}},
      {"exit", {Kind::End, ".quit"}},
      {"quit", {Kind::End, ".quit"}},
      {"q", {Kind::End, ".quit"}}};
  const auto found = commands.find(word);
  if (found == commands.end() || found->second.first != next_on_line.kind) return std::nullopt;
  return found->second.second;
}

std::size_t start_of_line(std::string_view text, std::size_t at) { return at == 0 ? 0 : text.rfind('\n', at - 1) + 1; }

}  // namespace

void EntrySplitter::feed(std::string_view line) {
  drop_used_lines();
  if (first_line_ == 1 && text_.empty()) line = without_byte_order_mark(line);
  if (line.ends_with('\r')) line.remove_suffix(1);
  text_.append(line) += '\n';

  Token token = next_token(text_, at_);
  for (; token.kind != Kind::End && token.kind != Kind::Unclosed; token = next_token(text_, at_)) {
    at_ = token.end();
    take(token);
  }
  at_ = token.begin;
  if (token.kind == Kind::End) return end_line();
  // A string may take several lines, but here a quote is more likely missing, and would swallow all later entries.
  if (token.text.starts_with('"') && trimmed(token.text).ends_with('.')) finish();
}

void EntrySplitter::finish() {
  if (at_ < text_.size()) {
    if (open_ && state_ != State::Unfinished && is_whole()) emit();
    if (!open_) open_ = Open{.begin = at_};
    open_->has_only_facts = false;
    open_->end = text_.size() - 1;
  }
  if (open_) emit();
  discard();
}

void EntrySplitter::discard() {
  open_.reset();
  at_ = text_.size();
  state_ = State::Idle;
}

std::optional<Entry> EntrySplitter::next() {
  if (entries_.empty()) return std::nullopt;
  Entry entry = std::move(entries_.front());
  entries_.pop_front();
  return entry;
}

void EntrySplitter::take(const Token& token) {
  auto command = command_at(token);
  const bool is_query = token.text == "?-";
  const std::optional<Statement> none;
  const std::optional<Statement>& statement = open_ ? open_->statement : none;
  const bool is_between =
      !open_ || (is_whole() && (open_->kind != Entry::Kind::Command || (statement && statement->is_closed())));
  // At the start of a line, these also end an entry that lacks its full stop.
  const bool interrupts = is_between || (token.kind != Kind::Word && is_first_on_line(token));

  if ((command || is_query) && interrupts) {
    if (open_) emit();
    if (command) return start_command(std::move(command->first), command->second);
    open_ = Open{.kind = Entry::Kind::Query, .begin = token.end(), .end = token.end()};
    return;
  }
  if (state_ == State::AfterDeclaration || state_ == State::AfterAction) {
    if (!statement.value().is_continued_by(token) && !is_plan_directive(token)) emit();
    state_ = State::Unfinished;
  }
  if (!open_ && follows_rule_ && is_plan_directive(token)) {
    // Its rule is in the database already, and a plan has no effect.
    at_ = text_.find('\n', at_);
    return;
  }
  if (!open_) open_ = Open{.begin = token.begin};
  take_in_entry(token);
}

void EntrySplitter::take_in_entry(const Token& token) {
  Open& open = open_.value();
  open.end = token.end();
  if (token.kind == Kind::PreprocessorLine) {
    const std::string_view keyword = preprocessor_keyword(token.text).text;
    open.conditionals += keyword.starts_with("if") ? 1 : keyword == "endif" ? -1 : 0;
    open.has_only_facts = false;
    return;
  }
  if (open.statement && open.statement->is_continued_by(token)) {
    open.statement->take(token);
  } else {
    open.statement.emplace(token);
    open.components += token.text == ".comp" ? 1 : token.text == "}" ? -1 : 0;
    open.fact_relations.emplace_back(token.text);
  }
  open.has_only_facts &= !open.statement->is_directive() && !open.statement->is_rule();
  if (open.kind == Entry::Kind::Query && open.statement->is_closed()) emit();
}

void EntrySplitter::start_command(std::string name, std::size_t arguments) {
  const bool takes_line = std::ranges::count(kLanguageCommands, name) == 0;
  at_ = takes_line ? text_.find('\n', arguments) : arguments;
  open_ = Open{.kind = Entry::Kind::Command, .begin = arguments, .end = at_, .command = std::move(name)};
  if (takes_line) emit();
}

void EntrySplitter::end_line() {
  state_ = open_ ? State::Unfinished : State::Idle;
  if (!open_ || !is_whole()) return;
  const std::optional<Statement>& last = open_->statement;
  if (open_->kind != Entry::Kind::Statements || !last) return emit();
  if (last->is_rule() || last->head() == ".plan" || last->head() == ".output" || last->head() == ".printsize") {
    state_ = State::AfterAction;
  } else if (last->is_closed()) {
    emit();
  } else {
    state_ = State::AfterDeclaration;
  }
}

void EntrySplitter::emit() {
  const bool is_finished = is_whole();
  Open open = std::exchange(open_, std::nullopt).value();
  const std::string_view before = std::string_view(text_).substr(0, open.begin);
  entries_.push_back({
      .kind = open.kind,
      .text = std::string(open.begin - start_of_line(text_, open.begin), ' ') +
              text_.substr(open.begin, open.end - open.begin),
      .origin = {"<stdin>", first_line_ + static_cast<std::uint32_t>(std::ranges::count(before, '\n'))},
      .command = std::move(open.command),
      .is_finished = is_finished,
  });
  const bool is_program = open.kind == Entry::Kind::Statements;
  if (is_program && is_finished && open.has_only_facts) entries_.back().fact_relations = std::move(open.fact_relations);
  follows_rule_ = is_program && open.statement && open.statement->is_rule();
  state_ = State::Idle;
}

void EntrySplitter::drop_used_lines() {
  const std::size_t used = start_of_line(text_, open_ ? open_->begin : at_);
  first_line_ += static_cast<std::uint32_t>(std::ranges::count(std::string_view(text_).substr(0, used), '\n'));
  text_.erase(0, used);
  at_ -= used;
  if (!open_) return;
  open_->begin -= used;
  open_->end -= used;
}

bool EntrySplitter::is_whole() const {
  const Open& open = open_.value();
  if (open.kind == Entry::Kind::Command)
    return !open.statement || open.statement->is_closed() || open.statement->is_at_rest();
  if (open.components > 0 || open.conditionals > 0) return false;
  return open.statement ? open.statement->is_whole() : open.kind == Entry::Kind::Statements;
}

bool EntrySplitter::is_first_on_line(const Token& token) const {
  const std::size_t before = std::string_view(text_).substr(0, token.begin).find_last_not_of(" \t");
  return before == std::string::npos || text_[before] == '\n';
}

bool EntrySplitter::is_plan_directive(const Token& token) const {
  if (token.text != ".plan") return false;
  const Token version = next_token(text_, token.end());
  return version.kind == Kind::Number && next_token(text_, version.end()).text == ":";
}

std::optional<std::pair<std::string, std::size_t>> EntrySplitter::command_at(const Token& token) const {
  if (token.text == ".plan") {
    if (is_plan_directive(token)) return std::nullopt;
    return std::pair{".plan", token.end()};
  }
  if (token.kind != Kind::Word && token.kind != Kind::Stop) return std::nullopt;
  Token next = next_token(text_, token.end());
  if (token.kind == Kind::Word) {
    const std::optional<std::string> name = souffle_command(token.text, next);
    if (!name || !is_first_on_line(token)) return std::nullopt;
    return std::pair{*name, token.end()};
  }
  if (next.kind != Kind::Word || next.begin != token.end() || text_[next.end()] == '(') return std::nullopt;
  return std::pair{"." + std::string(next.text), next.end()};
}

}  // namespace warplog::cli
