#include "runtime/directives.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <iostream>
#include <iterator>

#include "frontend/print.hpp"
#include "runtime/evaluation/backends.hpp"
#include "runtime/io/column_guess.hpp"
#include "runtime/io/file_types.hpp"
#include "runtime/io/parquet_format.hpp"
#include "runtime/writing.hpp"

namespace warplog::runtime {
namespace {

using Action = frontend::Directive::Action;

void load(Session& session, const Transfer& transfer, const Origin& origin, const InputReader& read, bool has_outputs,
          Warnings& warnings) {
  const frontend::Relation& relation = session.program().relations[transfer.relation];
  Dictionary dictionary = session.open_dictionary();
  const auto give = [&](std::span<const frontend::Value> values, std::uint64_t count) {
    session.evaluator_so_far().give(transfer.relation, values, count);
  };
  try {
    std::ranges::move(read(transfer, relation, origin, dictionary, give), std::back_inserter(warnings));
  } catch (const InputError& error) {
    // Soufflé never reads such an input, so programs come without its file.
    std::error_code ignored;
    const bool is_missing = transfer.uses_file() && !std::filesystem::exists(origin.directory / transfer.file, ignored);
    if (relation.is_observed || !(session.shortcuts().skips_unobserved || (is_missing && has_outputs))) throw;
    warnings.push_back(fmt::format("going on without an input that no output needs: {}", error.what()));
  }
}

FileType supported_type(Action action, const std::filesystem::path& file) {
  const bool reads = action == Action::Input;
  FileType type = reads ? type_of_input(file) : type_by_name(file);
  if (type.unsupported.empty()) return type;
  const std::string message = fmt::format(
      "cannot {} {}: {} files are not supported; use .tsv, .json, .parquet or .sqlite, or a data frame in Python",
      reads ? "read" : "write", file.string(), type.unsupported);
  if (reads) throw InputError(message);
  throw OutputError(message);
}

/// None if the file does not tell them.
std::vector<frontend::Kind> kinds_in(const std::filesystem::path& file, const std::string& relation) {
  switch (supported_type(Action::Input, file).medium) {
    case Transfer::Medium::File:
      return guess_columns(file, relation);
    case Transfer::Medium::Parquet:
      return parquet_kinds(file, relation);
    case Transfer::Medium::Rdf:
      return {frontend::Kind::Symbol, frontend::Kind::Symbol, frontend::Kind::Symbol};
    default:
      return {};
  }
}

/// For a file that tells its columns, and a name that is a plain word. Otherwise the relation stays unknown.
void declare_from(Session& session, const std::string& relation, const std::filesystem::path& file) {
  const auto is_letter = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_' || byte == '?'; };
  if (!std::ranges::all_of(relation, is_letter)) return;
  std::vector<std::string> columns;
  for (const frontend::Kind kind : kinds_in(file, relation))
    columns.push_back(fmt::format("x{}: {}", columns.size() + 1, frontend::spelling(kind)));
  if (!columns.empty()) session.add({fmt::format(".decl {}({})", relation, fmt::join(columns, ", "))});
}

}  // namespace

Transfer sent_to_console(Transfer transfer) {
  transfer.medium = Transfer::Medium::Console;
  transfer.dialect.headers = true;
  return transfer;
}

Transfer transfer_for_file(const Session& session, Action action, RelationId relation,
                           const std::filesystem::path& file) {
  frontend::Program program{.directives = {{action, 0, {{"filename", file.string()}}}}};
  const frontend::Relation& declared = session.program().relations[relation];
  program.relations.push_back({declared.name, declared.columns});
  std::map<std::string, std::string>& parameters = program.directives.front().parameters;
  const FileType type = supported_type(action, file);
  if (type.medium == Transfer::Medium::JsonFile) parameters["IO"] = "jsonfile";
  if (type.medium == Transfer::Medium::Parquet) parameters["IO"] = "parquet";
  if (type.medium == Transfer::Medium::Rdf) parameters["IO"] = "rdf";
  if (type.is_compressed) parameters["compress"] = "true";
  if (type.medium == Transfer::Medium::Sqlite) {
    parameters["IO"] = "sqlite";
    if (declared.columns.empty() || std::ranges::any_of(declared.columns, is_compound))
      throw UsageError("SQLite needs one or more columns, all numbers or symbols; a .json file holds any");
  }
  std::vector<frontend::Diagnostic> ignored;
  Transfer transfer = resolve_transfers(program, ignored).front();
  transfer.relation = relation;
  if (const std::string cause = why_unfit(transfer, declared); !cause.empty())
    throw UsageError(fmt::format("{} does not suit {}: {}", file.native(), declared.name, cause));
  return transfer;
}

Warnings read_input(const Transfer& transfer, const frontend::Relation& relation, const Origin& origin,
                    Dictionary& dictionary, const RowSink& sink) {
  return format_of(transfer.medium).read(transfer, relation, origin, dictionary, sink);
}

void load_inputs(Session& session, std::span<const Transfer> transfers, const std::filesystem::path& directory,
                 std::istream& console, const InputReader& read) {
  const TraceRange range("load");
  const Origin origin{directory, console, count_threads(session.options().threads)};
  // Without an output, the user loads inputs in order to query them, so a missing file is an error.
  const auto is_input = [](const Transfer& transfer) { return transfer.action == Action::Input; };
  const bool has_outputs = !std::ranges::all_of(transfers, is_input);
  Warnings warnings;
  session.atomically([&] {
    for (Transfer transfer : transfers) {
      if (!is_input(transfer)) continue;
      if (transfer.file.extension() == ".facts" && is_saved_directory((directory / transfer.file).parent_path())) {
        transfer.dialect.is_verbatim = true;
        transfer.dialect.header_policy = Dialect::HeaderPolicy::Warn;
      }
      load(session, transfer, origin, read, has_outputs, warnings);
    }
    session.evaluator();
  });
  std::ranges::move(warnings, std::back_inserter(session.load_warnings));
}

void import_file(Session& session, const std::string& relation, const std::filesystem::path& file) {
  session.atomically([&] {
    const bool is_declared = std::ranges::count(session.program().relations, relation, &frontend::Relation::name) > 0;
    if (!is_declared) declare_from(session, relation, file);
    Transfer transfer = transfer_for_file(session, Action::Input, session.find(relation), file);
    transfer.dialect.header_policy = is_declared ? Dialect::HeaderPolicy::Detect : Dialect::HeaderPolicy::Undeclared;
    load_inputs(session, {&transfer, 1}, "", std::cin);
  });
}

Warnings write_outputs(Session& session, std::span<const Transfer> transfers,
                       const std::optional<std::filesystem::path>& directory, std::ostream& console,
                       const std::stop_token& stop) {
  const TraceRange range("write");
  Evaluator& evaluator = session.current_evaluator();
  Destination destination{directory.value_or(""), console, count_threads(session.options().threads), stop};
  for (const Transfer& transfer : transfers) {
    if (transfer.action == Action::Output) {
      write_rows(session, directory ? transfer : sent_to_console(transfer), Part::AllRows, destination, stop);
    } else if (transfer.action == Action::PrintSize) {
      console << transfer.name << '\t' << evaluator.size(transfer.relation) << '\n';
    }
  }
  check_console(console.flush());
  destination.publish();
  return std::move(destination.warnings);
}

}  // namespace warplog::runtime
