#include "frontend/parse/statement_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <memory>
#include <string_view>

#include "frontend/parse/dialect_hints.hpp"
#include "frontend/syntax.hpp"
#include "frontend/wording.hpp"

namespace warplog::frontend {
namespace {

// The grammar lists the directives that begin a statement together, and likewise the reserved words.
bool is_directive(std::size_t type) { return type >= Lexer::DOT_COMP && type <= Lexer::DOT_TYPE; }

bool is_reserved_word(std::size_t type) { return type >= Lexer::AS && type <= Lexer::SOURCE_MACRO; }

bool is_name(std::size_t type) { return type == Lexer::IDENTIFIER || type == Lexer::FUNCTION; }

bool is_unindented_name(const antlr4::Token* token, const TokenWindow& tokens) {
  return is_name(token->getType()) && tokens.begins_line(token);
}

std::vector<std::string> suggest_directive(std::string_view name, const antlr4::dfa::Vocabulary& vocabulary) {
  std::vector<std::string_view> directives;
  for (std::size_t type = Lexer::DOT_COMP; type <= Lexer::DOT_PLAN; ++type) {
    const std::string_view in_quotes = vocabulary.getLiteralName(type);
    directives.push_back(in_quotes.substr(1, in_quotes.size() - 2));
  }
  return suggest(name, directives);
}

}  // namespace

StatementReader::StatementReader(TokenWindow& tokens, const SourceManager& sources, Reporter& reporter)
    : tokens_(&tokens), sources_(&sources), reporter_(&reporter), parser_(&tokens) {
  parser_.removeErrorListeners();
  parser_.setErrorHandler(std::make_shared<antlr4::BailErrorStrategy>());
  parser_.setBuildParseTree(false);
  parser_.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(antlr4::atn::PredictionMode::SLL);
}

const Parser::StatementContext* StatementReader::next() {
  while (!reporter_->is_full()) {
    tokens_->start_statement();
    if (tokens_->LA(1) == Lexer::EOF) break;
    try {
      if (const auto* statement = try_parse()) return dynamic_cast<const Parser::StatementContext*>(statement);
      report_and_skip(tokens_->furthest());
    } catch (const NestedTooDeeply&) {
      skip_from(report_depth());
    }
  }
  return nullptr;
}

const Parser::QueryContext* StatementReader::query() {
  reads_query_ = true;
  try {
    const antlr4::Token* first = tokens_->LT(1);
    if (first->getType() == Lexer::IDENTIFIER && tokens_->text(first) == "?" && tokens_->byte_after(first) == '-' &&
        tokens_->LA(2) == Lexer::MINUS) {
      tokens_->seek(2);
      tokens_->start_statement();
    }
    if (const auto* query = try_parse()) return dynamic_cast<const Parser::QueryContext*>(query);
    if (const std::size_t index = tokens_->furthest(); !report_bad_token(index)) report_unexpected(index);
  } catch (const NestedTooDeeply&) {
    report_depth();
  }
  return nullptr;
}

std::size_t StatementReader::report_depth() {
  const std::size_t last = tokens_->size() - 1;
  reporter_->error(tokens_->span(tokens_->get(last)),
                   fmt::format("brackets and operators are nested more than {} deep", syntax::kMaxDepth));
  return last;
}

const antlr4::ParserRuleContext* StatementReader::try_parse() {
  tokens_->rewind();
  parser_.reset();  // Frees the last statement's contexts.
  try {
    if (reads_query_) return parser_.query();
    return parser_.statement();
  } catch (const antlr4::ParseCancellationException&) {
    return nullptr;
  }
}

void StatementReader::report_and_skip(std::size_t index) {
  if (!report_bad_token(index)) {
    if (report_missing_full_stop(index)) {
      tokens_->seek(index);
      return;
    }
    report_unexpected(index);
  }
  skip_from(std::max<std::size_t>(index, 1));
}

bool StatementReader::report_bad_token(std::size_t index) {
  // A string that runs over a line end and is followed by an error has most likely lost its closing quote.
  for (std::size_t i = 0; i <= index; ++i) {
    const antlr4::Token* token = &tokens_->at(i);
    const bool runs_on = token->getType() == Lexer::STRING && tokens_->text(token).find('\n') != std::string_view::npos;
    if (runs_on || token->getType() == Lexer::UNCLOSED_STRING) {
      reporter_->error(tokens_->span(token), "this string has no closing quote");
      return true;
    }
  }

  const antlr4::Token* token = &tokens_->at(index);
  const Span span = tokens_->span(token);
  if (token->getType() == Lexer::UNCLOSED_COMMENT) {
    reporter_->error(span, "this comment has no closing '*/'");
  } else if (token->getType() == Lexer::STRAY) {
    const auto byte = static_cast<unsigned char>(tokens_->text(token).front());
    reporter_->error(span,
                     std::isprint(byte) != 0
                         ? fmt::format("unexpected character {}", quote(tokens_->text(token)))
                         : fmt::format("unexpected byte 0x{:02X} outside a string or comment", byte),
                     dialect_hints(index));
  } else if (index == 0 && token->getType() == Lexer::DOT &&
             std::isalpha(static_cast<unsigned char>(tokens_->byte_after(token))) != 0) {
    const Span directive{span.begin, tokens_->span(&tokens_->at(1)).end};
    const std::string_view name = sources_->text(directive);
    reporter_->error(directive, "unknown directive " + quote(name), suggest_directive(name, parser_.getVocabulary()));
  } else {
    return false;
  }
  return true;
}

bool StatementReader::report_missing_full_stop(std::size_t index) {
  if (index == 0) return false;
  const antlr4::Token* last = &tokens_->at(index - 1);
  const antlr4::Token* found = &tokens_->at(index);
  const std::size_t type = found->getType();
  const bool starts_statement = type == Lexer::EOF || is_directive(type) || is_unindented_name(found, *tokens_);
  // Elsewhere a dot may be accepted as part of a name.
  const bool in_clause = is_name(tokens_->at(0).getType()) && index > 1;
  if (!starts_statement || !in_clause || !would_accept(index, Lexer::DOT)) return false;

  const std::uint32_t end = tokens_->span(last).end;
  std::vector<std::string> notes;
  if (type != Lexer::EOF)
    notes.push_back("the next statement seems to begin at " + sources_->where(tokens_->span(found)));
  reporter_->error({end, end}, "missing '.' at the end of this fact or rule", std::move(notes));
  return true;
}

void StatementReader::report_unexpected(std::size_t index) {
  const antlr4::Token* token = &tokens_->at(index);
  std::vector<std::string> choices{"a fact, a rule or a directive"};
  if (index > 0 || reads_query_) choices = expected_at(index);
  if (choices.empty() && reads_query_) choices = {"the end of the query"};
  const std::string expected = either(choices);
  if (token->getType() == Lexer::EOF) {
    const std::uint32_t end = index > 0 ? tokens_->span(&tokens_->at(index - 1)).end : tokens_->span(token).begin;
    reporter_->error({end, end},
                     fmt::format("expected {}, but the {} ends", expected, reads_query_ ? "query" : "file"));
    return;
  }

  std::vector<std::string> notes = dialect_hints(index);
  const auto note_if_reserved = [&](std::size_t at) {
    if (is_reserved_word(tokens_->at(at).getType()) && would_accept(at, Lexer::IDENTIFIER)) {
      notes.push_back(quote(tokens_->text(&tokens_->at(at))) + " is a reserved word, and cannot be a name");
    }
  };
  if (index > 0) note_if_reserved(index - 1);
  note_if_reserved(index);
  reporter_->error(tokens_->span(token), fmt::format("expected {}, found {}", expected, quote(tokens_->text(token))),
                   std::move(notes));
}

std::vector<std::string> StatementReader::dialect_hints(std::size_t index) {
  for (std::size_t distance = 0; distance <= std::min(index, kLongestHabit); ++distance) {
    if (const auto hint = dialect_hint(tokens_->text_from(&tokens_->at(index - distance)), distance))
      return {std::string(*hint)};
  }
  return {};
}

void StatementReader::skip_from(std::size_t index) {
  tokens_->seek(index);
  while (true) {
    tokens_->start_statement();
    const antlr4::Token* token = tokens_->LT(1);
    if (token->getType() == Lexer::EOF || is_directive(token->getType())) return;
    tokens_->consume();
    const bool is_full_stop =
        token->getType() == Lexer::DOT && std::isspace(static_cast<unsigned char>(tokens_->byte_after(token))) != 0;
    const antlr4::Token* next = tokens_->LT(1);
    if (is_full_stop && next->getType() != Lexer::DOT_PLAN) return;
    // Declarations and plans end in a parenthesis, with no full stop.
    if (token->getType() == Lexer::RIGHT_PAREN && is_unindented_name(next, *tokens_)) return;
  }
}

bool StatementReader::would_accept(std::size_t index, std::size_t token_type) {
  antlr4::WritableToken& token = tokens_->at(index);
  const std::size_t true_type = token.getType();
  token.setType(token_type);
  try_parse();
  token.setType(true_type);
  return tokens_->furthest() > index;
}

/// ANTLR's own set of expected tokens is that of the last rule it tried. Asking the parser gives the whole set.
std::vector<std::string> StatementReader::expected_at(std::size_t index) {
  if (would_accept(index, Lexer::BANG)) return {"an atom or a comparison"};
  if (would_accept(index, Lexer::NIL) && !would_accept(index, Lexer::EQREL)) return {"an expression"};

  struct Choice {
    std::size_t type;
    std::string_view words;
  };
  constexpr auto kChoices = std::to_array<Choice>({
      {Lexer::IDENTIFIER, "a name"},
      {Lexer::STRING, "a string"},
      {Lexer::INTEGER, "an integer"},
      {Lexer::LEFT_PAREN, "'('"},
      {Lexer::LEFT_BRACKET, "'['"},
      {Lexer::LEFT_BRACE, "'{'"},
      {Lexer::COMMA, "','"},
      {Lexer::SEMICOLON, "';'"},
      {Lexer::COLON, "':'"},
      {Lexer::IF, "':-'"},
      {Lexer::ARROW, "'->'"},
      {Lexer::RIGHT_PAREN, "')'"},
      {Lexer::RIGHT_BRACKET, "']'"},
      {Lexer::RIGHT_BRACE, "'}'"},
      {Lexer::DEBUG_DELTA, "'debug_delta'"},
  });
  std::vector<std::string> expected;
  for (const auto& [type, words] : kChoices) {
    if (would_accept(index, type)) expected.emplace_back(words);
  }
  if (would_accept(index, Lexer::NOT_EQUAL)) {
    expected.emplace_back("a comparison");
  } else {
    if (would_accept(index, Lexer::EQUAL)) expected.emplace_back("'='");
    if (would_accept(index, Lexer::GREATER)) expected.emplace_back("'>'");
    if (expected.empty() && would_accept(index, Lexer::LESS)) expected.emplace_back("'<'");
  }
  // Any name can go on with a dot, which is not worth saying.
  const bool after_name = tokens_->at(index - 1).getType() == Lexer::IDENTIFIER && !would_accept(index, Lexer::STAR);
  if (!after_name && would_accept(index, Lexer::DOT)) expected.emplace_back("'.'");
  return expected;
}

}  // namespace warplog::frontend
