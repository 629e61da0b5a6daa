#include "runtime/io/transfer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

#include "runtime/io/dictionary.hpp"
#include "runtime/io/file_types.hpp"
#include "runtime/numerals.hpp"

namespace warplog::runtime {
namespace {

using frontend::Severity;
using Action = frontend::Directive::Action;
using Medium = Transfer::Medium;

/// Soufflé undoes these escapes once more than a string's own, so that `"\\t"` is a tab too.
std::string unescape_again(std::string_view text) {
  constexpr std::string_view kLetters = "tnr";
  constexpr std::string_view kMeanings = "\t\n\r";
  std::string result;
  for (const char byte : text) {
    if (const std::size_t escape = kLetters.find(byte); escape != std::string_view::npos && result.ends_with('\\')) {
      result.back() = kMeanings[escape];
    } else {
      result += byte;
    }
  }
  return result;
}

/// Gives nothing unless `list` is distinct numbers with colons between them.
std::optional<std::vector<std::size_t>> parse_sources(const std::string& list) {
  std::vector<std::size_t> sources;
  std::istringstream items(list);
  for (std::string item; std::getline(items, item, ':');) {
    frontend::Value field = 0;
    if (parse_numeral(item, frontend::Kind::Number, field) != std::errc{} || field < 0) return std::nullopt;
    sources.push_back(static_cast<std::size_t>(field));
  }
  if (std::set(sources.begin(), sources.end()).size() != sources.size()) return std::nullopt;
  return sources;
}

class Resolver {
 public:
  Resolver(const frontend::Directive& directive, const frontend::Relation& relation,
           std::vector<frontend::Diagnostic>& diagnostics)
      : relation_(relation),
        unused_(directive.parameters),
        diagnostics_(diagnostics),
        transfer_{.action = directive.action, .relation = directive.relation, .position = directive.position} {}

  Transfer resolve() && {
    transfer_.name = take("name").value_or(relation_.name);
    if (transfer_.action == Action::PrintSize) return std::move(transfer_);

    resolve_medium();
    transfer_.compress = take_flag("compress");
    const bool is_json = transfer_.medium == Medium::JsonFile || transfer_.medium == Medium::JsonConsole;
    std::string name = transfer_.name + (is_json ? ".json" : default_ending());
    if (transfer_.compress && !is_input()) name += ".gz";
    if (transfer_.medium == Medium::Sqlite) name = take("dbname").value_or(transfer_.name + ".sqlite");
    transfer_.file = take("filename").value_or(name);
    if (is_json) {
      const std::string format = take("format").value_or("list");
      if (format != "list" && format != "object")
        report(Severity::Error, fmt::format("format={:?} is neither list nor object", format));
      transfer_.as_objects = format == "object";
    }
    if (transfer_.medium == Medium::Parquet && is_input()) resolve_table();
    if (transfer_.medium == Medium::Parquet || transfer_.medium == Medium::Rdf) {
      transfer_.dialect.header = join_column_names("\t");  // For `-D -`.
    } else {
      resolve_dialect();
    }
    if (!is_input() && transfer_.medium == Medium::File) check_ending();
    // An output whose name ends in .gz must be readable as such.
    if (transfer_.medium == Medium::Parquet || transfer_.medium == Medium::Rdf)
      transfer_.compress = transfer_.compress || type_by_name(transfer_.file).is_compressed;
    for (const auto& [key, value] : unused_) {
      report(Severity::Warning, fmt::format("the parameter {} means nothing here, and is ignored", key));
    }
    return std::move(transfer_);
  }

 private:
  void resolve_medium() {
    const std::string console = is_input() ? "stdin" : "stdout";
    const std::map<std::string, Medium> media{{"file", Medium::File},       {console, Medium::Console},
                                              {"sqlite", Medium::Sqlite},   {"parquet", Medium::Parquet},
                                              {"rdf", Medium::Rdf},         {"jsonfile", Medium::JsonFile},
                                              {"json", Medium::JsonConsole}};
    const std::string name = take("IO").value_or("file");
    if (const auto known = media.find(name); known != media.end()) {
      transfer_.medium = known->second;
    } else if (name == "stdoutprintsize" && !is_input()) {
      transfer_.action = Action::PrintSize;
    } else {
      report(Severity::Error,
             fmt::format("IO={:?} is not one of file, {}, sqlite, json, jsonfile, parquet and rdf", name, console));
    }
  }

  [[nodiscard]] const char* default_ending() const {
    if (transfer_.medium == Medium::Parquet) return ".parquet";
    if (transfer_.medium == Medium::Rdf) return ".nt";
    return is_input() ? ".facts" : ".csv";
  }

