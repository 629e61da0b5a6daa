#include "runtime/io/rdf_format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "modules/rdf.hpp"
#include "runtime/io/bad_fact.hpp"
#include "runtime/io/file_types.hpp"
#include "runtime/io/modules.hpp"
#include "runtime/io/ordered_work.hpp"
#include "runtime/io/text_buffer.hpp"
#include "support/byte_order_mark.hpp"

namespace warplog::runtime {
namespace {

namespace fs = std::filesystem;
using frontend::Relation;
using frontend::Value;
using modules::Rdf;
using modules::Triple;

constexpr std::size_t kTerms = std::tuple_size_v<Triple>;
constexpr std::size_t kPieceBytes = 4 << 20;
constexpr std::size_t kValuesPerChunk = kTerms << 16;

/// Gives the failure, if the text has one. What `add` throws is kept from the module, and comes out of here.
template <class Add>
std::optional<modules::Failure> parse(const Rdf& rdf, const modules::RdfText& source, const Add& add) {
  struct Sink : modules::TripleSink {
    explicit Sink(const Add& function) : function(function) {}
    bool add(const Triple& triple) noexcept override {
      try {
        function(triple);
      } catch (...) {
        thrown = std::current_exception();
      }
      return !thrown;
    }
    const Add& function;
    std::exception_ptr thrown;
  } sink(add);
  modules::Failure failure;
  const bool is_sound = rdf.parse(source, sink, failure);
  if (sink.thrown) std::rethrow_exception(sink.thrown);
  return is_sound ? std::nullopt : std::optional(failure);
}

class Reader {
 public:
  Reader(const fs::path& file, const Relation& relation)
      : file_(file), absolute_(fs::absolute(file).lexically_normal()), bytes_(open_file(file, relation)) {
    std::string_view text = bytes_.view();
    if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    refuse_other_formats(text.substr(0, kPieceBytes), relation);
    try {
      rdf_ = &load_module<Rdf>();
    } catch (const std::runtime_error& cause) {
      throw unreadable(file.native(), relation, cause.what());
    }
    // Two files share no blank node, but one file gives the same ones wherever and whenever it is read.
    const std::size_t scope = std::hash<std::string_view>{}(text) ^ std::hash<std::string>{}(file.filename());
    blank_prefix_ = fmt::format("f{:016x}_", scope);
    whole_ = {text, !is_named_n_triples(file), absolute_.c_str(), blank_prefix_};
  }

  void read(unsigned threads, Dictionary& dictionary, const RowSink& sink) const {
    whole_.is_turtle ? read_whole(dictionary, sink) : read_by_lines(threads, dictionary, sink);
  }

 private:
  struct Part {
    SymbolTable terms;
    std::vector<Value> values;
  };

  void refuse_other_formats(std::string_view start, const Relation& relation) const {
    if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
      throw unreadable(file_.native(), relation, "it is UTF-16; save it as UTF-8");
    start.remove_prefix(std::min(start.size(), start.find_first_not_of(" \t\r\n")));
    for (const std::string_view markup : {"<?xml", "<!DOCTYPE ", "<!doctype ", "<rdf:RDF", "<html", "{"}) {
      if (start.starts_with(markup))
        throw unreadable(file_.native(), relation, "it is XML, HTML or JSON; convert it to Turtle or N-Triples");
    }
  }

  void read_whole(Dictionary& dictionary, const RowSink& sink) const {
    std::vector<Value> values;
    const auto flush = [&] {
      sink(values, values.size() / kTerms);
      values.clear();
    };
    parse_piece(whole_.text, [&](const Triple& triple) {
      for (const std::string_view term : triple) values.push_back(dictionary.intern(term));
      if (values.size() == kValuesPerChunk) flush();
    });
    flush();
  }

  /// Taking the parts in order numbers the terms as one reader would have.
  void read_by_lines(unsigned threads, Dictionary& dictionary, const RowSink& sink) const {
    OrderedWork<Part> work(threads, [&](Part part) {
      const std::vector<Value> numbers = dictionary.intern_all(part.terms);
      for (Value& value : part.values) value = numbers[value];
      sink(part.values, part.values.size() / kTerms);
    });
    for (std::string_view rest = whole_.text; !rest.empty();) {
      const std::string_view piece = rest.substr(0, std::min(rest.find('\n', kPieceBytes), rest.size() - 1) + 1);
      rest.remove_prefix(piece.size());
      work.add([this, piece] {
        Part part;
        parse_piece(piece, [&](const Triple& triple) {
          for (const std::string_view term : triple) part.values.push_back(part.terms.intern(term));
        });
        bytes_.put_aside(piece);
        return part;
      });
    }
    work.finish();
  }

