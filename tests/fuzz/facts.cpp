// Any bytes as facts: a reader gives rows that can be written again, or an InputError. The first byte chooses the
// relation, and the second how it is read.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include "frontend/compile.hpp"
#include "runtime/io/format.hpp"

namespace warplog::runtime {
namespace {

constexpr const char* kTypes = R"(
  .type List = [head: number, tail: List]
  .type Pair = [name: symbol, weight: float]
  .type Empty = []
  .type Colour = Red {} | Green {}
  .type Tree = Leaf {} | Name {name: symbol} | Node {left: Tree, pair: Pair, right: Tree}
)";

// seed.py has a row for each relation, and the last dialect's number.
constexpr std::array kColumns = {
    "",
    "a: number",
    "a: symbol",
    "a: number, b: number",
    "a: symbol, b: symbol",
    "a: symbol, b: unsigned, c: float",
    "a: List, b: Empty",
    "a: Pair, b: symbol",
    "a: Colour, b: Tree",
};
constexpr std::array kDialects = {
    "IO=stdin",
    "IO=file, headers=true",
    "IO=stdin, rfc4180=true",
    "IO=file, rfc4180=true, headers=true, delimiter=\"; \"",
    "IO=stdin, delimiter=\",\"",
    "IO=stdin, delimiter=\" \"",
    "IO=stdin, delimiter=\"::\"",
    "IO=stdin, columns=",
    "IO=json",
};

/// A program that reads each relation in each dialect.
struct Readers {
  Readers() {
    std::string text = kTypes;
    for (std::size_t shape = 0; shape < kColumns.size(); ++shape) {
      const std::string name = "r" + std::to_string(shape);
      const std::string columns = kColumns[shape];
      text += ".decl " + name + "(" + columns + ")\n";
      for (std::string dialect : kDialects) {
        if (dialect.ends_with('=')) {
          constexpr std::array kPicked = {"\"\"", "\"1\"", "\"2:0\"", "\"1:3:0\""};
          dialect += kPicked.at(std::ranges::count(columns, ':'));
        }
        text += ".input " + name + "(" + dialect + ")\n";
      }
    }
    program = frontend::compile_text(text, "readers.dl").program.value();
    std::vector<frontend::Diagnostic> diagnostics;
    transfers = resolve_transfers(program, diagnostics);
    if (!diagnostics.empty() || transfers.size() != kColumns.size() * kDialects.size()) std::abort();
    // Only a file's directive may have headers, but a stream has the same reader and needs no disk.
    for (Transfer& transfer : transfers) {
      if (transfer.medium == Transfer::Medium::File) transfer.medium = Transfer::Medium::Console;
    }
  }

  frontend::Program program;
  std::vector<Transfer> transfers;
};

void read_and_write(std::size_t shape, std::size_t dialect, const std::string& bytes) {
  static const Readers readers;
  const Transfer& transfer = readers.transfers[shape * kDialects.size() + dialect];
  const frontend::Relation& relation = readers.program.relations[transfer.relation];
  const Format& format = format_of(transfer.medium);
  SymbolTable symbols;
  RecordTable records;
  Dictionary dictionary(readers.program.types, symbols, records);

  Rows rows;
  std::istringstream input(bytes);
  try {
    format.read(transfer, relation, {.console = input}, dictionary,
                [&](std::span<const frontend::Value> values, std::uint64_t count) {
                  if (values.size() != count * relation.columns.size()) std::abort();
                  rows.values.insert(rows.values.end(), values.begin(), values.end());
                  rows.count += count;
                });
  } catch (const InputError&) {
    return;
  }

  // Writing throws for a symbol or a record that the dictionary does not have.
  std::ostringstream output;
  Destination destination{.console = output};
  format.write(
      transfer, relation, [&](const RowSink& sink) { sink(rows.values, rows.count); }, dictionary, destination);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size >= 2) read_and_write(data[0] % kColumns.size(), data[1] % kDialects.size(), {data + 2, data + size});
  return 0;
}

}  // namespace warplog::runtime
