#include "modules/rdf.hpp"

#include <serd/serd.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>

#include "support/utf8.hpp"

namespace warplog::modules {
namespace {

constexpr std::size_t kPageBytes = 4096;
/// serd recurses into brackets without a limit.
constexpr std::uintptr_t kMostStackBytes = 128 << 10;
constexpr std::string_view kStringType = "^^<http://www.w3.org/2001/XMLSchema#string>";
constexpr std::string_view kIntegerType = "^^<http://www.w3.org/2001/XMLSchema#integer>";
constexpr const char* kLabelClash = "labels such as _:b1 and _:B1 cannot be told apart; rename one kind";

std::string_view text_of(const SerdNode& node) { return {reinterpret_cast<const char*>(node.buf), node.n_bytes}; }
std::string_view text_of(const SerdChunk& chunk) { return {reinterpret_cast<const char*>(chunk.buf), chunk.len}; }

/// Frees a node that serd has made.
struct OwnedNode {
  ~OwnedNode() { serd_node_free(&node); }
  SerdNode node;
};

/// For each byte, whether it is a control character or one of `others`.
constexpr std::array<bool, 256> escaped_bytes(std::string_view others) {
  std::array<bool, 256> table{};
  std::fill_n(table.begin(), ' ', true);
  for (const char byte : others) table.at(static_cast<unsigned char>(byte)) = true;
  return table;
}

void append_escaped(std::string_view text, bool is_iri, std::string& term) {
  static constexpr auto kInIris = escaped_bytes(" <>\"{}|^`\\");
  static constexpr auto kInLiterals = escaped_bytes("\"\\\x7f");
  constexpr std::string_view kShort = "\b\t\n\f\r\"\\";
  constexpr std::string_view kLetters = "btnfr\"\\";
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  const auto& is_escaped = is_iri ? kInIris : kInLiterals;
  while (true) {
    const auto* const next =
        std::ranges::find_if(text, [&](char byte) { return is_escaped[static_cast<unsigned char>(byte)]; });
    term.append(text.begin(), next);
    if (next == text.end()) return;
    if (const std::size_t letter = kShort.find(*next); !is_iri && letter != std::string_view::npos) {
      term += {'\\', kLetters[letter]};
    } else {
      term += {'\\', 'u', '0', '0', kDigits[*next / 16], kDigits[*next % 16]};
    }
    text = {next + 1, text.end()};
  }
}

/// Whether the text has `start` and then a digit.
bool has_numbered(std::string_view text, std::string_view start) {
  for (std::size_t at = text.find(start); at != std::string_view::npos; at = text.find(start, at + 1)) {
    if (text.substr(at + start.size(), 1).find_first_of("0123456789") == 0) return true;
  }
  return false;
}

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

/// Whether the text may have an integer directly before the dot that ends a statement.
bool has_integer_before_dot(std::string_view text) {
  for (std::size_t dot = text.find('.', 1); dot != std::string_view::npos; dot = text.find('.', dot + 1)) {
    if (!is_digit(text[dot - 1]) || (dot + 1 < text.size() && is_digit(text[dot + 1]))) continue;
    const std::size_t before = text.find_last_not_of("0123456789", dot - 1);
    if (before != std::string_view::npos && std::isalpha(static_cast<unsigned char>(text[before])) == 0) return true;
  }
  return false;
}

class Parser {
 public:
  /// With pages of one byte it is slow, but knows where it is in the text, which serd does not tell.
  Parser(const RdfText& source, std::size_t page_bytes, TripleSink* sink, Failure& failure)
      : source_(source), page_bytes_(page_bytes), sink_(sink), failure_(failure) {}

  bool parse() {
    const OwnedNode base{source_.is_turtle ? serd_node_new_file_uri(reinterpret_cast<const std::uint8_t*>(source_.path),
                                                                    nullptr, nullptr, true)
                                           : SERD_NODE_NULL};
    names_.reset(serd_env_new(source_.is_turtle ? &base.node : nullptr));
    const std::unique_ptr<SerdReader, void (*)(SerdReader*)> reader(
        serd_reader_new(source_.is_turtle ? SERD_TURTLE : SERD_NTRIPLES, this, nullptr, on_base, on_prefix,
                        on_statement, nullptr),
        serd_reader_free);
    if (!names_ || !reader) throw std::bad_alloc();
    serd_reader_set_strict(reader.get(), true);
    serd_reader_set_error_sink(reader.get(), on_error, this);
    const SerdStatus status =
        serd_reader_read_source(reader.get(), on_read, [](void*) { return 0; }, this, nullptr, page_bytes_);
    if (status > SERD_FAILURE) fail(reinterpret_cast<const char*>(serd_strerror(status)));
    return !has_failed_;
  }

  [[nodiscard]] bool was_stopped() const { return was_stopped_; }

 private:
  static Parser& self(void* handle) { return *static_cast<Parser*>(handle); }

  static std::size_t on_read(void* buffer, std::size_t /*size*/, std::size_t count, void* handle) {
    Parser& parser = self(handle);
    count = parser.has_failed_ ? 0 : parser.source_.text.copy(static_cast<char*>(buffer), count, parser.position_);
    parser.position_ += count;
    return count;
  }

  static SerdStatus on_base(void* handle, const SerdNode* iri) {
    return serd_env_set_base_uri(self(handle).names_.get(), iri);
  }

  static SerdStatus on_prefix(void* handle, const SerdNode* name, const SerdNode* iri) {
    return serd_env_set_prefix(self(handle).names_.get(), name, iri);
  }

