#include "runtime/io/text_writer.hpp"

#include <algorithm>

#include "runtime/io/ordered_work.hpp"
#include "runtime/io/text_formatter.hpp"

namespace warplog::runtime {
namespace {

using frontend::Value;

/// A quarter of a block holds values, and the rest their text.
constexpr std::size_t kBlockBytes = std::size_t{2} << 20;
/// Beside one for each thread: one that waits, one that is being filled, and the text of the rows that did not fit.
constexpr std::size_t kSpareBlocks = 3;

/// Rows that one thread formats, as far as their text fits.
struct Block {
  [[nodiscard]] std::span<const Value> row(std::size_t number, std::size_t arity) const {
    return std::span(rows.values).subspan(number * arity, arity);
  }

  Rows rows;
  TextFormatter formatter;
  TextBuffer buffer;
  std::size_t formatted_rows = 0;
  std::size_t formatted_bytes = 0;
};

Block format(Block block, std::size_t arity) {
  for (; block.formatted_rows < block.rows.count; ++block.formatted_rows) {
    block.formatter.append_row(block.row(block.formatted_rows, arity), block.buffer);
    if (block.buffer.has_overflowed()) break;
    block.formatted_bytes = block.buffer.text().size();
  }
  return block;
}

/// Formats the other rows straight into the output. Returns the length of all the text.
std::size_t write_block(Block& block, std::size_t arity, std::size_t buffer_bytes, const TextBuffer::Writer& write) {
  std::size_t length = block.formatted_bytes;
  if (length > 0) write(block.buffer.text().substr(0, length));
  if (block.formatted_rows == block.rows.count) return length;
  TextBuffer rest(buffer_bytes, [&](std::string_view text) {
    length += text.size();
    write(text);
  });
  for (std::size_t row = block.formatted_rows; row < block.rows.count; ++row)
    block.formatter.append_row(block.row(row, arity), rest);
  rest.flush();
  return length;
}

}  // namespace

std::size_t useful_buffer_bytes(std::uint64_t values, unsigned threads) {
  constexpr std::size_t kBytesPerValue = 32;
  return std::min<std::uint64_t>(values * kBytesPerValue, (threads + kSpareBlocks) * kBlockBytes);
}

bool write_lines(const RowSource& rows, const frontend::Relation& relation, const Dialect& dialect,
                 const Dictionary& dictionary, const Destination& destination, const TextBuffer::Writer& write) {
  // Smaller blocks would not pay for the start of a thread.
  const std::size_t most_blocks = destination.buffer_bytes / (kBlockBytes / 8);
  const std::size_t threads =
      std::min<std::size_t>(std::max(most_blocks, kSpareBlocks + 1) - kSpareBlocks, destination.threads);
  const std::size_t value_bytes = destination.buffer_bytes / (threads + kSpareBlocks) / 4;
  const std::size_t text_bytes = 3 * value_bytes;
  const std::size_t arity = relation.columns.size();
  // A guess, until a block has been written. A symbol takes many times the room of a number.
  std::size_t row_bytes = 1 + 8 * arity + 64 * (arity - std::ranges::count_if(relation.columns, is_numeric));

  bool is_faithful = true;
  OrderedWork<Block> work(static_cast<unsigned>(threads), [&](Block block) {
    row_bytes = write_block(block, arity, text_bytes, write) / block.rows.count;
    is_faithful = is_faithful && block.formatter.is_faithful();
  });
  bool starts_file = true;
  rows([&](std::span<const Value> chunk, std::uint64_t chunk_rows) {
    while (chunk_rows > 0) {
      // Rows may turn out twice as long as the last ones, and still fit.
      const std::size_t fitting =
          std::min(text_bytes / (2 * row_bytes), value_bytes / sizeof(Value) / std::max<std::size_t>(arity, 1));
      const std::size_t count = std::clamp<std::size_t>(fitting, 1, chunk_rows);
      const auto slice = chunk.first(count * arity);
      work.add([&, is_first = std::exchange(starts_file, false),
                part = Rows{{slice.begin(), slice.end()}, count}]() mutable {
        return format({std::move(part), {relation.columns, dialect, dictionary, is_first}, TextBuffer(text_bytes)},
                      arity);
      });
      chunk = chunk.subspan(slice.size());
      chunk_rows -= count;
    }
  });
  work.finish();
  return is_faithful;
}

}  // namespace warplog::runtime
