#include "frontend/parse/token_window.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "frontend/syntax.hpp"

namespace warplog::frontend {

void DepthGauge::add(std::size_t token_type) {
  switch (token_type) {
    case Lexer::IDENTIFIER:
    case Lexer::FUNCTION:
    case Lexer::INTEGER:
    case Lexer::UNSIGNED:
    case Lexer::FLOAT:
    case Lexer::STRING:
    case Lexer::DOT:
    case Lexer::BAR:
      return;
    case Lexer::LEFT_PAREN:
    case Lexer::LEFT_BRACKET:
    case Lexer::LEFT_BRACE:
    case Lexer::ANNOTATION:
    case Lexer::INNER_ANNOTATION:
      levels_.push_back({.above = levels_.back().above + levels_.back().operators + 1});
      break;
    case Lexer::RIGHT_PAREN:
    case Lexer::RIGHT_BRACKET:
    case Lexer::RIGHT_BRACE:
      if (levels_.size() > 1) {
        const std::size_t closed = levels_.back().deepest_item + 1;
        levels_.pop_back();
        levels_.back().deepest_part = std::max(levels_.back().deepest_part, closed);
      }
      break;
    case Lexer::AT_AT:
      ++levels_.back().above;  // A user aggregate goes on past a comma.
      break;
    case Lexer::COMMA:
    case Lexer::SEMICOLON:
      levels_.back().operators = 0;
      levels_.back().deepest_part = 0;
      return;
    default:
      ++levels_.back().operators;
  }
  Level& level = levels_.back();
  level.deepest_item = std::max(level.deepest_item, level.operators + level.deepest_part);
  if (level.above + level.deepest_item > syntax::kMaxDepth) throw NestedTooDeeply();
}

void DepthGauge::reset() { levels_.assign(1, {}); }

TokenWindow::TokenWindow(Span text, SourceManager& sources, Reporter& reporter)
    : sources_(&sources),
      reporter_(&reporter),
      first_offset_(text.begin),
      text_(sources.text(text)),
      bytes_(text_),
      lexer_(std::make_unique<Lexer>(&bytes_)) {
  lexer_->removeErrorListeners();
}

void TokenWindow::start_statement() {
  tokens_.erase(tokens_.begin(), tokens_.begin() + static_cast<std::ptrdiff_t>(cursor_));
  depth_.reset();
  rewind();
}

Span TokenWindow::unread() {
  start_statement();
  const std::uint32_t end = first_offset_ + static_cast<std::uint32_t>(text_.size());
  const antlr4::Token* next = LT(1);
  return {tokens_.size() == 1 ? span(next).begin : end, end};
}

void TokenWindow::skip(std::size_t bytes) {
  if (bytes == 0) return;
  bytes_.seek(tokens_.front()->getStartIndex() + bytes);
  tokens_.clear();
}

void TokenWindow::rewind() {
  cursor_ = 0;
  furthest_ = 0;
}

antlr4::WritableToken& TokenWindow::at(std::size_t index) {
  while (tokens_.size() <= index) fetch();
  return dynamic_cast<antlr4::WritableToken&>(*tokens_[index]);
}

Span TokenWindow::span(const antlr4::Token* token) const {
  return {first_offset_ + static_cast<std::uint32_t>(token->getStartIndex()),
          first_offset_ + static_cast<std::uint32_t>(token->getStopIndex() + 1)};
}

std::string_view TokenWindow::text(const antlr4::Token* token) const {
  return text_.substr(token->getStartIndex(), token->getStopIndex() + 1 - token->getStartIndex());
}

std::string_view TokenWindow::text_from(const antlr4::Token* token) const {
  return text_.substr(std::min(token->getStartIndex(), text_.size()));
}

bool TokenWindow::begins_line(const antlr4::Token* token) const {
  return token->getStartIndex() == 0 || text_[token->getStartIndex() - 1] == '\n';
}

char TokenWindow::byte_after(const antlr4::Token* token) const {
  const std::size_t next = token->getStopIndex() + 1;
  return next < text_.size() ? text_[next] : '\n';
}

antlr4::Token* TokenWindow::LT(ssize_t distance) {
  if (distance < 0) {
    const auto back = static_cast<std::size_t>(-distance);
    return back <= cursor_ ? tokens_[cursor_ - back].get() : nullptr;
  }
  const std::size_t index = cursor_ + static_cast<std::size_t>(distance) - 1;
  while (tokens_.size() <= index) fetch();
  return tokens_[index].get();
}

void TokenWindow::consume() { furthest_ = std::max(furthest_, ++cursor_); }

std::string TokenWindow::getText() { return bytes_.toString(); }

std::string TokenWindow::getText(const antlr4::misc::Interval& interval) {
  return getText(get(static_cast<std::size_t>(interval.a)), get(static_cast<std::size_t>(interval.b)));
}

std::string TokenWindow::getText(antlr4::RuleContext* context) { return context->getText(); }

std::string TokenWindow::getText(antlr4::Token* first, antlr4::Token* last) {
  return std::string(sources_->text({span(first).begin, span(last).end}));
}

void TokenWindow::fetch() {
  std::unique_ptr<antlr4::Token> token = lexer_->nextToken();
  for (; token->getType() == Lexer::HASH_LINE; token = lexer_->nextToken()) read_hash_line(token.get());
  tokens_.push_back(std::move(token));
  depth_.add(tokens_.back()->getType());
}

/// A line marker is `#line 12 "file"` or `# 12 "file" flags`, where the file may be left out.
void TokenWindow::read_hash_line(const antlr4::Token* token) {
  std::string_view rest = text(token).substr(1);
  const auto skip_blanks = [&] { rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size())); };
  skip_blanks();
  if (rest.starts_with("pragma")) return;  // A preprocessor passes on those that it does not know.
  if (constexpr std::string_view kKeyword = "line"; rest.starts_with(kKeyword)) rest.remove_prefix(kKeyword.size());
  skip_blanks();

  std::uint32_t line = 0;
  if (std::from_chars(std::to_address(rest.begin()), std::to_address(rest.end()), line).ec != std::errc{}) {
    reporter_->error(span(token), "this line is for the C preprocessor, which has not read it",
                     {"it reads nothing under --no-preprocessor, no file that '.include' names, and only those "
                      "directives that begin a line"});
    return;
  }
  const std::size_t open = rest.find('"');
  const std::size_t close = rest.rfind('"');
  sources_->mark_line(span(token), std::string(open < close ? rest.substr(open + 1, close - open - 1) : ""), line);
}

}  // namespace warplog::frontend