  static SerdStatus on_error(void* handle, const SerdError* error) {
    Failure cause;
    std::vsnprintf(cause.message.data(), cause.message.size(), error->fmt, *error->args);
    std::string_view text = cause.text();
    if (text.ends_with('\n')) text.remove_suffix(1);
    self(handle).fail(error->status == SERD_ERR_ID_CLASH ? kLabelClash : text, error->line);
    return SERD_SUCCESS;
  }

  static SerdStatus on_statement(void* handle, SerdStatementFlags /*flags*/, const SerdNode* graph,
                                 const SerdNode* subject, const SerdNode* predicate, const SerdNode* object,
                                 const SerdNode* datatype, const SerdNode* language) {
    Parser& parser = self(handle);
    try {
      if (graph != nullptr) throw std::runtime_error("found a named graph, which a triple cannot hold");
      if (!parser.has_failed_) parser.add({subject, predicate, object}, datatype, language);
    } catch (const std::exception& error) {
      parser.fail(error.what());
    }
    return parser.has_failed_ ? SERD_ERR_BAD_SYNTAX : SERD_SUCCESS;
  }

  void add(const std::array<const SerdNode*, 3>& nodes, const SerdNode* datatype, const SerdNode* language) {
    if (stack_start_ - reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) > kMostStackBytes)
      throw std::runtime_error("brackets are nested too deeply");
    for (std::size_t at = 0; at < nodes.size(); ++at) {
      terms_[at].clear();
      append_node(*nodes[at], terms_[at]);
    }
    std::string& object = terms_.back();
    if (language != nullptr) {
      object.append("@").append(text_of(*language));
    } else if (datatype != nullptr) {
      append_node(*datatype, object.append("^^"));
      if (object.ends_with(kStringType)) object.resize(object.size() - kStringType.size());
    } else if (is_integer_before_dot(*nodes.back())) {
      object.append(kIntegerType);
    }
    // serd lets surrogates and overlong forms by.
    if (!std::ranges::all_of(terms_, is_utf8))
      throw std::runtime_error("found a surrogate, or bytes that are not UTF-8");
    if (sink_ != nullptr && !sink_->add({terms_[0], terms_[1], terms_[2]})) has_failed_ = was_stopped_ = true;
  }

  /// serd 0.30 gives `42.` no datatype. It has then read the dot and, if there is one, the next byte.
  [[nodiscard]] bool is_integer_before_dot(const SerdNode& node) const {
    if (page_bytes_ != 1 || node.type != SERD_LITERAL || node.n_bytes == 0 || !is_digit(text_of(node).back()))
      return false;
    const std::string written = std::string(text_of(node)) + '.';
    return source_.text.substr(0, position_).ends_with(written) ||
           source_.text.substr(0, position_ - 1).ends_with(written);
  }

  void append_node(const SerdNode& node, std::string& term) const {
    if (node.type == SERD_BLANK) {
      if (mixes_labels_ && has_numbered(text_of(node).substr(0, 2), "B")) throw std::runtime_error(kLabelClash);
      term.append("_:").append(source_.blank_prefix).append(text_of(node));
      return;
    }
    const bool is_iri = node.type != SERD_LITERAL;
    term += is_iri ? '<' : '"';
    if (node.type == SERD_CURIE) {
      SerdChunk prefix{};
      SerdChunk suffix{};
      if (serd_env_expand(names_.get(), &node, &prefix, &suffix) != SERD_SUCCESS)
        throw std::runtime_error("the prefix of " + std::string(text_of(node)) + " is not declared");
      append_escaped(text_of(prefix), true, term);
      append_escaped(text_of(suffix), true, term);
    } else if (is_iri && !serd_uri_string_has_scheme(node.buf)) {
      const OwnedNode resolved{source_.is_turtle ? serd_env_expand_node(names_.get(), &node) : SERD_NODE_NULL};
      if (resolved.node.buf == nullptr) throw std::runtime_error("<" + std::string(text_of(node)) + "> is relative");
      append_escaped(text_of(resolved.node), true, term);
    } else {
      append_escaped(text_of(node), is_iri, term);
    }
    term += is_iri ? '>' : '"';
  }

  /// The first failure is the cause of the others.
  void fail(std::string_view message, std::size_t line = 0) {
    if (has_failed_) return;
    has_failed_ = true;
    failure_.set(message);
    failure_.line = line;
    // serd reads one byte ahead.
    if (line == 0 && page_bytes_ == 1 && position_ > 0)
      failure_.line = 1 + static_cast<std::size_t>(std::ranges::count(source_.text.substr(0, position_ - 1), '\n'));
  }

  const RdfText& source_;
  std::size_t page_bytes_;
  TripleSink* sink_;
  Failure& failure_;
  // serd names Turtle's unlabelled nodes b1, b2 and so on, and reads _:b1 as _:B1 to keep out of their way.
  bool mixes_labels_ = source_.is_turtle && has_numbered(source_.text, "_:B") && has_numbered(source_.text, "_:b");
  std::uintptr_t stack_start_ = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  std::unique_ptr<SerdEnv, void (*)(SerdEnv*)> names_{nullptr, serd_env_free};
  std::array<std::string, 3> terms_;
  std::size_t position_ = 0;
  bool has_failed_ = false;
  bool was_stopped_ = false;
};

bool parse(const RdfText& source, TripleSink& sink, Failure& failure) noexcept {
  try {
    Parser parser(source, source.is_turtle && has_integer_before_dot(source.text) ? 1 : kPageBytes, &sink, failure);
    if (parser.parse()) return true;
    if (failure.line == 0 && !parser.was_stopped()) Parser(source, 1, nullptr, failure).parse();
  } catch (const std::exception& error) {
    failure.set(error.what());
  }
  return false;
}

constexpr Rdf kRdf{parse};

}  // namespace
}  // namespace warplog::modules

WARPLOG_MODULE_ENTRY warplog_rdf_1() { return &warplog::modules::kRdf; }