  void resolve_table() {
    const std::string nulls = take("nulls").value_or("error");
    if (nulls != "error" && nulls != "skip")
      report(Severity::Error, fmt::format("nulls={:?} is neither error nor skip", nulls));
    transfer_.table.skips_nulls = nulls == "skip";

    const std::string list = take("columns").value_or("");
    std::istringstream items(list);
    for (std::string item; std::getline(items, item, ':');) {
      int place = 0;
      const auto [end, error] = std::from_chars(item.data(), item.data() + item.size(), place);
      if (error == std::errc{} && *end == '\0') {
        transfer_.table.columns.emplace_back(place);
      } else {
        transfer_.table.columns.emplace_back(item);
      }
    }
    if (list.empty() || transfer_.table.columns.size() == relation_.columns.size()) return;
    report(Severity::Error, fmt::format("columns={:?} must give a name, or a place counted from 0, for each of the {} "
                                        "columns of {}, separated by colons",
                                        list, relation_.columns.size(), relation_.name));
  }

  void check_ending() {
    const FileType type = type_by_name(transfer_.file);
    if (type.medium == Medium::File && type.unsupported.empty()) return;
    report(Severity::Warning, fmt::format("{} gets delimited text, whatever its name says; IO chooses the format",
                                          transfer_.file.native()));
  }

  void resolve_dialect() {
    Dialect& dialect = transfer_.dialect;
    dialect.rfc4180 = take_flag("rfc4180");
    dialect.headers = take_flag("headers");
    const std::optional<std::string> delimiter = take("delimiter");
    dialect.names_delimiter = delimiter || dialect.rfc4180;
    dialect.delimiter = unescape_again(delimiter.value_or(dialect.rfc4180 ? "," : "\t"));
    if (dialect.rfc4180 && dialect.delimiter.find('"') != std::string::npos) {
      report(Severity::Error, "with rfc4180=true, the delimiter cannot hold a quotation mark");
    }
    if (is_input()) {
      resolve_reading(dialect);
    } else {
      // As in Soufflé, the comma that rfc4180 implies does not reach the header.
      dialect.header = take("attributeNames").value_or(join_column_names(delimiter ? dialect.delimiter : "\t"));
    }
  }

  void resolve_reading(Dialect& dialect) {
    dialect.is_verbatim = take_flag("verbatim");
    if (dialect.delimiter.empty()) report(Severity::Error, "the delimiter of an input cannot be empty");
    if (transfer_.medium == Medium::Console && std::exchange(dialect.headers, false)) {
      report(Severity::Warning, "headers=true skips no line of standard input");
    }

    dialect.sources.resize(relation_.columns.size());
    std::iota(dialect.sources.begin(), dialect.sources.end(), 0);
    const std::string list = take("columns").value_or("");
    if (list.empty()) return;
    if (const auto sources = parse_sources(list); sources && sources->size() == dialect.sources.size()) {
      dialect.sources = *sources;
    } else {
      report(Severity::Error, fmt::format("columns={:?} must name a different field for each of the {} columns of {}, "
                                          "counted from 0 and separated by colons",
                                          list, relation_.columns.size(), relation_.name));
    }
  }

  [[nodiscard]] std::string join_column_names(std::string_view delimiter) const {
    std::string names;
    std::string_view separator;
    for (const frontend::Column& column : relation_.columns) {
      names.append(std::exchange(separator, delimiter)).append(column.name);
    }
    return names;
  }

  std::optional<std::string> take(const std::string& key) {
    auto parameter = unused_.extract(key);
    return parameter ? std::optional(std::move(parameter.mapped())) : std::nullopt;
  }

  bool take_flag(const std::string& key) {
    const std::string value = take(key).value_or("false");
    if (value != "true" && value != "false") {
      report(Severity::Warning, fmt::format("{}={:?} is neither true nor false, and counts as false", key, value));
    }
    return value == "true";
  }

  void report(Severity severity, std::string message) {
    diagnostics_.push_back({.severity = severity, .position = transfer_.position, .message = std::move(message)});
  }

  [[nodiscard]] bool is_input() const { return transfer_.action == Action::Input; }

  const frontend::Relation& relation_;
  std::map<std::string, std::string> unused_;
  std::vector<frontend::Diagnostic>& diagnostics_;
  Transfer transfer_;
};

}  // namespace

std::string why_unfit(const Transfer& transfer, const frontend::Relation& relation) {
  const std::vector<frontend::Column>& columns = relation.columns;
  if (transfer.medium == Medium::Sqlite && (columns.empty() || std::ranges::any_of(columns, is_compound)))
    return "IO=sqlite needs one or more columns, all numbers or symbols; IO=jsonfile holds any";
  if (transfer.medium == Medium::Parquet && columns.empty()) return "IO=parquet needs one or more columns";
  if (transfer.medium == Medium::Rdf && (columns.size() != 3 || !std::ranges::all_of(columns, is_symbol)))
    return "IO=rdf needs three symbol columns: subject, predicate and object";
  return {};
}

std::vector<Transfer> resolve_transfers(const frontend::Program& program,
                                        std::vector<frontend::Diagnostic>& diagnostics) {
  std::vector<Transfer> transfers;
  transfers.reserve(program.directives.size());
  for (const frontend::Directive& directive : program.directives) {
    transfers.push_back(Resolver(directive, program.relations[directive.relation], diagnostics).resolve());
  }
  return transfers;
}

}  // namespace warplog::runtime
