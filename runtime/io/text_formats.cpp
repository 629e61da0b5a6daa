#include "runtime/io/text_formats.hpp"

#include <fmt/format.h>

#include <numeric>
#include <ostream>
#include <stdexcept>
#include <string>
#include <utility>

#include "runtime/io/heading.hpp"
#include "runtime/io/input_bytes.hpp"
#include "runtime/io/text_reader.hpp"
#include "runtime/io/text_writer.hpp"
#include "warplog/errors.hpp"

namespace warplog::runtime {
namespace {

using frontend::Relation;

constexpr std::string_view kSingleRule = "---------------\n";
constexpr std::string_view kDoubleRule = "===============\n";

Warnings read_file(const Transfer& transfer, const Relation& relation, const Origin& origin, Dictionary& dictionary,
                   const RowSink& sink) {
  const std::filesystem::path file = origin.directory / transfer.file;
  return read_text(open_file(file, relation), file.native(), relation, transfer.dialect, origin, dictionary, sink);
}

Warnings read_console(const Transfer& transfer, const Relation& relation, const Origin& origin, Dictionary& dictionary,
                      const RowSink& sink) {
  return read_text(open_input(origin.console, "<stdin>", relation), "<stdin>", relation, transfer.dialect, origin,
                   dictionary, sink);
}

/// What an import would skip as the header of a text that starts so.
std::string_view header_to_import(std::string_view start, const Relation& relation, Dialect dialect) {
  dialect.sources.resize(relation.columns.size());
  std::iota(dialect.sources.begin(), dialect.sources.end(), 0);
  return find_heading(start, relation, dialect).header;
}

void write_file(const Transfer& transfer, const Relation& relation, const RowSource& rows, const Dictionary& dictionary,
                Destination& destination) {
  StagedFile& file = destination.add_file(transfer);
  if (transfer.dialect.headers) file.write(transfer.dialect.header + '\n');
  // An import would skip a row that has the columns' names. A copy of it serves as the header, and adds no row for a
  // reader that expects none.
  bool may_need_header = transfer.dialect.header_policy == Dialect::HeaderPolicy::Detect;
  const auto write = [&](std::string_view block) {
    if (!block.empty() && std::exchange(may_need_header, false))
      file.write(header_to_import(block, relation, transfer.dialect));
    file.write(block);
  };
  if (!write_lines(rows, relation, transfer.dialect, dictionary, destination, write)) {
    destination.warnings.push_back(
        fmt::format("{}: warning: a symbol holds a delimiter or a line break, so this file will not read back as it "
                    "was; write it with rfc4180=true",
                    transfer.file.native()));
  }
  file.close();
}

void write_console(const Transfer& transfer, const Relation& relation, const RowSource& rows,
                   const Dictionary& dictionary, Destination& destination) {
  std::ostream& console = destination.console;
  console << kSingleRule << transfer.name << '\n';
  if (transfer.dialect.headers) console << transfer.dialect.header << '\n';
  console << kDoubleRule;
  write_lines(rows, relation, transfer.dialect, dictionary, destination,
              [&](std::string_view block) { check_console(console << block); });
  console << kDoubleRule;
}

}  // namespace

const Format kTextFile{read_file, write_file};
const Format kTextConsole{read_console, write_console};

}  // namespace warplog::runtime