  template <class Add>
  void parse_piece(std::string_view piece, const Add& add) const {
    modules::RdfText source = whole_;
    source.text = piece;
    // serd takes a NUL between statements for the end of the file.
    if (const std::size_t nul = piece.find('\0'); nul != std::string_view::npos)
      fail(piece.substr(nul), 1, "found a NUL byte; a literal spells it \\u0000");
    if (const auto failure = parse(*rdf_, source, add)) fail(piece, failure->line, failure->text());
  }

  /// The line is counted from the one in which `part` starts.
  [[noreturn]] void fail(std::string_view part, std::size_t line, std::string_view cause) const {
    const auto before = static_cast<std::size_t>(std::count(whole_.text.data(), part.data(), '\n'));
    throw InputError(fmt::format("{}:{}: error: bad {}: {}", file_.native(), before + std::max<std::size_t>(line, 1),
                                 whole_.is_turtle ? "Turtle" : "N-Triples", cause));
  }

  fs::path file_;
  fs::path absolute_;
  InputBytes bytes_;
  const Rdf* rdf_ = nullptr;
  std::string blank_prefix_;
  modules::RdfText whole_;
};

/// Has each symbol parsed once, so that only what reads back is written.
class Speller {
 public:
  Speller(const Rdf& rdf, const Dictionary& dictionary) : rdf_(rdf), dictionary_(dictionary) {}

  /// Throws BadFact.
  std::string_view spell(Value symbol) {
    const std::string_view text = dictionary_.text(symbol);
    const auto at = static_cast<std::size_t>(symbol);
    if (at >= is_canonical_.size()) is_canonical_.resize(2 * at + 1);
    if (is_canonical_[at]) return text;
    if (const auto known = respelled_.find(symbol); known != respelled_.end()) return known->second;
    std::string canonical = canonical_form(text);
    is_canonical_[at] = canonical == text;
    if (is_canonical_[at]) return text;
    return respelled_[symbol] = std::move(canonical);
  }

 private:
  [[nodiscard]] std::string canonical_form(std::string_view text) const {
    // The second triple is lost if the symbol ends the first and starts a comment.
    const std::string line = fmt::format("<a:s> <a:p> {} . <a:s> <a:p> <a:o> .\n", text);
    std::vector<std::string> objects;
    const auto failure = parse(rdf_, {line}, [&](const Triple& triple) { objects.emplace_back(triple.back()); });
    if (failure || objects.size() != 2)
      throw BadFact::expected(R"(a term such as <http://a.example/b>, _:label or "text")", text);
    return std::move(objects.front());
  }

  const Rdf& rdf_;
  const Dictionary& dictionary_;
  std::vector<bool> is_canonical_;
  std::unordered_map<Value, std::string> respelled_;
};

void append_term(std::size_t column, std::string_view term, TextBuffer& out) {
  if (column == 0 && term.starts_with('"')) throw BadFact::expected("an IRI or a blank node as the subject", term);
  if (column == 1 && !term.starts_with('<')) throw BadFact::expected("an IRI as the predicate", term);
  out.append(term).append(column + 1 == kTerms ? " .\n" : " ");
}

void write(const Transfer& transfer, const Relation& relation, const RowSource& rows, const Dictionary& dictionary,
           Destination& destination) {
  const auto unwritable = [&](std::string_view cause) {
    return OutputError(fmt::format("cannot write {}: {}", (destination.directory / transfer.file).native(), cause));
  };
  const Rdf* rdf = nullptr;
  try {
    rdf = &load_module<Rdf>();
  } catch (const std::runtime_error& cause) {
    throw unwritable(cause.what());
  }
  Speller speller(*rdf, dictionary);
  StagedFile& file = destination.add_file(transfer);
  TextBuffer out(destination.buffer_bytes, [&](std::string_view block) { file.write(block); });
  rows([&](std::span<const Value> values, std::uint64_t /*count*/) {
    for (std::size_t at = 0; at < values.size(); ++at) {
      const std::size_t column = at % kTerms;
      try {
        append_term(column, speller.spell(values[at]), out);
      } catch (const BadFact& cause) {
        throw unwritable(fmt::format("column {} ({}) of {}: {}", column + 1, relation.columns[column].name,
                                     relation.name, cause.what()));
      }
    }
  });
  out.flush();
  file.close();
}

Warnings read(const Transfer& transfer, const Relation& relation, const Origin& origin, Dictionary& dictionary,
              const RowSink& sink) {
  Reader(origin.directory / transfer.file, relation).read(origin.threads, dictionary, sink);
  return {};
}

}  // namespace

const Format kRdf{read, write};

}  // namespace warplog::runtime
