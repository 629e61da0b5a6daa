// The tokens of the statement being read, and no others.
#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/parse/byte_stream.hpp"
#include "frontend/reporter.hpp"
#include "frontend/source_manager.hpp"
#include "grammar/SouffleLexer.h"

namespace warplog::frontend {

/// The names of the token types.
using Lexer = grammar::SouffleLexer;

struct NestedTooDeeply : std::exception {};

/// Bounds, from its tokens alone, how deep a statement's tree can be. Stopping there protects the stack of ANTLR's
/// lookahead as well as that of the parser and of every pass.
class DepthGauge {
 public:
  /// Throws `NestedTooDeeply`.
  void add(std::size_t token_type);
  void reset();

 private:
  /// What stands between a pair of brackets: items, with commas or semicolons between them.
  struct Level {
    std::size_t above = 0;         ///< Brackets and operators that enclose the level.
    std::size_t operators = 0;     ///< In the current item.
    std::size_t deepest_part = 0;  ///< Among the current item's closed brackets.
    std::size_t deepest_item = 0;  ///< Among the items so far.
  };

  std::vector<Level> levels_{1};
};

/// Indexes count from the first token of the current statement.
class TokenWindow final : public antlr4::TokenStream {
 public:
  /// Hands line markers to `sources`.
  TokenWindow(Span text, SourceManager& sources, Reporter& reporter);

  /// Drops the tokens before the cursor.
  void start_statement();

  /// Between statements, the text from the next token on. It is empty if the lexer is further ahead than that token.
  [[nodiscard]] Span unread();

  /// Passes over the first bytes of what `unread` has just given.
  void skip(std::size_t bytes);

  /// Goes back to the start of the statement, to read it again.
  void rewind();

  /// The index of the first token that was never consumed, even in looking ahead. After a failure, that is its cause.
  [[nodiscard]] std::size_t furthest() const { return furthest_; }

  [[nodiscard]] antlr4::WritableToken& at(std::size_t index);
  [[nodiscard]] Span span(const antlr4::Token* token) const;
  [[nodiscard]] std::string_view text(const antlr4::Token* token) const;

  [[nodiscard]] bool begins_line(const antlr4::Token* token) const;

  /// From the token's start to the end of the text.
  [[nodiscard]] std::string_view text_from(const antlr4::Token* token) const;

  /// The byte after a token, or a line end after the last.
  [[nodiscard]] char byte_after(const antlr4::Token* token) const;

  antlr4::Token* LT(ssize_t distance) override;
  std::size_t LA(ssize_t distance) override { return LT(distance)->getType(); }
  void consume() override;
  ssize_t mark() override { return -1; }
  void release(ssize_t /*marker*/) override {}
  std::size_t index() override { return cursor_; }
  void seek(std::size_t index) override { cursor_ = index; }
  std::size_t size() override { return tokens_.size(); }
  [[nodiscard]] antlr4::Token* get(std::size_t index) const override { return tokens_[index].get(); }
  [[nodiscard]] antlr4::TokenSource* getTokenSource() const override { return lexer_.get(); }
  [[nodiscard]] std::string getSourceName() const override { return bytes_.getSourceName(); }
  std::string getText() override;
  std::string getText(const antlr4::misc::Interval& interval) override;
  std::string getText(antlr4::RuleContext* context) override;
  std::string getText(antlr4::Token* first, antlr4::Token* last) override;

 private:
  void fetch();
  void read_hash_line(const antlr4::Token* token);

  SourceManager* sources_;
  Reporter* reporter_;
  std::uint32_t first_offset_;
  std::string_view text_;
  ByteStream bytes_;
  std::unique_ptr<Lexer> lexer_;
  std::vector<std::unique_ptr<antlr4::Token>> tokens_;
  DepthGauge depth_;
  std::size_t cursor_ = 0;
  std::size_t furthest_ = 0;
};

}  // namespace warplog::frontend
