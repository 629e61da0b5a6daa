// Runs the generated parser one statement at a time, and explains its failures.
#pragma once

#include <fmt/format.h>  // Before ANTLR, which undefines EOF.

#include <cstddef>
#include <string>
#include <vector>

#include "frontend/parse/token_window.hpp"
#include "frontend/reporter.hpp"
#include "grammar/SouffleParser.h"

namespace warplog::frontend {

using Parser = grammar::SouffleParser;

class StatementReader {
 public:
  StatementReader(TokenWindow& tokens, const SourceManager& sources, Reporter& reporter);

  /// The next well-formed statement, valid until the next call, or null at the end. Others are reported and skipped.
  [[nodiscard]] const Parser::StatementContext* next();

  /// All of the text as a rule's body, after any `?-`. Null once a mistake has been reported.
  [[nodiscard]] const Parser::QueryContext* query();

 private:
  /// A statement or a query. Null if it is not well formed.
  const antlr4::ParserRuleContext* try_parse();
  /// Gives the index of the token at which it was noticed.
  std::size_t report_depth();

  /// Reports that the token at `index` cannot stand there, and moves to where the next statement seems to begin.
  void report_and_skip(std::size_t index);
  bool report_bad_token(std::size_t index);
  bool report_missing_full_stop(std::size_t index);
  void report_unexpected(std::size_t index);
  std::vector<std::string> dialect_hints(std::size_t index);
  void skip_from(std::size_t index);

  /// Whether the statement could go on if the token at `index` had another type.
  bool would_accept(std::size_t index, std::size_t token_type);
  std::vector<std::string> expected_at(std::size_t index);

  TokenWindow* tokens_;
  const SourceManager* sources_;
  Reporter* reporter_;
  Parser parser_;
  bool reads_query_ = false;
};

}  // namespace warplog::frontend
